"""hmmlearn on one item of a complete long file. Arguments: file, k, starts, item."""

import json
import sys
import time

import pandas as pd
from hmmlearn.hmm import CategoricalHMM

file, k, starts, item = sys.argv[1:]
data = pd.read_csv(file)
answers, lengths = pd.factorize(data[item])[0][:, None], data.groupby("id").size().to_numpy()
began = time.process_time()
models = (
    CategoricalHMM(int(k), n_iter=5000, tol=1e-5, random_state=seed, implementation="scaling")
    for seed in range(int(starts))
)
best = max(model.fit(answers, lengths).score(answers, lengths) for model in models)
print(json.dumps({"seconds": time.process_time() - began, "loglik": best}))

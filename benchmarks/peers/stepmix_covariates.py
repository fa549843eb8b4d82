"""Time StepMix with a covariate or an outcome: FILE K STARTS ROLE METHOD.

The file holds items coded from 1, and then that column.
"""

import json
import sys
import time

import numpy
import pandas
from stepmix.stepmix import StepMix

file, k, starts, role, method = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), *sys.argv[4:]
table = pandas.read_csv(file).to_numpy(float)
codes, column = table[:, :-1] - 1, table[:, -1:]
newton = {"method": "newton-raphson", "intercept": True, "max_iter": 1, "lr": 1}
model = StepMix(
    k,
    measurement="categorical_nan" if numpy.isnan(codes).any() else "categorical",
    structural="covariate" if role == "covariates" else "gaussian_diag",
    # One Newton step in each EM step is its fastest setting; BCH has no EM around the logit.
    structural_params=(newton | {"max_iter": 50 if method == "bch" else 1})
    if role == "covariates"
    else {},
    n_steps=1 if method == "one-step" else 3,
    correction=None if method == "one-step" else method.upper(),
    assignment="modal",
    n_init=starts,
    abs_tol=1e-8 / len(codes),  # its tolerance is on the mean log-likelihood
    max_iter=100_000,
    random_state=0,
    progress_bar=0,
)
began = time.process_time()
model.fit(codes, column)
seconds = time.process_time() - began

loglik = model.score(codes, column if method == "one-step" else None) * len(codes)
order = numpy.argsort(-model.predict_proba(codes, column if method == "one-step" else None).sum(0))
found = model.get_parameters()["structural"]
if role == "covariates":
    estimates = (found["beta"][order[1:]] - found["beta"][order[0]]).T
else:
    estimates = found["means"][order]
print(json.dumps({"seconds": seconds, "loglik": loglik, "estimates": estimates.ravel().tolist()}))

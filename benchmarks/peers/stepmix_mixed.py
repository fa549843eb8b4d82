"""Time StepMix on items and measures: FILE K STARTS SAMPLES. With samples, its test of k."""

import json
import sys
import time

import pandas
from stepmix.bootstrap import blrt
from stepmix.stepmix import StepMix
from stepmix.utils import get_mixed_descriptor

file, (k, starts, samples) = sys.argv[1], map(int, sys.argv[2:])
frame = pandas.read_csv(file)
families = {"categorical": frame.filter(like="item"), "continuous": frame.filter(like="measure")}
columns = {family: list(part) for family, part in families.items() if part.size}
data, measurement = get_mixed_descriptor(frame, **columns)


def model(classes):
    return StepMix(
        classes,
        measurement=measurement,
        n_init=starts,
        abs_tol=1e-8 / len(data),  # its tolerance is on the mean log-likelihood
        max_iter=20_000,
        random_state=0,
        progress_bar=0,
    )


fitted, p = model(k), None
began = time.process_time()
if samples:
    p = blrt(model(k - 1), fitted, data, n_repetitions=samples, random_state=0)
else:
    fitted.fit(data)
seconds = time.process_time() - began
print("\n" + json.dumps({"seconds": seconds, "loglik": fitted.score(data) * len(data), "p": p}))

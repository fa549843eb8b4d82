"""Write trials to Optuna's SQLite storage by its quickest route, then load them as a frame."""

import json
import sys
import time

import optuna
import pandas  # noqa: F401 (its import is not timed)
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

path, count = sys.argv[1], int(sys.argv[2])
optuna.logging.set_verbosity(optuna.logging.ERROR)
distributions = {
    "k": IntDistribution(1, 10),
    "epsilon": FloatDistribution(0, 1),
    "criterion": CategoricalDistribution(["sl", "vl"]),
}
trials = [
    optuna.trial.create_trial(
        params={"k": i % 10 + 1, "epsilon": i / count, "criterion": "vl" if i % 3 else "sl"},
        distributions=distributions,
        values=[i * 7919 % 10007 + 0.5, i % 97 / 97, -i / 3],
    )
    for i in range(count)
]

began = time.perf_counter()
study = optuna.create_study(
    storage=f"sqlite:///{path}", study_name="s", directions=["minimize"] * 3
)
study.add_trials(trials)
write = time.perf_counter() - began

loads = []
for _ in range(3):
    began = time.perf_counter()
    frame = optuna.load_study(storage=f"sqlite:///{path}", study_name="s").trials_dataframe()
    loads.append(time.perf_counter() - began)
print(json.dumps({"write": write, "load": min(loads), "total": frame["values_0"].sum()}))

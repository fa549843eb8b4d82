"""Time one latent class fit: PEER FILE K STARTS. The file holds codes from 1."""

import json
import sys
import time

peer, file, k, starts = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
TOL, MOST_STEPS = 1e-8, 100_000

if peer == "polca":
    import polars
    import pypolca

    frame = polars.read_csv(file)
    formula = f"cbind({', '.join(frame.columns)}) ~ 1"
    began = time.process_time()
    fit = pypolca.fit(
        formula,
        frame,
        nclass=k,
        nrep=starts,
        tol=TOL,
        maxiter=MOST_STEPS,
        na_rm=False,
        calc_se=False,
        seed=0,
    )
    seconds, loglik = time.process_time() - began, fit.loglik
else:
    import pandas
    from stepmix.stepmix import StepMix

    codes = pandas.read_csv(file).to_numpy(float) - 1
    model = StepMix(
        k,
        measurement="categorical_nan" if pandas.isna(codes).any() else "categorical",
        n_init=starts,
        abs_tol=TOL / len(codes),  # its tolerance is on the mean log-likelihood
        max_iter=MOST_STEPS,
        random_state=0,
        progress_bar=0,
    )
    began = time.process_time()
    model.fit(codes)
    seconds, loglik = time.process_time() - began, model.score(codes) * len(codes)

print(json.dumps({"seconds": seconds, "loglik": loglik}))

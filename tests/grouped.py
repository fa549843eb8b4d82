"""Respondents in groups, with classes whose shares differ and items that may."""

import numpy as np
import pandas as pd

ITEMS = [f"q{j}" for j in range(6)]
LOGITS = np.array([[1.6] * 6, [-1.6] * 6, [1.6] * 3 + [-1.6] * 3])
SHARES = np.array([[0.6, 0.4, 0.3], [0.35, 0.65, 0.5], [0.5, 0.5, 0.6]])


def grouped(seed=0, each=300, groups=2, k=2, shift=0.0, direct=0.0):
    """`shift` is added to q0's logit in group g1, and `direct` × z to q1's in all."""
    rng = np.random.default_rng(seed)
    group = np.arange(groups).repeat(each)
    z = rng.normal(size=len(group))
    odds = SHARES[group % 3, :k] * np.exp(0.6 * z[:, None] * (np.arange(k) == 0))
    bounds = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)
    classes = (rng.random((len(group), 1)) > bounds[:, :-1]).sum(axis=1)
    logits = LOGITS[classes]
    logits[:, 0] += shift * (group == 1)
    logits[:, 1] += direct * z
    frame = pd.DataFrame(rng.logistic(size=logits.shape) < logits, columns=ITEMS).astype(int)
    return frame.assign(g=[f"g{each}" for each in group], z=z)

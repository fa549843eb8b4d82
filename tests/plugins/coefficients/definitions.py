"""Each coefficient of one pair, straight from its formula."""

import numpy as np
from scipy.spatial import distance


def signed_affinity(x, y):
    return (np.sign(x * y) * np.sqrt(abs(x) / abs(x).sum() * abs(y) / abs(y).sum())).sum()


def pearson(x, y):
    x, y = x - x.mean(), y - y.mean()
    return x @ y / np.sqrt((x @ x) * (y @ y))


def mid_ranks(x):
    return np.sign(x[:, None] - x).sum(axis=1) / 2


def squared_canonical(x, y, x_nominal, y_nominal):
    def basis(values, nominal):
        design = values[:, None] == np.unique(values)[1:] if nominal else values[:, None]
        return np.linalg.qr(design - design.mean(axis=0))[0]

    return np.linalg.norm(basis(x, x_nominal).T @ basis(y, y_nominal), 2) ** 2


DEFINITIONS = {
    "affinity": lambda x, y: np.sqrt(x / x.sum() * y / y.sum()).sum(),
    "signed-affinity": signed_affinity,
    "pearson": pearson,
    "spearman": lambda x, y: pearson(mid_ranks(x), mid_ranks(y)),
    "jaccard": lambda x, y: 1 - distance.jaccard(x > 0, y > 0),
    "dice": lambda x, y: 1 - distance.dice(x > 0, y > 0),
    "ochiai": lambda x, y: 1 - distance.cosine(x, y),
    "simple-matching": lambda x, y: np.mean(x == y),
    "phi": pearson,
    "yule": lambda x, y: 1 - distance.yule(x > 0, y > 0),
    "nominal": lambda x, y: np.triu((x[:, None] == x) & (y[:, None] == y), 1).sum(),
    "ordinal": lambda x, y: ((x[:, None] < x) & (y[:, None] < y)).sum(),
}

"""The limits by which items count as related, clusters as distinct, and a place as firm."""

INDEPENDENCE_LEVEL, ONE_FACTOR_LEVEL = 0.01, 0.05
MOST_ALIKE = 0.75
"""Clusters whose factors correlate this much are parts of one scale."""
FEWEST_FOR_TWO_SCALES = 4
LEAST_LOADING, LEAST_LEAD = 0.3, 0.1
LEAST_FIRMNESS = 0.8
"""The mean firmness under which a level is unstable."""
FIRM, LOOSE, SHARED = 0, 1, 2
"""A variable's standing: in one cluster, firmly in none, or in two."""


def are_related(p_independence: float) -> bool:
    return p_independence <= INDEPENDENCE_LEVEL


def are_distinct(p_one_factor: float, factor_correlation: float) -> bool:
    return p_one_factor <= ONE_FACTOR_LEVEL and factor_correlation < MOST_ALIKE

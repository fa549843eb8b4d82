"""The report of a study over many data sets, simulated or real."""

LISTED_METRICS = ("k_recommended", "right_k", "truth_ari")

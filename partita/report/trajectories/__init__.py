"""Trajectories as a document."""

LISTED_METRICS = ("loglik", "bic", "entropy")

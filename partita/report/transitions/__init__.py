"""Latent transitions as a document."""

LISTED_METRICS = ("loglik", "bic", "entropy")

"""Classes of change over time: latent class growth and growth mixture models."""

"""Agglomerative clustering: the criterion contract, the engine and the hierarchy."""

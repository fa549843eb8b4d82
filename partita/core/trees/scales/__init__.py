"""A tree's clusters judged as scales: loadings, separation and the one-factor rival."""

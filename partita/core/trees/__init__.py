"""Trees of variables and of observations."""

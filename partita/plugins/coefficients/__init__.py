"""Built-in coefficients."""

"""Built-in mixtures."""

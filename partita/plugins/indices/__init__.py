"""Built-in indices."""

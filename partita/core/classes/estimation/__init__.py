"""Finding the maximum of a model's likelihood."""

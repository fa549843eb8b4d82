"""Built-in indices of trees."""

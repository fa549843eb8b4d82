"""How alike the leaves of a tree are."""

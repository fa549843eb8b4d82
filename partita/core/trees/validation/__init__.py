"""Whether a tree's clusters hold, and what they are made of."""

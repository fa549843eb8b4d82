"""Significance, bootstrap support and interpretation of a tree's clusters."""

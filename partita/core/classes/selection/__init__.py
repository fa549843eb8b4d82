"""Choosing the number of classes and the items."""

"""Families whose classes are polynomials in time."""

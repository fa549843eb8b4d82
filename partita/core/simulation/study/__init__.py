"""Simulation studies: conditions, their replications, and the summary of them."""

"""Compiled loops, vector lanes and the thread pool."""

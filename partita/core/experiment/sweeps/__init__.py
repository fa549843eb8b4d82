"""Sweeps: study files, and what the runs of a grid say together."""

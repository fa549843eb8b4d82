"""Timings beside the peers, and simulation studies. Run `python -m benchmarks --help`."""

"""Simulated data whose clusters are known."""

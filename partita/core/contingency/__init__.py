"""Contingency tables and their log-linear models."""

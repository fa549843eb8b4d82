"""Data whose clusters are known."""

"""The table, its independent units and its sampling design."""

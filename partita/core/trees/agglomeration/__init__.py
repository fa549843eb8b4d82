"""From similarities to merges."""

"""The document of a tree."""

LISTED_METRICS = "k", "stat", "sd"

"""The robustness study that is added to the document of a swept analysis."""

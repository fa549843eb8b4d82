"""Results as documents: a builder for each analysis, plots, and renderers."""

"""Terminal rendering: one module for each analysis, which is named after it."""

"""The fewest respondents behind a figure. With fewer, it would all but quote their answers."""

FEWEST_IN_A_CELL = 3
"""Of a stored table, and of a class whose profile is in a page."""
SMALLEST_GROUP = 5
"""For a mean, an outline or a pattern of missing answers."""

"""What follows from fitted classes: standard errors, who is in them, and how they differ."""

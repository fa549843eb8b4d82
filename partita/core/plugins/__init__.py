"""What plugins have in common, and how they are found."""

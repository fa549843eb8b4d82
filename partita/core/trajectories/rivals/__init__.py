"""Models of one population, against which classes of trajectories are judged."""

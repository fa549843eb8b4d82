"""From options to stored runs: plans, specs and the runner."""

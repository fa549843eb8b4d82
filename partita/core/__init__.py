"""Tables, plugin contracts, analyses and the runner."""

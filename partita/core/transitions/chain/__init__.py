"""The Markov chain as a structure of the latent model."""

"""Built-in indices of latent classes."""

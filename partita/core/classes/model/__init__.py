"""The latent model: family, structure and parameter layout."""

"""Latent transition analysis: classes that people move between from wave to wave."""

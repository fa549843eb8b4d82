"""The release number, which is part of every run's key."""

__version__ = "0.2.0"

"""The experiment store."""

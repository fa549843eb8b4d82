"""Sweeps and comparisons treat transitions as they treat classes."""

from partita.core.classes.traits import ClassTraits

TRAITS = ClassTraits()

"""The callback through which long work reports its progress."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float, int], None]
"""Called with the kind of run under way, how many are done, and how many there are."""

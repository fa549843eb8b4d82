"""From a file, a DataFrame or an array to a Table."""

from partita.core.reading.options import ReadOptions
from partita.core.reading.reader import read_table

__all__ = ["ReadOptions", "read_table"]

"""Read a file, a DataFrame or an array into a Table."""

from partita.core.options.reading import ReadOptions
from partita.core.reading.as_given import code_like, table_as_given
from partita.core.reading.reader import read_table

__all__ = ["ReadOptions", "code_like", "read_table", "table_as_given"]

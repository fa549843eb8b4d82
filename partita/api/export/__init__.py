"""Results as files for spreadsheets and statistical packages."""

from partita.api.export.formats import check_export, write_frame
from partita.api.export.rows import by_input_row
from partita.report.overwriting import atomic_write, check_target

__all__ = ["atomic_write", "by_input_row", "check_export", "check_target", "write_frame"]

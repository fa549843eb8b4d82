"""Results for the analysed rows, put back among all the rows of the input."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from partita.core.data.table import Roster, Table


def by_input_row(table: Table, results: Mapping[str, Any]) -> pd.DataFrame:
    """One row for each row of the input, led by its identifier. Rows left out are blank.

    Each of the `results` has a value for every row of the table.
    """
    roster = table.roster or Roster(size=table.rows, id_name="id", labels=table.row_labels)
    frame = pd.DataFrame(dict(results), index=pd.RangeIndex(table.rows))
    if table.roster and table.source_rows is not None:
        whole = dict.fromkeys(frame.select_dtypes("integer").columns, "Int64")
        frame = frame.astype(whole).set_index(table.source_rows)
        frame = frame[~frame.index.duplicated()].reindex(range(roster.size))
    if roster.labels is None:
        name, labels = "row", np.arange(1, roster.size + 1)
    else:
        name, labels = roster.id_name, roster.labels
    taken = {str(column).casefold() for column in frame.columns}
    frame.insert(0, f"{name}_id" if name.casefold() in taken else name, labels)
    if roster.times is not None:
        frame.insert(1, roster.time_name, pd.Series(roster.times).infer_objects(), True)
    return frame

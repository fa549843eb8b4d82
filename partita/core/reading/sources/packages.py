"""Files that describe their own columns: SPSS, Stata, SAS and Parquet."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from partita.core.data.confinement import check_readable
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options.reading import ReadOptions
from partita.core.reading import limits
from partita.core.reading.raw_columns import Cells, Sheet, folded, numeral, tidy
from partita.core.reading.scales import scale_order
from partita.core.reading.sources.frames import from_frame

PACKAGES = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
_WIDTH = "0123456789."
# The display formats of dates and times: Stata's, SPSS's, then SAS's.
_DATE_FORMAT = re.compile(
    r"%-?(t[bcCdhmqw]|d).*|"
    r"([AEJS]?DATE|DATETIME|[DM]?TIME|YMDHMS|QYR|MOYR|WKYR|"
    r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(DT)?(MONYY|YEAR)|YYMON|JULIAN|DTDATE|"
    r"(WEEK|WORD)DAT[EX]|(DATE|TIME|MDY)AMPM|TOD|HHMM|MMSS|([BE]|IS)8601\w+|(NLDAT|NLTIM|EURDF)\w+)"
    r"[\d.]*"
)


def read_package(path: Path, options: ReadOptions) -> Sheet:
    import pyreadstat

    package, function = PACKAGES[path.suffix.lower()]
    read = getattr(pyreadstat, function)
    how: dict[str, Any] = {"disable_datetime_conversion": True}
    if options.encoding and function != "read_por":
        how["encoding"] = options.encoding
    if function == "read_sav":
        how["user_missing"] = True
    try:
        _, about = read(path, metadataonly=True, **how)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(path, **how)
        labels = about.variable_value_labels
        if function == "read_sas7bdat":
            labels = _catalogue_labels(path, about.variable_to_label, options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{path.name!r} cannot be read as {package} data: {error}. Save it again from "
            f"{package}, or name its {option('encoding')}."
        ) from error
    sheet = from_frame(frame)
    for at, cells in enumerate(sheet.columns):
        cells.label = tidy(about.column_names_to_labels.get(cells.name) or "")
        shown_as = about.original_variable_types.get(cells.name) or ""
        if cells.is_numeric and _DATE_FORMAT.fullmatch(shown_as):
            cells.declared = "date"
        if not cells.declared and (ranges := about.missing_ranges.get(cells.name)):
            cells = cells.coded()
            if any(declared := _declared_missing(cells, ranges)):
                sheet.notes.about(
                    cells.name,
                    (
                        "Values that the file declares missing count as missing in {} "
                        f"({option('keep', 'markers')} makes them answers)."
                    ),
                )
            cells = cells if "markers" in options.kept else cells.without(declared)
        own = labels.get(cells.name, {})
        cells.value_labels = _answer_labels(own, about.missing_ranges.get(cells.name, ()))
        sheet.columns[at] = _labelled(cells, own)
    _declare_nominal(sheet, about.variable_measure)
    return sheet


def read_parquet(path: Path) -> Sheet:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
            return from_frame(file.read().to_pandas())
    except pa.ArrowException as error:
        raise InputError(
            f"{path.name!r} cannot be read as Parquet: {error} Write it again."
        ) from error


def _catalogue_labels(path: Path, formats: dict[str, str], encoding: str | None) -> dict[str, Any]:
    """Each column's value labels, which SAS keeps in a file beside the data."""
    import pyreadstat

    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.exists():
            check_readable(catalogue)
            _, about = pyreadstat.read_sas7bcat(catalogue, encoding=encoding)
            # A format's name may be followed by a width.
            found = {key.rstrip(_WIDTH): labels for key, labels in about.value_labels.items()}
            return {name: found.get(key.rstrip(_WIDTH), {}) for name, key in formats.items()}
    return {}


def _declare_nominal(sheet: Sheet, measures: Mapping[str, str]) -> None:
    """Follow SPSS's nominal measure, its default, only if as many columns were set to ordinal."""
    coded = [c for c in sheet.columns if c.words and c.is_numeric and c.distinct > 2]
    nominal = [cells for cells in coded if measures.get(cells.name) == "nominal"]
    if len(nominal) <= sum(measures.get(cells.name) == "ordinal" for cells in coded):
        for cells in nominal:
            if not scale_order([folded(word) for word in cells.words]):
                cells.declared = "nominal"


def _declared_missing(cells: Cells, ranges: Sequence[Mapping[str, Any]]) -> list[bool]:
    values = cells.words or cells.numbers.tolist()
    return [any(span["lo"] <= value <= span["hi"] for span in ranges) for value in values]


def _answer_labels(
    labels: Mapping[Any, str], missing: Sequence[Mapping[str, Any]]
) -> dict[float, str]:
    return {
        float(code): label
        for code, label in labels.items()
        if isinstance(code, int | float) and not any(m["lo"] <= code <= m["hi"] for m in missing)
    }


def _labelled(cells: Cells, labels: Mapping[Any, str]) -> Cells:
    if not labels or cells.codes is None or cells.declared:
        return cells
    if cells.words:
        return replace(cells, words=[labels.get(word) or word for word in cells.words])
    words = [tidy(labels.get(number, "")) for number in cells.numbers.tolist()]
    # Two codes with one label stay two answers.
    uses = Counter(map(folded, labels.values()))
    for at in np.flatnonzero([bool(word) and uses[folded(word)] > 1 for word in words]):
        words[at] += f" ({numeral(cells.numbers[at])})"
    return replace(cells, words=words if any(words) else ())

"""Find rows and columns that hold no data: lines of dashes, footnotes and totals."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats
from partita.core.reading.numerals import is_number, number_in
from partita.core.reading.raw_columns import Cells, Sheet, folded, tidy
from partita.core.wording import counted

_TOTAL = re.compile(
    r"(grand |row |column |col |sub-? ?)?totals?( geral| general| général)?:?|totaal|totale|"
    r"totais|gesamt(summe|ergebnis)?|insgesamt|summe|итого|всего|合计|合計",
    re.IGNORECASE,
)
_PERHAPS_TOTAL = re.compile(r"all|sum|soma|suma|somme|ensemble|overall|margin|n", re.IGNORECASE)
_SUMMARY = re.compile(
    r"mean|average|median|sd|std\.? ?dev\w*|%|percent(age)?|mittelwert|média|moyenne", re.IGNORECASE
)
_ALSO_A_NAME = re.compile(r"sd|average|média|moyenne")
_SAMPLE_SIZE = 50
_MOST_FOOTNOTES = 20
_FEWEST_SUMMED, _MOST_SUMMED = 5, 100_000


def non_data_rows(sheet: Sheet, kept: Collection[str]) -> Bools:
    """Empty rows, repeats of the header, footnotes and totals, except those to be `kept`."""
    none = np.zeros(sheet.rows, bool)
    empty = none if "empty" in kept else _empty_rows(sheet)
    repeats = none if "notes" in kept else _repeated_headers(sheet)
    footnotes = none if "notes" in kept else _footnotes(sheet)
    non_data = empty | repeats | footnotes
    summaries = none if "totals" in kept else _summary_rows(sheet, non_data)
    non_data |= summaries
    totals = none if "totals" in kept else _total_rows(sheet, non_data)
    if "totals" not in kept and not sheet.in_memory:
        summaries = summaries | _computed_rows(sheet, non_data | totals)
        non_data |= summaries
    for rows, line in [
        (empty, "Left out {} with every cell empty."),
        (repeats, f"Skipped {{}} repeating the header ({option('keep', 'notes')} keeps them)."),
        (
            footnotes,
            f"Skipped {{}} of notes below the table ({option('keep', 'notes')} keeps them).",
        ),
        (
            summaries,
            (
                f"Left out {{}} of summaries below the table "
                f"({option('keep', 'totals')} keeps them)."
            ),
        ),
        (totals, f"Left out {{}} of totals ({option('keep', 'totals')} keeps them)."),
    ]:
        if rows.any():
            sheet.notes.add(line.format(counted(int(rows.sum()), "row")))
    return non_data | totals


def long_total_rows(answers: Iterable[Cells], others: Iterable[Cells], counts: Floats) -> Bools:
    """In a table with a row for each cell: the rows whose Total stands for the sum of the others.

    Total or All can be an answer too, so all such rows must add up, or none is a total. It may
    stand in one of the `others`, which are not analysed.
    """
    summed_over = (
        c for c in others if c.distinct <= _SAMPLE_SIZE and any(map(_may_name_total, c.words))
    )
    coded = [cells for cells in (*answers, *summed_over) if cells.codes is not None]
    said = [(cells, list(map(_may_name_total, cells.words))) for cells in coded]
    none = np.zeros(len(counts), bool)
    if not any(any(words) for _, words in said):
        return none
    summed = np.array([cells.rows_with(words) if words else none for cells, words in said]).T
    totals = summed.any(axis=1) & (counts > 0)
    codes = np.array([cells.positions for cells in coded]).T
    for ways in np.unique(summed[totals], axis=0):
        cell = np.unique(codes * ~ways, axis=0, return_inverse=True)[1]
        own = totals & (summed == ways).all(axis=1)
        if (np.bincount(cell, counts * ~totals) != np.bincount(cell, counts * own))[
            cell[own]
        ].any():
            return none
    return np.asarray(totals)


def _may_name_total(word: str) -> bool:
    # N is no total here: it is the other answer to Y.
    text = tidy(word)
    return len(text) > 1 and bool(_TOTAL.fullmatch(text) or _PERHAPS_TOTAL.fullmatch(text))


def is_total_column(cells: Cells, others: Collection[Cells]) -> bool:
    surely = _TOTAL.fullmatch(cells.name)
    if not (surely or _PERHAPS_TOTAL.fullmatch(cells.name)) or not cells.is_numeric:
        return False
    parts = [other for other in others if other is not cells and other.is_numeric]
    if surely:
        return len(parts) > 1
    total = sum(np.nan_to_num(part.values()) for part in parts)
    return len(parts) > 1 and bool(np.allclose(np.nan_to_num(cells.values()), total, rtol=0.02))


def _empty_rows(sheet: Sheet) -> Bools:
    """The rows that are blank, or hold only dashes that are no answers elsewhere."""
    blank = np.ones(sheet.rows, bool)
    ruled = blank.copy()
    for cells in sheet.columns:
        if not ruled.any():
            return ruled
        blank &= ~cells.answered()
        if cells.words and cells.distinct < _SAMPLE_SIZE:
            ruled &= ~cells.rows_with([not word or bool(word.strip(" -–")) for word in cells.words])
        else:
            ruled &= ~cells.answered()
    return ruled if (ruled != blank).any() and _occur_only_in(sheet.columns, ruled) else blank


def _repeated_headers(sheet: Sheet) -> Bools:
    none, columns = np.zeros(sheet.rows, bool), sheet.columns[1:4]
    if not columns or any(cells.name not in cells.words for cells in columns):
        return none
    repeats = [cells.rows_with([word == cells.name for word in cells.words]) for cells in columns]
    rows: Bools = np.logical_and.reduce(repeats)
    # A column of ticks holds its own name, and one called 3 may hold a 3.
    return rows if _occur_only_in(columns, rows) else none


def _occur_only_in(columns: Sequence[Cells], rows: Bools) -> bool:
    """Whether the cells in those rows stand in no other row."""
    for cells in columns:
        if cells.words:
            codes = cells.positions[rows & cells.answered()]
            if cells.counts[np.unique(codes)].sum() > len(codes):
                return False
    return True


def _footnotes(sheet: Sheet) -> Bools:
    """Last rows with a remark in the first column and nothing else."""
    rows = np.zeros(sheet.rows, bool)
    first, *rest = sheet.columns
    if not first.words or not rest or sheet.in_memory:
        return rows
    for row in range(sheet.rows - 1, max(sheet.rows - _MOST_FOOTNOTES, 1), -1):
        text = first.text_in(row)
        if any(cells.text_in(row) for cells in rest):
            break
        if text and first.counts[first.positions[row]] == 1 and not is_number(text):
            rows[row] = len(text.split()) > 2 or ":" in text or text[0] in "*#`©("
    return rows


def _summary_rows(sheet: Sheet, non_data: Bools) -> Bools:
    """Last rows with a label such as Mean or % and nothing but numbers."""
    rows, labels = np.zeros(sheet.rows, bool), sheet.columns[0]
    if not labels.words:
        return rows
    for row in np.flatnonzero(~non_data)[:1:-1][:_MOST_FOOTNOTES].tolist():
        text = folded(labels.text_in(row))
        if not _TOTAL.fullmatch(text):
            once = _SUMMARY.fullmatch(text) and labels.counts[labels.positions[row]] == 1
            if not (once and _only_numbers_in(sheet, labels, row) and _summarises(sheet, row)):
                break
            rows[row] = True
    return rows


def _summarises(sheet: Sheet, row: int) -> bool:
    """Whether the row is a summary, and not a state called SD or a grade called Average."""
    for cells in sheet.columns[1:_SAMPLE_SIZE]:
        values = _rough_values(cells)
        if values[row] % 1 > 0 and np.count_nonzero(values % 1 > 0) <= min(5, sheet.rows / 3):
            return True
    return not _ALSO_A_NAME.fullmatch(folded(sheet.columns[0].text_in(row)))


def _computed_rows(sheet: Sheet, non_data: Bools) -> Bools:
    """Last rows that hold the sum, mean or SD of each column above, whatever their label."""
    rows, last = np.zeros(sheet.rows, bool), np.flatnonzero(~non_data)[_FEWEST_SUMMED:][-4:]
    if not len(last):
        return rows
    columns = [c for c in sheet.columns[1:_SAMPLE_SIZE] if is_number(c.text_in(last[-1]))]
    # No respondent's answers are new in most columns. Among measurements, that shows nothing.
    new = sum(c.codes is not None and c.counts[c.codes[last[-1]]] == 1 for c in columns)
    if new < 2 or 2 * new <= len(columns) or sheet.rows > _MOST_SUMMED:
        return rows
    values = np.column_stack([_rough_values(cells) for cells in columns])
    for start in last:
        above = np.ma.masked_invalid(values[:start][~non_data[:start]])
        below = last[last >= start]
        figures = [above.sum(0), above.mean(0), above.std(0, ddof=1)]
        fits = [(abs(values[below] - figure) <= 0.05).filled(False).all(1) for figure in figures]
        if np.any(fits, axis=0).all() and (above % 1 == 0).all():
            rows[below] = True
            break
    return rows


def _total_rows(sheet: Sheet, non_data: Bools) -> Bools:
    rows = np.zeros(sheet.rows, bool)
    for labels in filter(None, [sheet.index, *sheet.columns[:2]]):
        if not labels.words:
            continue
        ends = [row for row in _end_rows(sheet, labels, non_data) if not rows[row]]
        named = labels.distinct >= 0.9 * (sheet.rows - non_data.sum()) - 2
        for row in ends:
            text = folded(labels.text_in(row))
            once = not text or labels.counts[labels.positions[row]] == 1
            if once and _TOTAL.fullmatch(text) and _only_numbers_in(sheet, labels, row):
                rows[row] = True
            elif once and (_PERHAPS_TOTAL.fullmatch(text) or (named and not text)):
                rows[row] = _sums_up(sheet, labels, row, non_data)
        if labels is sheet.columns[0] and rows.any():
            labels.names_rows = labels.distinct == labels.counts.sum()
        if named and labels.distinct < 10_000:
            rows |= labels.rows_with([bool(_TOTAL.fullmatch(tidy(w))) for w in labels.words])
    return rows


def _end_rows(sheet: Sheet, labels: Cells, non_data: Bools) -> list[int]:
    """The first and the last row that hold anything."""
    filled = np.flatnonzero((labels.answered() | sheet.columns[-1].answered()) & ~non_data)
    return [int(filled[0]), int(filled[-1])] if len(filled) > 2 else []


def _only_numbers_in(sheet: Sheet, labels: Cells, row: int) -> bool:
    texts = (cells.text_in(row) for cells in sheet.columns if cells is not labels)
    return all(not text or is_number(text) or _TOTAL.fullmatch(text) for text in texts)


def _sums_up(sheet: Sheet, labels: Cells, row: int, non_data: Bools) -> bool:
    checked = 0
    for cells in sheet.columns:
        if cells is not labels and is_number(cells.text_in(row)):
            values = _rough_values(cells)
            if not np.isclose(2 * values[row], np.nansum(values[~non_data]), rtol=0.005):
                return False
            checked += values[row] > 1
    return checked > 1


def _rough_values(cells: Cells) -> Floats:
    if not cells.words:
        return cells.values()
    read = [number_in(text) for text in cells.texts()]
    return np.array([*read, np.nan])[cells.positions]

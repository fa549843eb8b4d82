"""Reading a table for analysis: every rule, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from partita.core.data.people import by_person
from partita.core.data.table import Column, Table, Weighting
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats
from partita.core.options import keywords
from partita.core.options.reading import ReadOptions
from partita.core.options.signatures import takes
from partita.core.progress import Progress
from partita.core.reading import free_text, kinds, limits, margins, recoding, respondents, roles
from partita.core.reading.column_choice import ColumnChoice
from partita.core.reading.filtering import rows_where
from partita.core.reading.imputation import imputed
from partita.core.reading.loading import LoadedInput, any_answer
from partita.core.reading.notes import Notes, summary_line
from partita.core.reading.panels import Panel
from partita.core.reading.raw_columns import Cells
from partita.core.reading.scale_ends import scale_ends
from partita.core.reading.undeclared_codes import refuse_undeclared_codes
from partita.core.reading.weights import frequency_column, rescaled, weights_in
from partita.core.wording import counted


@takes(ReadOptions)
def read_table(
    data: Any,
    *,
    extras: Sequence[str] = (),
    required: Sequence[str] = (),
    panel: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
    **options: "Unpack[keywords.ReadTable]",
) -> Table:
    """Read a path ("-" is standard input), a DataFrame or an array.

    Each decision made on the way is a line in the table's `notes`.

    Parameters
    ----------
    data : path, DataFrame or array
    extras : Sequence[str]
        Columns to read beside those that are analysed.
    required : Sequence[str]
        The same, but rows that lack one of them are left out.
    panel : Mapping[str, Any]
        For people who are seen several times: `time` or `wave`, as `select_transitions` takes them.
    progress : Callable[[str, float, int], None]
        Called while imputing.
    """
    loaded = LoadedInput(data, ReadOptions(**options), waves=(panel or {}).get("wave", ()))
    beside, needed = map(loaded.header.separated, ([extras, required], required))
    return _Reading(loaded, beside, needed, panel).table(progress)


class _Reading:
    def __init__(
        self,
        loaded: LoadedInput,
        extras: list[str],
        required: list[str],
        panel: Mapping[str, Any] | None,
    ) -> None:
        self.loaded, self.options, self.notes = loaded, loaded.options, loaded.notes
        self.extras = {asked: loaded.header.one(asked) for asked in extras}
        self.types = kinds.wanted_types(self.options.type, loaded.header)
        self.weight_name, self.weighting = self._weight_column()
        self.panel = Panel(loaded, panel) if panel else None
        self.is_by_person = bool(panel and panel.get("by_person"))
        reserved = [*self.extras.values(), *(self.panel.reserved if self.panel else ())]
        self.choice = ColumnChoice(loaded, reserved, self.weight_name, self.types)
        self.required = [self.extras[asked] for asked in required]
        beside = {"extras": extras, "required": required, "panel": panel}
        self.reading = self.options.given() | {key: names for key, names in beside.items() if names}

    def table(self, progress: Progress | None) -> Table:
        analysed = self.choice.answers()
        beside = {name: self.loaded.answers(name) for name in self.extras.values()}
        if self.panel:
            analysed = self.panel.items(analysed)
            beside = {name: self.panel.filled(cells) for name, cells in beside.items()}
        answers = analysed | beside
        self.loaded.recode(answers, check=True)
        self._refuse_ambiguities(answers)
        self._find_scale_ends(answers)
        analysed = {name: answers[name] for name in analysed}
        kept, weights = self._select_rows(analysed, [answers[name] for name in self.required])
        if "codes" not in self.options.kept:
            respondents.refuse_unopened_forms(self.loaded.raw, analysed, kept)
        extras = [
            replace(self._column(_rows_of(answers[name], kept), weights, extra=True), name=asked)
            for asked, name in self.extras.items()
        ]
        columns = tuple(self._column(cells, weights) for cells in analysed.values())
        gaps = sum(map(_gaps, analysed.values()))
        if self.options.impute and gaps:
            columns = imputed(columns, weights, progress)
            self.notes.add(f"Imputed {counted(gaps, 'missing answer')} by random forest.")
        summary = summary_line(columns, weights, self.weighting, gaps)
        table = Table(
            columns=columns,
            extras=tuple(extras),
            weights=weights,
            weighting=self.weighting,
            reading=self.reading,
            notes=(summary, *self.notes.lines()),
            **self.loaded.row_fields(self.choice.id_name, kept),
        )
        if not self.panel:
            return table
        table = self.panel.for_fitting(table)
        return by_person(table) if self.is_by_person else table

    def _weight_column(self) -> tuple[str | None, Weighting]:
        header, options = self.loaded.header, self.options
        if options.survey_weight is not None:
            return header.one(options.survey_weight), "survey"
        if options.weight is not None:
            return header.one(options.weight), "frequency"
        settled = {
            *header.named_exactly(options.columns),
            *header.select(options.exclude),
            *self.types,
        }
        name = frequency_column(self.loaded, {*settled, *self.extras.values()})
        return name, "none" if name is None else "frequency"

    def _refuse_ambiguities(self, answers: Mapping[str, Cells]) -> None:
        if self.weighting != "frequency" and not self.panel:
            named = self.loaded.header.named_exactly(self.options.columns) | self.choice.typed
            items = {name: c for name, c in answers.items() if name not in self.extras.values()}
            respondents.refuse_long_format(self.loaded.raw, items, self.choice.id_name, named)
            if note := respondents.repeated_visits(self.loaded.raw, self.choice.id_name):
                self.notes.add(note)
        for name in set(self.extras.values()) - self.choice.typed:
            cells = answers[name]
            if roles.role_of_text(cells, leads=False) == "text" and free_text.is_sparse(cells):
                raise InputError(
                    f"Column {name!r} holds free text, which is never stored or shown. Code it "
                    f"into categories first, or add {option('type', {name: 'nominal'})} if it "
                    "holds categories."
                )
        all_nominal = self.types.get(None) == "nominal"
        for name, cells in answers.items():
            if cells.words and not (all_nominal or name in (*self.types, *self.extras.values())):
                kinds.check_words_among_numbers(cells, self.notes)
                kinds.note_off_scale(cells, self.notes)
        if "codes" not in self.options.kept:
            labels = self.loaded.raw.get(self.choice.id_name or "", self.loaded.sheet.index)
            named_rows = labels is not None and not roles.as_whole_numbers(labels).is_numeric
            doubted = [c for c in answers.values() if self.types.get(c.name) != "count"]
            refuse_undeclared_codes(doubted, named_rows=named_rows)

    def _find_scale_ends(self, answers: Mapping[str, Cells]) -> None:
        """Find the ends of reversed scales from all rows, so that a filter does not move them."""
        reversals = self.loaded.reversals
        for name, cells in answers.items():
            if name in reversals and reversals[name] is None:
                typed, _ = kinds.with_type(cells, {name: self.types.get(name)})
                reversals[name] = scale_ends(typed, answers.values())

    def _select_rows(
        self, columns: dict[str, Cells], required: Sequence[Cells]
    ) -> tuple[Bools, Floats]:
        """Narrow `columns` to the rows that count, and to the columns that vary among those."""
        rows = self.loaded.sheet.rows
        self.choice.leave_out_uninformative(columns)
        kept = self._filtered() if self.options.where else np.ones(rows, bool)
        for cells in required:
            self._note_rows(kept & ~cells.answered(), f"with no {cells.name}")
            kept &= cells.answered()
            if not kept.any():
                raise InputError(
                    f"No row is left once those with no {cells.name!r} are left out. Do without "
                    "that column, or fill it in."
                )
        chosen, weights = kept.copy(), np.ones(rows)
        answered = self._answered(columns, rows)
        if self.weight_name is not None and (kept & answered).any():
            weights = self._weights(self.weight_name, columns, kept & answered)
            chosen &= ~answered | (weights > 0)
        kept = chosen & answered
        if not kept.all():
            columns.update({name: _rows_of(cells, kept) for name, cells in columns.items()})
            self.choice.leave_out_uninformative(columns)
            # A row's only answer may have been in a column that has just become constant.
            still = self._answered(columns, int(kept.sum()))
            columns.update({name: _rows_of(cells, still) for name, cells in columns.items()})
            kept[kept] = still
        self.choice.report(columns)
        self._note_rows(chosen & ~kept, "with no answer")
        return kept, rescaled(weights[kept]) if self.weighting == "survey" else weights[kept]

    def _weights(self, name: str, answers: Mapping[str, Cells], rows: Bools) -> Floats:
        """Each row's weight, which is 0 for the rows that do not count."""
        raw, whole = self.loaded.raw[name], self.weighting == "frequency"
        if whole and raw.is_percent:
            raise InputError(
                f"Column {name!r} holds percentages, so the number of respondents is unknown. "
                f"Give the counts themselves as {option('weight')}."
            )
        cells = self.loaded.interpreter.answers(raw, self.notes, codes_apply=False)
        weights = weights_in(cells, rows, whole=whole)
        self._note_rows(rows & (weights == 0), "with a weight of 0")
        if not whole or "totals" in self.options.kept:
            return weights
        others = (cells for other, cells in self.loaded.raw.items() if other not in answers)
        totals = margins.long_total_rows(answers.values(), others, weights)
        self._note_rows(totals, f"of totals ({option('keep', 'totals')} keeps them)")
        return np.where(totals, 0, weights)

    def _answered(self, columns: Mapping[str, Cells], rows: int) -> Bools:
        if "empty" in self.options.kept:
            return np.ones(rows, bool)
        return any_answer(columns.values(), rows)

    def _filtered(self) -> Bools:
        def column(name: str) -> Cells:
            name = self.loaded.header.one(name)
            cells = self.loaded.raw[name]
            if name == self.choice.id_name or roles.role_of_text(cells, leads=False) in (
                "identifier",
                "text",
            ):
                raise InputError(
                    f"{option('where')} is stored with the run, so it cannot use {name!r}, which "
                    "identifies respondents. Add a column that marks the rows to keep, and "
                    "filter on that."
                )
            return self.loaded.answers(name, Notes())

        kept = rows_where(str(self.options.where), column)
        if not kept.any():
            raise InputError(
                f"No row meets {option('where', self.options.where)}. Loosen the condition."
            )
        self._note_rows(~kept, f"by the filter {self.options.where}")
        return kept

    def _note_rows(self, rows: Bools, why: str) -> None:
        if rows.any():
            self.notes.add(f"Left out {counted(int(rows.sum()), 'row')} {why}.")

    def _column(self, cells: Cells, weights: Floats, *, extra: bool = False) -> Column:
        name = cells.name
        types: dict[str | None, Any] = {name: self.types.get(name)} if extra else self.types
        cells, kind = kinds.with_type(cells, types)
        if name in self.loaded.reversals:
            ends = self.loaded.reversals[name]
            if kind != "ordinal" or cells.is_numeric:
                recoding.check_reversible(cells, ends)
            cells, ends = recoding.reversed_scale(cells, ends, self.notes)
            # New rows must be reversed about the same ends, whichever answers they happen to hold.
            self.loaded.reversals[name] = ends
            self.reading["reverse"] = self.loaded.reversals
        if not extra and kind in ("nominal", "ordinal"):
            fix = (
                f"Join some with {option('recode')}, or leave the column out with "
                f"{option('exclude')}."
            )
            limits.refuse_beyond(
                cells.distinct, limits.MOST_CATEGORIES, f"categories in {name!r}", fix
            )
        column = kinds.as_column(self._masked(cells, weights) if kind == "nominal" else cells, kind)
        return replace(column, is_percent=True) if self.loaded.raw[name].is_percent else column

    def _masked(self, cells: Cells, weights: Floats) -> Cells:
        frequencies = weights if self.weighting == "frequency" else None
        typed = cells.name in self.choice.typed
        masked = free_text.masked(cells, typed=typed, frequencies=frequencies)
        if masked.words != cells.words:
            self.notes.about(
                cells.name,
                "Rare answers that may be respondents' own words are not quoted in {} "
                f"({option('type', COLUMN='nominal')} shows all but sentences).",
            )
        return masked


def _rows_of(cells: Cells, rows: Bools) -> Cells:
    if rows.all():
        return cells
    taken = cells.take(rows)
    # Measurements are known to vary only in the whole column.
    if taken.codes is None and not np.fmin.reduce(taken.numbers) < np.fmax.reduce(taken.numbers):
        return taken.coded()
    return taken


def _gaps(cells: Cells) -> int:
    if cells.codes is None:
        return int(np.isnan(cells.numbers).sum())
    return cells.rows - int(cells.counts.sum())

"""Reading a table for analysis: every rule, in order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from partita.core.data.table import Column, Table, Weighting
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats
from partita.core.progress import Progress
from partita.core.reading import free_text, kinds, limits, margins, recoding, respondents, roles
from partita.core.reading.choice import Choice
from partita.core.reading.filtering import rows_where
from partita.core.reading.imputation import imputed
from partita.core.reading.intake import Intake, any_answer
from partita.core.reading.notes import Notes
from partita.core.reading.options import ReadOptions
from partita.core.reading.raw_columns import Cells
from partita.core.reading.scale_ends import scale_ends
from partita.core.reading.stray_codes import refuse_undeclared_codes
from partita.core.reading.weights import frequency_column, rescaled, weights_in
from partita.core.wording import counted


def read_table(
    data: Any,
    *,
    extras: Sequence[str] = (),
    required: Sequence[str] = (),
    progress: Progress | None = None,
    **options: Any,
) -> Table:
    """Read a path ("-" is standard input), a DataFrame or an array.

    The keywords are the fields of ReadOptions. Columns named in `extras` are read beside those
    that are analysed; so are those in `required`, and rows that lack one of them are left out.
    Each decision made on the way is a line in the table's `notes`. Imputing reports its
    `progress`.
    """
    intake = Intake(data, ReadOptions.of(options))
    beside, needed = map(intake.header.separated, ([extras, required], required))
    return _Reading(intake, beside, needed).table(progress)


class _Reading:
    def __init__(self, intake: Intake, extras: list[str], required: list[str]) -> None:
        self.intake, self.options, self.notes = intake, intake.options, intake.notes
        self.extras = {asked: intake.header.one(asked) for asked in extras}
        self.types = kinds.wanted_types(self.options.type, intake.header)
        self.weight_name, self.weighting = self._weight_column()
        self.choice = Choice(intake, self.extras.values(), self.weight_name, self.types)
        self.required = [self.extras[asked] for asked in required]
        beside = {"extras": extras, "required": required}
        self.reading = self.options.given() | {key: names for key, names in beside.items() if names}

    def table(self, progress: Progress | None) -> Table:
        analysed = self.choice.answers()
        answers = analysed | {name: self.intake.answers(name) for name in self.extras.values()}
        self.intake.recode(answers, check=True)
        self._stop_where_unclear(answers)
        self._settle_reversals(answers)
        analysed = {name: answers[name] for name in analysed}
        kept, weights = self._select_rows(analysed, [answers[name] for name in self.required])
        if "codes" not in self.options.kept:
            respondents.refuse_unopened_forms(self.intake.raw, analysed, kept)
        extras = [
            replace(self._column(_rows_of(answers[name], kept), extra=True), name=asked)
            for asked, name in self.extras.items()
        ]
        columns = tuple(self._column(cells) for cells in analysed.values())
        gaps = sum(map(_gaps, analysed.values()))
        if self.options.impute and gaps:
            columns = imputed(columns, weights, progress)
            self.notes.add(f"Imputed {counted(gaps, 'missing answer')} by random forest.")
        summary = _summary(columns, weights, self.weighting, gaps)
        return Table(
            columns=columns,
            extras=tuple(extras),
            weights=weights,
            weighting=self.weighting,
            reading=self.reading,
            notes=(summary, *self.notes.lines()),
            **self.intake.placed(self.choice.id_name, kept),
        )

    def _weight_column(self) -> tuple[str | None, Weighting]:
        header, options = self.intake.header, self.options
        if options.survey_weight is not None:
            return header.one(options.survey_weight), "survey"
        if options.weight is not None:
            return header.one(options.weight), "frequency"
        settled = {*header.spelt_out(options.columns), *header.select(options.exclude), *self.types}
        name = frequency_column(self.intake, {*settled, *self.extras.values()})
        return name, "none" if name is None else "frequency"

    def _stop_where_unclear(self, answers: Mapping[str, Cells]) -> None:
        if self.weighting != "frequency":
            named = self.intake.header.spelt_out(self.options.columns) | self.choice.typed
            items = {name: c for name, c in answers.items() if name not in self.extras.values()}
            respondents.refuse_long_format(self.intake.raw, items, self.choice.id_name, named)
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
            labels = self.intake.raw.get(self.choice.id_name or "", self.intake.sheet.index)
            named_rows = labels is not None and not roles.as_whole_numbers(labels).is_numeric
            doubted = [c for c in answers.values() if self.types.get(c.name) != "count"]
            refuse_undeclared_codes(doubted, named_rows=named_rows)

    def _settle_reversals(self, answers: Mapping[str, Cells]) -> None:
        """The ends of a scale are found from all rows, so that `where` does not move them."""
        reversals = self.intake.reversals
        for name, cells in answers.items():
            if name in reversals and reversals[name] is None:
                typed, _ = kinds.with_type(cells, {name: self.types.get(name)})
                reversals[name] = scale_ends(typed, answers.values())

    def _select_rows(
        self, columns: dict[str, Cells], required: Sequence[Cells]
    ) -> tuple[Bools, Floats]:
        """Narrow `columns` to the rows that count, and to the columns that vary among those."""
        rows = self.intake.sheet.rows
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
        """0 for the rows that do not count."""
        raw, whole = self.intake.raw[name], self.weighting == "frequency"
        if whole and raw.is_percent:
            raise InputError(
                f"Column {name!r} holds percentages, so the number of respondents is unknown. "
                f"Give the counts themselves as {option('weight')}."
            )
        cells = self.intake.interpreter.answers(raw, self.notes, codes_apply=False)
        weights = weights_in(cells, rows, whole=whole)
        self._note_rows(rows & (weights == 0), "with a weight of 0")
        if not whole or "totals" in self.options.kept:
            return weights
        others = (cells for other, cells in self.intake.raw.items() if other not in answers)
        totals = margins.long_total_rows(answers.values(), others, weights)
        self._note_rows(totals, f"of totals ({option('keep', 'totals')} keeps them)")
        return np.where(totals, 0, weights)

    def _answered(self, columns: Mapping[str, Cells], rows: int) -> Bools:
        if "empty" in self.options.kept:
            return np.ones(rows, bool)
        return any_answer(columns.values(), rows)

    def _filtered(self) -> Bools:
        def column(name: str) -> Cells:
            name = self.intake.header.one(name)
            cells = self.intake.raw[name]
            if name == self.choice.id_name or roles.role_of_text(cells, leads=False) in (
                "identifier",
                "text",
            ):
                raise InputError(
                    f"{option('where')} is stored with the run, so it cannot use {name!r}, which "
                    "identifies respondents. Add a column that marks the rows to keep, and "
                    "filter on that."
                )
            return self.intake.answers(name, Notes())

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

    def _column(self, cells: Cells, *, extra: bool = False) -> Column:
        name = cells.name
        types: dict[str | None, Any] = {name: self.types.get(name)} if extra else self.types
        cells, kind = kinds.with_type(cells, types)
        if name in self.intake.reversals:
            ends = self.intake.reversals[name]
            if kind != "ordinal" or cells.is_numeric:
                recoding.check_reversible(cells, ends)
            cells, ends = recoding.reversed_scale(cells, ends, self.notes)
            # New rows must be reversed about the same ends, whichever answers they happen to hold.
            self.intake.reversals[name] = ends
            self.reading["reverse"] = self.intake.reversals
        if not extra and kind in ("nominal", "ordinal"):
            fix = (
                f"Join some with {option('recode')}, or leave the column out with "
                f"{option('exclude')}."
            )
            limits.refuse_beyond(
                cells.distinct, limits.MOST_CATEGORIES, f"categories in {name!r}", fix
            )
        is_open = kind == "nominal" and name not in self.choice.typed
        if is_open and (hidden := free_text.masked(cells)) is not cells:
            cells = hidden
            self.notes.about(
                name,
                (
                    "Rare answers that may be respondents' own words are not quoted in {} "
                    f"({option('type', COLUMN='nominal')} shows them)."
                ),
            )
        column = kinds.as_column(cells, kind)
        return replace(column, is_percent=True) if self.intake.raw[name].is_percent else column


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


def _summary(columns: Sequence[Column], weights: Floats, weighting: Weighting, gaps: int) -> str:
    sorts = Counter(column.kind for column in columns)
    described = ", ".join(f"{count:,} {kind}" for kind, count in sorts.most_common())
    rows = counted(len(weights), "row")
    if weighting == "frequency":
        rows += f" (n = {weights.sum():,.0f})"
    elif weighting == "survey":
        rows += " with sampling weights"
    share = gaps / (len(weights) * len(columns))
    missing = "no answer is" if not gaps else f"{max(share, 0.001):.1%} of answers are"
    return f"Read {rows} and {counted(len(columns), 'column')} ({described}); {missing} missing."

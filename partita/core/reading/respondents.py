"""Rows that are not respondents: one row for each answer, and forms that nobody opened."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools
from partita.core.reading import roles
from partita.core.reading.raw_columns import Cells, folded
from partita.core.wording import counted

_FEWEST_RESPONDENTS = 10
_QUESTION = re.compile(r"(question|item|variable|measure|frage)([ _.]?(id|no|name|code))?", re.I)
_ANSWER = re.compile(r"value|answer|response|antwort", re.I)
_OCCASION = re.compile(r"time|wave|visit|occasion|session|phase|period|year|month|week|day", re.I)
_FORM_STATUS = re.compile(r"\w+_complete|Complete\?(_\d+)?")
_CHECKBOX = re.compile(r"\w+___\w+|.*\(choice=.*\)")


def refuse_long_format(
    raw: Mapping[str, Cells],
    answers: Mapping[str, Cells],
    id_name: str | None,
    named: Collection[str],
) -> None:
    """Stop where a column says which question each row answers. A panel's waves are not that."""
    keys = [cells for name, cells in raw.items() if name == id_name or roles.is_id_name(name)]
    questions = [*answers.values(), *(cells for cells in keys if _QUESTION.fullmatch(cells.name))]
    has_answer_column = any(map(_ANSWER.fullmatch, answers))
    for person in keys or [next(iter(raw.values()))]:
        if person.codes is None or not 1 < person.distinct <= person.rows / 2:
            continue
        is_long = has_answer_column and person.distinct >= _FEWEST_RESPONDENTS
        for question in questions:
            is_named = is_long or _QUESTION.fullmatch(question.name)
            if (
                (is_named or (keys and not question.is_numeric))
                and not _ANSWER.fullmatch(question.name)
                and not (question.name in named or _OCCASION.search(question.name))
                and _is_crossed(person, question)
                and (is_named or sum(_varies_within(person, c) for c in answers.values()) == 2)
            ):
                raise InputError(
                    f"Each {person.name!r} has several rows, one for each {question.name!r}, so a "
                    "row seems to be one answer, not one respondent. Reshape the table to one "
                    f"row for each {person.name!r} and one column for each {question.name!r}. To "
                    f"analyse the rows as they are, name {question.name!r} in {option('columns')}."
                )


def repeated_visits(raw: Mapping[str, Cells], id_name: str | None) -> str | None:
    """A note, if the rows seem to be the same people at several times."""
    times = [cells for name, cells in raw.items() if _OCCASION.search(name) and cells.distinct > 1]
    for name, person in raw.items() if times else ():
        is_key = (name == id_name or roles.is_id_name(name)) and person.codes is not None
        if not is_key or not _FEWEST_RESPONDENTS <= person.distinct <= person.rows / 1.5:
            continue
        for time in times:
            # Nearly every row is another pair, and the people share their times.
            is_shared = time.coded().distinct < person.distinct
            if is_shared and _pairs(person, time) >= 0.99 * person.rows:
                return (
                    f"Each {name} has several rows, one for each {time.name}, and each row counts "
                    "as another respondent. To follow people over time, use `partita transitions` "
                    f"or `partita trajectories` with {option('id', name)} and "
                    f"{option('time', time.name)}."
                )
    return None


def _is_crossed(person: Cells, question: Cells) -> bool:
    """Whether nearly every row is another pair of the two, and many of the pairs occur."""
    fewest, possible = 0.95 * person.rows, person.distinct * question.distinct
    return fewest <= possible <= 4 * person.rows and _pairs(person, question) >= fewest


def _varies_within(person: Cells, cells: Cells) -> bool:
    return _pairs(person, cells) > person.distinct + 1


def _pairs(first: Cells, second: Cells) -> int:
    """How many combinations of their cells occur."""
    second = second.coded()
    return len(np.unique(first.positions * np.int64(second.distinct + 1) + second.positions))


def refuse_unopened_forms(raw: Mapping[str, Cells], analysed: Collection[str], kept: Bools) -> None:
    """Stop at REDCap forms that were never opened, which hold 0 in every checkbox."""
    for status, fields in _forms(raw):
        if not any(_CHECKBOX.fullmatch(cells.name) and cells.name in analysed for cells in fields):
            continue
        unopened = kept & _holds(status, "0", "incomplete")
        for cells in fields:
            is_box = _CHECKBOX.fullmatch(cells.name)
            unopened &= _holds(cells, "0", "unchecked") if is_box else ~cells.answered()
        if unopened.any():
            value = status.text_in(int(np.argmax(unopened)))
            name = status.name if status.name.isidentifier() else f"`{status.name}`"
            condition = f"{name} != {value}"
            raise InputError(
                f"{status.name!r} is Incomplete, with nothing ticked or filled in, in "
                f"{counted(int(unopened.sum()), 'row')}. REDCap writes 0 in the checkboxes of a "
                f"form that was never opened. Add {option('where', condition)} to leave out "
                f"incomplete forms, or {option('keep', 'codes')} if those respondents meant 'none "
                "of these'."
            )


def _forms(raw: Mapping[str, Cells]) -> Iterator[tuple[Cells, list[Cells]]]:
    """Each form's status, and the fields that stand before it. The first column is the record's."""
    fields: list[Cells] = []
    records = roles.tool_columns(list(raw))
    for at, (name, cells) in enumerate(raw.items()):
        if _FORM_STATUS.fullmatch(name):
            yield cells, fields
            fields = []
        elif _CHECKBOX.fullmatch(name) or (at and name not in records):
            fields.append(cells)


def _holds(cells: Cells, *texts: str) -> Bools:
    cells = cells.coded()
    return cells.rows_with([folded(text) in texts for text in cells.texts()])

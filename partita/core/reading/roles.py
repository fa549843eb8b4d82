"""Columns that are not answers: identifiers, dates, free text and a survey tool's own records."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from partita.core.reading.free_text import is_free_text, is_prose
from partita.core.reading.kinds import MOST_CODES, natural_kind
from partita.core.reading.missing import is_marker
from partita.core.reading.numerals import is_number
from partita.core.reading.raw_columns import Cells

Role = Literal["answers", "identifier", "date", "text"]

_SAMPLE_SIZE = 100
_TOO_LONG = re.compile(r"\d{16,}")
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|identifier)|id[ _.-].*|id(no|nr|num\w*|stud|teach|school|class)|"
    r"(resp(ondent)?|response(?=.)|case|subj(ect)?|participant|person|patient|student|record|user|row|obs)"
    r"[ _.-]?(id|no|nr|num|number)?|[pus]id|serial|seqn|lfdn|nr|index|rownames|#|"
    r"(tele)?phone|zip([ _]?code)?|post(al)?[ _]?code)|.*[a-z]I[dD]"
)
_PERSONAL_NAME = re.compile(r"((first|last|full|sur|user)[ _]?)?name|e-?mail.*", re.IGNORECASE)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.\d{1,3}){3}|https?://\S+")
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?"
_ZONE = r" ?([ap]m)? ?(z|[a-z]{3,4})?([+-]\d\d?:?(\d\d)?)?"
_MONTH = (
    r"(jan|f[eé][bv]|m[aä]r|a[pbv]r|ma[iy]|ju[nil]|a[uog]|se[pt]|o[cku]t|nov|d[eéi][czs])\w*\.?"
)
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|"
    rf"\d\d?\.?[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(,?[ t]{_CLOCK}.{{0,24}})?|"
    rf"{_CLOCK}{_ZONE}",
    re.IGNORECASE,
)
_YEAR_NAME = re.compile(r"years?|ano|año|anno|jahr|année|jaar", re.IGNORECASE)
_DATE_NAME = re.compile(r"(.*[ _.-])?(date|datum|fecha|timestamp)([ _.-].*)?", re.IGNORECASE)
# What Qualtrics, SurveyMonkey, LimeSurvey, SoSci Survey, Kobo and ODK add to an export.
_RECORDS = [
    re.compile(names, re.IGNORECASE)
    for names in (
        r"StartDate|EndDate|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|"
        r"RecordedDate|ResponseId|Recipient(LastName|FirstName|Email)|ExternalReference|"
        r"Location(Latitude|Longitude)|DistributionChannel|UserLanguage",
        r"(Respondent|Collector)[ _]ID|(Start|End) Date|date_(created|modified)|"
        r"(IP|Email)[ _]Address|(First|Last)[ _]Name|Custom Data \d|custom_\d",
        r"submitdate|lastpage|startlanguage|seed|token|startdate|datestamp|ipaddr|refurl",
        r"SERIAL|REF|QUESTNNR|MODE|STARTED|TIME(0\d\d|_SUM|_RSI)|MAILSENT|LASTDATA|FINISHED|"
        r"Q_VIEWER|LASTPAGE|MAXPAGE|MISSING|MISSREL|DEG_TIME",
        r"start|end|today|deviceid|_(id|uuid|index|notes|tags|status|validation_status)|"
        r"_submi(ssion_time|tted_by)|_+version_+\d*|meta[/-]\w+|SubmissionDate|Submitter(ID|Name)|"
        r"Attachments(Present|Expected)|ReviewState|FormVersion",
    )
]
_REDCAP_SIGN = re.compile(r"redcap_\w+|record[ _]id|Complete\?|\w+___\d+", re.IGNORECASE)
_REDCAP = re.compile(
    r"redcap_\w+|\w+_complete|Complete\?(_\d+)?|Event Name|Data Access Group|"
    r"Repeat (Instrument|Instance)"
)
_WEIGHT_NAME = re.compile(r".*(weight|wgt|wght|gewicht|poids|peso|pond).*|wt\w*", re.IGNORECASE)


def tool_columns(names: Sequence[str]) -> set[str]:
    """The columns that a survey tool adds to an export, if this is one."""
    if any(map(_REDCAP_SIGN.fullmatch, names)):
        return set(filter(_REDCAP.fullmatch, names))
    found = max((set(filter(tool.fullmatch, names)) for tool in _RECORDS), key=len)
    return found if len(found) > 3 and not all(name[-1].isdigit() for name in found) else set()


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name))


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text)) and not re.match(_CLOCK, text)


def as_whole_numbers(cells: Cells) -> Cells:
    """Cells that are all digits as numbers, with none of the questions that answers raise."""
    if not cells.words or not all(word.strip().isdecimal() for word in cells.words):
        return cells
    return replace(cells, numbers=np.array([float(text) for text in cells.texts()]), words=())


def label_candidate(columns: Sequence[Cells]) -> str | None:
    """Where row labels would stand: in the only column of words, or else in the first column."""
    filled = [cells for cells in columns if cells.distinct]
    if len(filled) < 2:
        return None
    worded = [c for c in filled if not c.is_numeric and not any(map(is_number, c.words[:3]))]
    alone = len(worded) == 1 and worded[0].distinct == worded[0].rows and len(filled) > 2
    return (worded[0] if alone and not _counts_up(filled[0]) else filled[0]).name


def _counts_up(cells: Cells) -> bool:
    return all(cells.text_in(row) == str(row + 1) for row in range(min(cells.rows, 10)))


def role_of_text(cells: Cells, *, leads: bool) -> Role:
    """The column's role, from its cells as typed: a million names need no further reading."""
    if cells.declared == "date":
        return "date"
    if cells.names_rows and leads:
        return "identifier"
    if cells.is_numeric or cells.declared == "ordinal":
        return "answers"
    worded = np.flatnonzero(np.isnan(cells.numbers))
    step = max(len(worded) // _SAMPLE_SIZE, 1)
    sample = [cells.words[at].strip() for at in worded[::step]]
    words = [word for word in sample if not is_number(word) or _TOO_LONG.fullmatch(word)]
    if len(words) * step < min(cells.distinct / 2, 6):
        is_key = cells.distinct == cells.rows and (is_id_name(cells.name) or _counts_up(cells))
        return "identifier" if is_key and not all(map(is_marker, words)) else "answers"
    if 2 * sum(bool(_DATE.fullmatch(word)) for word in words) > len(words):
        return "date"
    if 2 * sum(bool(_ADDRESS.fullmatch(word)) for word in words) > len(words):
        return "identifier"
    answered, once = int(cells.counts.sum()), int((cells.counts == 1).sum())
    filled = answered > 0.7 * cells.rows
    if filled and ((leads and once == answered) or (once > 0.8 * answered and answered >= 10)):
        is_name = (leads and not is_prose(cells)) or all(" " not in word for word in words)
        return "identifier" if is_name else "text"
    named = _ID_NAME.fullmatch(cells.name) or _PERSONAL_NAME.fullmatch(cells.name)
    if named and (cells.distinct > MOST_CODES or 2 * once > answered):
        return "identifier"
    return "text" if is_free_text(cells) else "answers"


def is_serial_number(cells: Cells, *, leads: bool, table: Collection[Cells]) -> bool:
    """Whether whole numbers identify the rows. Counts and measurements can all differ too."""
    if cells.distinct < 2 or not cells.is_whole or cells.declared == "ordinal" or cells.words:
        return False
    unique = cells.distinct == cells.counts.sum()
    if _ID_NAME.fullmatch(cells.name):
        return bool(unique or (cells.distinct > MOST_CODES and _names_a_key(cells)))
    if not unique or cells.distinct < 0.9 * cells.rows:
        return False
    if leads and cells.name == "column 1":
        return True
    others = [other for other in table if other is not cells]
    steps = np.diff(cells.numbers[cells.positions[cells.answered()]])
    least, most = cells.numbers.min(), cells.numbers.max()
    if leads and _YEAR_NAME.fullmatch(cells.name) and least > 1000:
        return True
    if cells.distinct >= 10 and (steps == 1).all() and (leads or cells.distinct >= 30):
        # The first judge's ranks are often in order.
        ranked = any(
            other.is_whole and other.distinct == cells.distinct == np.ptp(other.numbers) + 1
            for other in others
        )
        return cells.distinct >= 30 or not ranked
    if not leads or cells.distinct < 30 or len(table) < 3:
        return False
    # Incomes differ too, but they are neither sorted, nor dense, nor of one length.
    like_keys = (steps > 0).all() or most - least < 10 * cells.distinct
    like_keys = like_keys or len(f"{least:.0f}") == len(f"{most:.0f}")
    return bool(like_keys) and all(natural_kind(other) != "continuous" for other in others)


def _names_a_key(cells: Cells) -> bool:
    """Whether the name is that of a key that may repeat, such as a school's, and of no score."""
    return bool(re.search(r"id|zip|post|phone|subj|partic|respondent", cells.name, re.IGNORECASE))


def is_numeric_date(cells: Cells) -> bool:
    """Whether it is named like a date, and as large as 20240301 or a count of days."""
    named = _DATE_NAME.fullmatch(cells.name) and cells.is_numeric and cells.distinct
    return bool(named and np.nanmin(cells.numbers) > 10_000)


def is_sampling_weight(cells: Cells) -> bool:
    """Whether it is named like a weight, and scaled to a mean of 1 as no body weight is."""
    if not _WEIGHT_NAME.fullmatch(cells.name) or not cells.is_numeric or cells.is_whole:
        return False
    return bool(np.nanmin(cells.numbers) >= 0 and abs(np.nanmean(cells.values()) - 1) < 0.1)


def labels_of(cells: Cells) -> NDArray[Any]:
    """Each row's identifier as it was written: 007 stays text, and 7 is a number."""
    cells = cells.coded()
    complete = cells.answered().all()
    found: NDArray[Any]
    if not cells.words:
        found = cells.numbers.astype(np.int64) if cells.is_whole else cells.numbers
    else:
        found = np.array(list(map(str.strip, cells.texts())), object)
        if all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in found):
            found = found.astype(np.int64)
    if not complete:
        found = np.array([*found.tolist(), None], object)
    return found[cells.positions]

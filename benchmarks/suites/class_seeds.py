"""On real data, whether ten seeds give one k, or else the answer says that it is a close call."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import partita
from benchmarks.harness import DATA, Row, Unavailable

SEEDS = range(10)
_ICCS = {"columns": "GND*", "survey_weight": "weight", "group": "school"}
_NHANES = {"columns": "HealthGen..TVHrsDay"}
SETS: list[tuple[str, dict[str, Any]]] = [
    ("studies/nhanes", _NHANES | {"survey_weight": "WTMEC2YR"}),
    ("studies/nhanes", _NHANES),
    *((f"sim_{letter}", {"columns": "X*"}) for letter in "abcdef"),
    ("carcinoma", {}),
    ("cheating", {"exclude": "GPA"}),
    ("gss82", {}),
    ("values", {}),
    ("bin_zoo", {"exclude": "animal"}),
    ("election", {"columns": "MORALG..INTELB"}),
    *((f"studies/{name}", {}) for name in ("hivtests", "dentistry", "myocardial", "pydi", "hads")),
    ("studies/crdc_bullying", {}),
    ("studies/gss08", {"columns": "DEFECT..NOMORE"}),
    ("studies/nyts18", {"columns": "ECIGT..EHOOKAH"}),
    ("studies/iccs_italy_gender", _ICCS),
    ("studies/iccs_netherlands_gender", _ICCS),
    ("studies/iea_italy", {"columns": "obey..party"}),
    ("heart", {"exclude": "Class"}),
    ("faithful", {}),
    ("iris", {"exclude": "Species"}),
    *(
        (f"studies/{name}", {"columns": columns})
        for name, columns in [
            ("diabetes", "glucose..sspg"),
            ("banknote", "Length..Diagonal"),
            ("thyroid", "RT3U..DTSH"),
            ("wine", "Alcohol..Proline"),
            ("caregivers", "burdened..loneliness"),
        ]
    ),
    ("studies/pisa_motivation", {}),
    ("bfi", {"columns": "A1..O5"}),
]
PAPER = {"sim_a": 1, "sim_c": 4, "sim_f": 6}


def rows() -> Iterator[Row]:
    if not DATA.exists():
        raise Unavailable(f"{DATA} is missing")
    return (row_of(name, options) for name, options in SETS)


def row_of(name: str, options: dict[str, Any]) -> Row:
    """Where seeds differ, every answer but the commonest must say that it is close."""
    answers = [_answer(name, seed, options) for seed in SEEDS]
    counts = Counter(k for k, _ in answers)
    usual = PAPER.get(name, counts.most_common(1)[0][0])
    holds = all(k == usual or (is_close and name not in PAPER) for k, is_close in answers)
    return Row(
        f"ten seeds on {name}{', weighted' if 'survey_weight' in options else ''}",
        ", ".join(f"k = {k} in {times}" for k, times in counts.most_common()),
        f"k = {usual}" if name in PAPER else "one k, or a close call",
        holds,
        f"{sum(is_close for _, is_close in answers)} say that it is a close call",
    )


def _answer(name: str, seed: int, options: dict[str, Any]) -> tuple[int, bool]:
    study = partita.select_classes(
        DATA / f"{name}.csv", seed=seed, check_samples=0, jobs=1, no_store=True, **options
    )
    return study.recommended.k, study.experiment.conclusion.details["close_call"]

"""The results of inference as tables, with what a reader must know of each."""

from collections.abc import Iterator, Sequence

from partita.core.classes.inference.third_step import FEWEST_IN_CLASS
from partita.core.classes.model.covariates import INTERCEPT
from partita.core.experiment.run import Outcome
from partita.core.messages import option
from partita.core.wording import counted, listed
from partita.report.classes import inference_methods as methods
from partita.report.classes.inference_methods import Stored
from partita.report.classes.inference_notes import on_errors, on_tests, on_third_step
from partita.report.classes.rows import telling_records
from partita.report.classes.tables import class_column
from partita.report.document import Cell, Column, Detail, Entry, Table
from partita.report.formats import p_value, significant

_INTERVAL = {"low": Column("95% from", significant), "high": Column("to", significant)}
TEST_COLUMNS = {"wald": Column("Wald χ²", 2), "df": Column("df", 0), "p": Column("p", p_value)}
ODDS_COLUMNS = {
    "coefficient": Column("logit", significant),
    "se": Column("SE", significant),
    "odds_ratio": Column("OR", significant),
    **_INTERVAL,
    "p": Column("p", p_value),
}
_METHOD_NAMES = {
    "one-step": "one step",
    "ml": "three steps, ML",
    "bch": "three steps, BCH",
    "uncorrected": "assigned classes, uncorrected",
}


def inference_entries(outcome: Outcome, labels: dict[int, str]) -> Iterator[Entry]:
    """The tables for which the outcome has the artifact. `labels` name the classes, from 0."""
    yield from _parameters(outcome, labels)
    makers = {"of_covariates": _covariates, "of_outcomes": _outcomes}
    for key, make in makers.items():
        if key in outcome.artifacts:
            yield from make(outcome.artifacts[key], labels)
    if adjusted := outcome.artifacts.get("of_adjusted"):
        yield from _outcomes(
            adjusted, labels, list(outcome.artifacts["of_covariates"]["references"])
        )


def _parameters(outcome: Outcome, labels: dict[int, str]) -> Iterator[Entry]:
    if not (stored := outcome.artifacts.get("of_parameters")):
        return
    answers = {(row["variable"], row["category"]) for row in outcome.artifacts.get("profiles", ())}
    # A probability has three decimals, whatever the other estimates need.
    shown = [
        {**row, **{key: Cell(row[key], 3) for key in _estimate_columns(stored)}}
        if (row["item"], row["answer"]) in answers
        else row
        for row in telling_records(stored["rows"], "item", "answer")
    ]
    notes = on_errors(stored)
    if not stored["obstacle"] and any(row["se"] is None for row in stored["rows"]):
        notes.append(
            "A dash marks an estimate on its boundary, such as a probability of 0 or 1. It is "
            f"held fixed there; {option('errors', 'bootstrap')} gives it an interval."
        )
    yield Table.of_records(
        name="standard_errors",
        title="Estimates with standard errors",
        columns={
            "item": Column("item"),
            "answer": Column("answer"),
            "class": class_column("class", labels),
            **_estimate_columns(stored),
        },
        records=stored["rows"],
        shown=shown,
        keys=3,
        nested=2,
        notes=tuple(notes),
        method=methods.of_errors(stored),
    )


def _covariates(stored: Stored, labels: dict[int, str]) -> Iterator[Entry]:
    rows, references = stored["rows"], stored["references"]
    notes = on_terms(references)
    if stored.get("left_out"):
        notes.append(
            f"This table rests on {counted(stored['n'], 'respondent')}. Another "
            f"{stored['left_out']:,} lack a covariate, and count in the classes only."
        )
    lacking = dict.fromkeys(row["term"] for row in rows if row["coefficient"] is None)
    if _is_beyond_correction(stored):
        notes.append(_UNCORRECTABLE)
    elif stored.get("fewest", FEWEST_IN_CLASS) < FEWEST_IN_CLASS:
        notes.append(
            f"There are no estimates, because in one class fewer than {FEWEST_IN_CLASS} have all "
            "the covariates. Use fewer covariates or fewer classes."
        )
    elif all(row["coefficient"] is None for row in rows) and stored["method"] == "bch":
        notes.append(
            "BCH has no solution: its weights leave a class with less than nobody at some values "
            f"of the covariates. Use {option('covariate_method', 'ml')}, or join rare categories."
        )
    elif lacking:
        notes.append(
            f"There is no finite estimate for {listed(map(repr, lacking))}: a class has nobody at "
            f"some values (separation). Join rare categories with {option('recode')}, or drop the "
            "covariate."
        )
        if any(references.values()) and str(INTERCEPT) in lacking:
            notes.append(
                f"The reference category may be the cause. {option('type', NAME='b<a<c')} puts "
                f"another first, and {option('type', NAME='continuous')} enters ordered codes as "
                "one number."
            )
    yield Table.of_records(
        name="odds_ratios",
        title=f"Who is in the classes: odds ratios ({_METHOD_NAMES[stored['method']]})",
        columns={
            "term": Column("term"),
            "class": class_column("class", labels),
            "against": class_column("vs", labels),
            **ODDS_COLUMNS,
        },
        records=rows,
        nested=1,
        notes=(*notes, *on_third_step(stored), *on_errors(stored)),
        method=methods.of_covariates(stored),
    )
    yield Table.of_records(
        name="covariate_tests",
        title="Tests that a covariate is unrelated to the classes",
        columns={"covariate": Column("covariate"), **TEST_COLUMNS},
        records=stored["tests"],
        notes=on_tests(stored),
    )


def on_terms(references: Stored) -> list[str]:
    """What the odds ratios are for, given each covariate's reference category, if it has one."""
    notes = []
    if numbers := [name for name, first in references.items() if first is None]:
        notes.append(
            f"Odds ratios are for one unit more of {listed(numbers)}; if a column holds codes of "
            f"categories, say {option('type', NAME='nominal')}."
        )
    if against := [f"{name}: {first}" for name, first in references.items() if first is not None]:
        notes.append(f"Categories are compared with {listed(against)}.")
    return notes


def _outcomes(
    stored: Stored, labels: dict[int, str], covariates: Sequence[str] = ()
) -> Iterator[Entry]:
    """With `covariates`, the outcomes are adjusted for them."""
    rows, notes = stored["rows"], []
    prefix, adjusted = ("adjusted_", ", adjusted for the covariates") if covariates else ("", "")
    if covariates:
        notes.append(
            f"Each is what everybody would average in that class, given {listed(covariates)}."
        )
    lacking = dict.fromkeys(row["outcome"] for row in rows if row["estimate"] is None)
    if _is_beyond_correction(stored):
        notes.append(_UNCORRECTABLE)
    elif lacking:
        notes.append(
            f"There is no estimate for {listed(lacking)}: "
            f"in some class under {FEWEST_IN_CLASS} have a value"
            + (
                f", or all have the same. Try {option('outcome_method', 'bch')}."
                if stored["method"] == "ml"
                else ", or the covariates leave some answer no weight."
                if covariates
                else "."
            )
        )
    shares = [row["estimate"] for row in rows if row["answer"] != "mean" and row["estimate"]]
    if any(not -5e-4 < share < 1 + 5e-4 for share in shares):
        notes.append(
            f"BCH can put a rare answer's probability below 0; {option('outcome_method', 'ml')} "
            "cannot."
        )
    has_spread = any(row["sd"] is not None for row in rows)
    outcome = Column("outcome")
    yield Table.of_records(
        name=f"{prefix}outcomes",
        title=f"Outcomes by class{adjusted} ({_METHOD_NAMES[stored['method']]})",
        columns={
            "outcome": outcome,
            "answer": Column("answer"),
            "class": class_column("class", labels),
            **_estimate_columns(stored),
        }
        | ({"sd": Column("sd", significant)} if has_spread else {}),
        records=rows,
        shown=telling_records(rows, "outcome", "answer"),
        keys=3,
        nested=2,
        notes=(*notes, *on_third_step(stored), *on_errors(stored)),
        method=methods.of_adjusted(stored) if covariates else methods.of_outcomes(stored),
    )
    yield Table.of_records(
        name=f"{prefix}outcome_tests",
        title=f"Tests that an outcome is the same in all classes{adjusted}",
        columns={"outcome": outcome, "n": Column("n", 0), **TEST_COLUMNS},
        records=stored["tests"],
        notes=on_tests(stored),
    )
    if stored["pairs"]:
        pairs = Table.of_records(
            name=f"{prefix}outcome_pairs",
            title=f"Tests that an outcome is the same in two classes{adjusted}",
            columns={
                "outcome": outcome,
                "class": class_column("class", labels),
                "against": class_column("vs", labels),
                **TEST_COLUMNS,
            }
            | {"p_holm": Column("Holm's p", p_value)},
            records=stored["pairs"],
            nested=1,
            notes=("Holm's p allows for the number of pairs tested on one outcome.",),
        )
        yield Detail(pairs)


def _estimate_columns(stored: Stored) -> dict[str, Column]:
    columns = {
        "estimate": Column("estimate", significant),
        "se": Column("SE", significant),
        **_INTERVAL,
    }
    if stored["has_units"]:
        return columns
    return {key: Column(column.header, 3) for key, column in columns.items()}


_UNCORRECTABLE = (
    "There are no estimates, because the assigned classes cannot be traced back to the true ones: "
    "some class is hardly anybody's most probable one. Use fewer classes."
)


def _is_beyond_correction(stored: Stored) -> bool:
    return stored["method"] != "one-step" and not stored["can_be_corrected"]

"""The bivariate residuals and G² of one fit, and what their bootstrap tests found."""

from collections.abc import Iterator
from typing import Any

from partita.core.classes.selection.calibration import LEVEL
from partita.core.classes.selection.checks import CheckSpec
from partita.core.classes.selection.choice import k_of
from partita.core.classes.selection.residuals import LARGE_RESIDUAL
from partita.core.experiment.run import Run
from partita.core.messages import option
from partita.core.wording import counted, listed
from partita.report.document import Column, Detail, Entry, Remarks, Table
from partita.report.formats import number, p_is, p_value

_PAIRS_NAMED = 3
_PAIR = {
    "first": Column("item"),
    "second": Column("with"),
    "bvr": Column("residual", 2),
    "df": Column("df", 0),
}
_TESTED_PAIR = _PAIR | {"p": Column("p", p_value), "p_adjusted": Column("adjusted p", p_value)}
_TESTS = {"bvr": "bivariate residuals", "g2": "G²"}


def entries(run: Run) -> Iterator[Entry]:
    if run.metrics.get("n_checks"):
        yield _tests(run)
    if run.outcome.artifacts.get("bvr"):
        table = _residuals(run)
        is_suspect = k_of(run) > 1 and run.metrics["bvr_large"] and "bvr_p" not in run.metrics
        yield Detail(table, Remarks(table.title, [_untested(run)]) if is_suspect else None)


def failures(run: Run, group: str | None = None) -> Iterator[str]:
    """A sentence for the first screen, if a check failed. Of one class, that only says that the
    columns are related."""
    fails = (
        f"k = {k_of(run)} fails a check of fit:"
        if k_of(run) > 1
        else "One class does not fit, though:"
    )
    caveat = ""
    if group is not None:
        caveat = f" The check ignores the groups of {group}, which can make it too strict."
    if pairs := _failed_pairs(run):
        named = [_named(*pair) for pair in pairs[:_PAIRS_NAMED]]
        if (others := int(run.metrics["bvr_failed"] or 0) - len(named)) > 0:
            named.append(counted(others, "more pair"))
        advice = f" {_advice(run)}" if k_of(run) > 1 else ""
        also = f" G² fails too ({_strength(run, 'g2_p')})." if _has_failed(run, "g2_p") else ""
        yield (
            f"{fails} residuals beyond chance for {listed(named)} "
            f"({_strength(run, 'bvr_p')}).{also}{advice}{caveat}"
        )
    elif _has_failed(run, "g2_p"):
        yield (
            f"{fails} the patterns of answers are not those that it expects "
            f"(G² = {number(run.metrics['g2'], 1)}, {_strength(run, 'g2_p')}).{caveat}"
        )


def _has_failed(run: Run, metric: str) -> bool:
    return (run.metrics.get(metric) or 1) <= LEVEL


def _strength(run: Run, metric: str) -> str:
    p, samples = run.metrics[metric] or 1, run.metrics["n_checks"] or 0
    if round(p * (samples + 1)) == 1:
        return f"none of {samples:,.0f} simulated samples reached it"
    return f"bootstrap {p_is(p)}"


def _failed_pairs(run: Run) -> list[tuple[str, str, float]]:
    tested = run.outcome.artifacts.get("bvr_p", ())
    return [(a, b, bvr) for a, b, bvr, *_, adjusted in tested if adjusted <= LEVEL]


def _advice(run: Run) -> str:
    artifacts, pairs = run.outcome.artifacts, [(a, b) for a, b, _ in _failed_pairs(run)]
    items = {row["variable"] for row in artifacts["profiles"] if row["category"] is not None}
    remedies = []
    if joinable := ["+".join(pair) for pair in pairs if items.issuperset(pair)]:
        remedies.append(f"model that with {option('dependent', joinable[0])}")
        if "dependent_pairs" not in artifacts and "associations" not in artifacts:
            remedies[0] += f" or {option('dependent', 'auto')}"
    if any(set(artifacts.get("continuous", ())).issuperset(pair) for pair in pairs):
        remedies.append(f"let measurements correlate with {option('set', covariance='full')}")
    remedies.append("leave out one of two near-duplicates")
    return (
        f"Columns that are related within the classes draw extra classes: {', or '.join(remedies)}."
    )


def _tests(run: Run) -> Table:
    metrics, samples = run.metrics, int(run.metrics["n_checks"] or 0)
    records: list[dict[str, Any]] = [
        {"test": words, "value": metrics[name], "p": metrics[f"{name}_p"]}
        | {"verdict": _verdict(run, f"{name}_p", samples)}
        for name, words in _TESTS.items()
        if metrics.get(f"{name}_p") is not None
    ]
    columns = {"test": Column("test"), "verdict": Column("verdict")}
    columns |= {"value": Column("value", 2), "p": Column("p", p_value)}
    notes = [
        f"From {counted(samples, 'sample')} of the fitted model, so p is at least "
        f"1/{samples + 1:,}. The residuals' value is the largest, and their p allows for "
        f"{counted(int(metrics.get('bvr_pairs') or 0), 'pair')}.",
        *filter(None, [run.outcome.undefined.get("g2_p")]),
    ]
    method = (
        f"The fit was tested by a parametric bootstrap of its {listed(r['test'] for r in records)} "
        f"(Langeheine et al., 1996; Oberski et al., 2013), on {counted(samples, 'sample')} of "
        "independent respondents that kept the observed missing values, allowing for the number "
        "of pairs (Westfall & Young, 1993)."
    )
    checks = (each for each in run.follow_ups if each.analysis == CheckSpec.analysis)
    if any("check_samples" not in each.params for each in checks):
        method += " Sampling ended once the verdicts were settled (Besag & Clifford, 1991)."
    return Table.of_records(
        "Tests of fit", columns, records, name="fit_tests", notes=notes, method=method
    )


def _verdict(run: Run, metric: str, samples: int) -> str:
    if (samples + 1) * LEVEL < 1:
        return "too few samples"
    return "fails" if _has_failed(run, metric) else "passes"


def _untested(run: Run) -> str:
    large, pairs = (int(run.metrics[f"bvr_{name}"] or 0) for name in ("large", "pairs"))
    largest = run.outcome.artifacts["bvr"][: min(large, _PAIRS_NAMED)]
    led = f", led by {listed(_named(*row[:3]) for row in largest)}" if large else ""
    return (
        f"Above {LARGE_RESIDUAL}, a rule of thumb: {large:,} of {counted(pairs, 'pair')}{led}. "
        f"{option('check_samples', 'N')} tests them."
    )


def _named(first: str, second: str, residual: float) -> str:
    return f"{first} with {second} ({number(residual, 1)})"


def _residuals(run: Run) -> Table:
    artifacts, pairs = run.outcome.artifacts, int(run.metrics["bvr_pairs"] or 0)
    if rows := artifacts.get("bvr_p"):
        columns = _TESTED_PAIR
        notes = [
            f"Locally dependent, at an adjusted p of {LEVEL} or less: "
            f"{run.metrics['bvr_failed']:,} of {counted(pairs, 'pair')}. The plain p is for a "
            "pair that you chose before seeing the data."
        ]
    else:
        rows, columns = artifacts["bvr"], _PAIR
        notes = [_untested(run)]
    if len(rows) < pairs:
        notes.append(f"These are the first {len(rows)} of {pairs:,}.")
    return Table.of_records(
        "Bivariate residuals",
        columns,
        [dict(zip(columns, row, strict=True)) for row in rows],
        name="bivariate_residuals",
        notes=notes,
        method="Local independence was checked by the bivariate residuals of all pairs of items.",
    )

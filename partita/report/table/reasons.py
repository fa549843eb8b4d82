"""The sentences that say how a table was counted, and what a model of it shows."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import TYPE_CHECKING

from partita.core.experiment.run import Conclusion, Run
from partita.core.messages import option
from partita.core.wording import counted, listed
from partita.report.formats import number, p_is

if TYPE_CHECKING:
    from partita.core.experiment.runner import Part

_LEVEL = 0.05
_MOST_SMALL_EXPECTED = 0.2


def reasons(part: "Part", found: Conclusion) -> Iterator[str]:
    """What was counted, and what was left out."""
    from partita.core.contingency.crosstabs import crosstab

    best = next((run for run in part.runs().values() if run.id == found.recommended), None)
    if best is None:
        return
    table, layout, ways = part.table, str(best.params["layout"]), best.spec["fields"]["ways"]
    crossed = crosstab(table, layout, ways)
    if layout == "counts":
        yield f"Read as a two-way table of counts; {option('layout', 'rows')} counts the rows."
        if crossed.text_column:
            yield f"Left out {crossed.text_column}, which holds words, not counts."
        return
    if crossed.incomplete:
        yield f"Left out {counted(crossed.incomplete, 'respondent')} with a missing answer."
    if table.weighting == "survey":
        yield (
            f"Weighted counts are scaled to the effective sample size, {crossed.counts.sum():,.0f} "
            "(Kish). Strata and clusters of the design are not allowed for."
        )
    if others := [name for name in table.names if name not in ways]:
        why = "in no model" if "model" in part.plan.settings() else "constant"
        yield f"Summed over {listed(others)} ({why})."


def findings(run: Run) -> list[str]:
    """Whether the model fits, what it means, and what to beware of."""
    metrics = {name: value for name, value in run.metrics.items() if value is not None}
    two_way = "cramers_v" in metrics
    lines = _association(run, metrics) if two_way else [_fit(metrics), *_independences(run)]
    if metrics["zero_cells"]:
        lines.append(
            f"Zeros in the table force {counted(int(metrics['zero_cells']), 'fitted count')} to 0; "
            "the degrees of freedom allow for that."
        )
    if _is_sparse(metrics) and metrics["df"]:
        advice = "Fisher's test is not" if "fisher_p_value" in metrics else "join rare categories"
        lines.append(
            f"{metrics['small_expected']:.0%} of the expected counts are below 5, so the p-values "
            f"of χ² and G² are rough; {advice}."
        )
    return lines


def _is_sparse(metrics: Mapping[str, float]) -> bool:
    """Whether the expected counts break Cochran's rule."""
    return metrics["small_expected"] > _MOST_SMALL_EXPECTED or metrics["least_expected"] < 1


def _association(run: Run, metrics: Mapping[str, float]) -> list[str]:
    first, second = run.outcome.artifacts["ways"]
    pair = "rows and columns" if run.params["layout"] == "counts" else f"{first} and {second}"
    exact = "fisher_p_value" in metrics
    p = metrics["fisher_p_value" if exact else "p_value"]
    verdict = "evidence" if p < _LEVEL else "no evidence"
    test = "Fisher's test" if exact else "χ² test"
    lines = [
        f"There is {verdict} that {pair} are associated ({test}, {p_is(p)}).",
        f"Cramér's V is {number(metrics['cramers_v'])}, on a scale from 0 to 1.",
    ]
    if "odds_ratio" in metrics:
        odds, low, high = (f"{metrics[f'odds_ratio{end}']:.3g}" for end in ("", "_low", "_high"))
        lines.append(f"The odds ratio is {odds} (95% interval {low} to {high}).")
    if "fisher_draws" in metrics:
        lines.append(f"Fisher's p is estimated from {metrics['fisher_draws']:,} random tables.")
    return lines


def _fit(metrics: Mapping[str, float]) -> str:
    if not metrics["df"]:
        return "The model reproduces the table exactly, and leaves nothing to test."
    verdict = "depart from" if metrics["g2_p_value"] < _LEVEL else "are consistent with"
    return (
        f"The counts {verdict} this model (G² = {number(metrics['g2'])}, df = {metrics['df']}, "
        f"{p_is(metrics['g2_p_value'])}). It puts {metrics['dissimilarity']:.1%} of them in the "
        "wrong cell."
    )


def _independences(run: Run) -> list[str]:
    ways, terms = run.spec["fields"]["ways"], run.spec["fields"]["terms"]
    linked = {pair for term in terms for pair in combinations(term, 2)}
    if not linked:
        return ["In this model all variables are independent."]
    apart = [pair for pair in combinations(range(len(ways)), 2) if pair not in linked]
    if len(apart) == 1:
        pair = listed(ways[axis] for axis in apart[0])
        rest = listed(name for axis, name in enumerate(ways) if axis not in apart[0])
        return [f"In this model {pair} are independent given {rest}."]
    pairs = listed((f"({ways[a]}, {ways[b]})" for a, b in apart), 6)
    return [f"In this model these pairs are independent given the rest: {pairs}."] if apart else []

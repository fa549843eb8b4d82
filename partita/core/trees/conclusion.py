"""Which tree is put forward, and what is said for it."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.spec import Spec
from partita.core.numerics.agreement import adjusted_rand_of_labels
from partita.core.trees.agglomeration.hierarchy import Hierarchy
from partita.core.trees.fitted import method_names
from partita.core.wording import counted, number

S = TypeVar("S")

LEVEL = 0.05
_SPREAD_LEVEL = 0.025
_SMALL_SHARE = 0.01
_CLEAN_SD = 0.005
CLUSTERS, LINKS_ONLY, NONE, UNTESTED = "clusters", "links only", "none", "untested"
"""The values of the conclusion's detail `evidence`."""


def best_of(runs: Mapping[S, Run]) -> S:
    """The highest `stat` at the cut; of equals, the first."""
    return max(runs, key=lambda spec: stat_of(runs[spec]))


def stat_of(run: Run) -> float:
    value = run.own.metrics.get("stat")
    return float("-inf") if value is None else round(value, 9)


def conclude(runs: Mapping[Spec, Run], reason_for_measure: str, *, is_matrix: bool) -> Conclusion:
    done = {spec: run for spec, run in runs.items() if run.status == "done"}
    if not done:
        return Conclusion(reasons=("No tree could be built.",))
    best, every = done[best_of(done)], [*done.values()]
    evidence, verdict = _evidence(best, len(done), is_matrix)
    reasons = [
        _measure(best, reason_for_measure),
        _choice(best, every),
        _tie(best),
        _outliers(best),
        verdict,
    ]
    if evidence in (CLUSTERS, LINKS_ONLY):
        reasons += [_finer(best), _totals(best)]
    partition = best.own.artifacts["partition"]
    agreement = [
        {"run": run.id, "ari": adjusted_rand_of_labels(partition, run.own.artifacts["partition"])}
        for run in every
    ]
    return Conclusion(
        recommended=best.id,
        reasons=tuple(filter(None, reasons)),
        details={"evidence": evidence, "agreement": agreement},
    )


def _measure(best: Run, reason: str) -> str:
    if "distance" in best.params:
        chosen = f"Distance: {best.params['distance']}."
    elif best.params["coefficient"] == "matrix":
        signs = "ignored" if best.params.get("absolute") else "kept"
        chosen = f"The similarities are the matrix's own, with their signs {signs}."
    else:
        absolute = ", absolute" * bool(best.params.get("absolute"))
        chosen = f"Coefficient: {best.params['coefficient']}{absolute}."
    return f"{chosen} {reason}".strip()


def _choice(best: Run, runs: list[Run]) -> str:
    k, stat = int(best.metrics["k"] or 1), best.metrics.get("stat")
    if stat is None:
        return (
            "" if "k" in best.params else "No pair is more alike than another, so there is no cut."
        )
    figures = f"stat {number(stat)}, SD {number(best.metrics.get('sd'), 3)}"
    if "k" in best.params:
        cut = f"cut into {counted(k, 'cluster')} as asked ({figures})"
    else:
        cut = f"cut at its best level, {counted(k, 'cluster')} ({figures})"
    if len(runs) == 1:
        return f"The tree is {cut}."
    name = method_names(runs)[runs.index(best)]
    if (equals := sum(stat_of(run) == stat_of(best) for run in runs)) == len(runs):
        return f"All {len(runs):,} trees reach the same stat; {name} is {cut}."
    if equals > 1:
        return f"Of {len(runs):,} trees, {equals:,} share the highest stat; {name} is {cut}."
    return f"Of {len(runs):,} trees, {name} has the highest stat. It is {cut}."


def _tie(best: Run) -> str:
    tree, k = Hierarchy(best.own.artifacts["linkage"]), int(best.metrics["k"] or 1)
    if k == tree.leaves or tree.is_level[k - 1]:
        return ""
    fewer = int(tree.is_level[:k].nonzero()[0][-1]) + 1
    return (
        f"The cut falls among merges of equal height, so other ways to make {k} clusters are as "
        f"good. The tied merges end at k = {fewer}."
    )


def _outliers(best: Run) -> str:
    sizes = np.bincount(best.own.artifacts["partition"])
    small = sizes[sizes < _SMALL_SHARE * sizes.sum()]
    if "distance" not in best.params or 2 * len(small) <= len(sizes):
        return ""
    return (
        f"{len(small):,} of the clusters hold under {_SMALL_SHARE:.0%} of the rows each. For a few "
        "large groups, use --criterion ward with --k, or `partita classes`."
    )


def _finer(best: Run) -> str:
    """Even a perfect level's `stat` is only √(3rs/(m + 1)), which merging its clusters raises."""
    levels, k = best.own.levels, int(best.metrics["k"] or 1)
    if "k" in best.params or not {"mantel", "sd"} <= levels.keys():
        return ""
    at, sd = int(np.nan_to_num(levels["mantel"], nan=-np.inf).argmax()), levels["sd"]
    if at < k or not sd[at] <= min(sd[k - 1], _CLEAN_SD):
        return ""
    return (
        "This cut may join distinct clusters, since stat favours few and large ones. The level "
        f"with {at + 1:,} clusters distorts next to nothing (SD {number(sd[at], 3)}) and has the "
        f"highest mantel index, which weighs the links' sizes too. See it with --k {at + 1}."
    )


def _totals(best: Run) -> str:
    residual, stat = best.metrics.get("residual_stat"), stat_of(best)
    if residual is None or residual >= stat / 2:
        return ""
    return (
        f"The table's totals shape this cut: with them taken out, its stat falls from "
        f"{number(stat)} to {number(residual)}. Prefer a tree or a --k with a higher residual "
        "stat, or leave out the rarest rows and columns."
    )


def _evidence(best: Run, trees: int, is_matrix: bool) -> tuple[str, str]:
    p, p_spread = best.metrics.get("p_value"), best.metrics.get("p_spread")
    if p is None or p_spread is None:
        if is_matrix or best.metrics.get("stat") is None:
            return UNTESTED, ""
        return UNTESTED, "Noise gives clusters too. To test these, add --permutations 99."
    artifacts = best.outcome.artifacts
    null = "with the same margins" if artifacts["null"] == "margins" else "with permuted columns"
    choice = "levels and trees" if trees > 1 else "levels"
    test = (
        f"p = {number(p, 3)} from {counted(len(artifacts['null_stat']), 'table')} {null}, allowing "
        f"for the choice among {choice}"
    )
    if p <= LEVEL:
        caveat = (
            " Correlated columns alone can do that, with no gaps between groups; the silhouette "
            "(asw) shows how far apart these are."
        ) * ("distance" in best.params)
        return CLUSTERS, f"The cut is better than chance gives: {test}.{caveat}"
    if p_spread <= _SPREAD_LEVEL:
        return LINKS_ONLY, (
            f"The links differ in strength far more than by chance (p = {number(p_spread, 3)}), "
            f"but stat, which sees only their order, does not set this cut apart ({test}). That "
            "is usual with few variables; --bootstrap 1000 shows which "
            "clusters hold."
        )
    # Links that beat every null table might have passed their test, had there been more tables.
    least = 1 / (len(artifacts["null_stat"]) + 1)
    if least > LEVEL or p_spread <= least:
        return UNTESTED, f"Too few permutations to decide: {test}. Add --permutations 99."
    return NONE, f"There is no evidence of clusters: {test}."

"""What a study over many data sets found, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from partita.core.wording import counted, listed
from partita.report.simulation.points import RECOMMENDED, Summary
from partita.report.values import params_text

_MOST_SERIES = 6


def headline(summary: Summary) -> str:
    sizes = summary.details.get("sample_sizes", ())
    if len(sizes) == 1 and "run" in (design := sizes[0]["design"]):
        return f"To find the classes of run {design['run']} four times in five, {_needed(sizes[0])}"
    if (best := _best_method(summary)) is not None:
        return best
    if summary.is_k_given:
        ari = fmean(each["truth_ari"] for each in _judged(summary))
        return f"With k given, the mean ARI with the truth was {ari:.2f}"
    if not (shares := _pooled(summary)):
        chosen = sorted({each["mean_k"][RECOMMENDED] or 0 for each in summary.conditions} - {0})
        numbers = listed(f"{k:.0f}" for k in chosen) or "none"
        return f"Across {len(summary.conditions)} data sets the recommended k is {numbers}"
    total = counted(sum(each["replications"] for each in _judged(summary)), "data set")
    return f"The recommended k was right in {shares[RECOMMENDED]:.0%} of {total}"


def reasons(summary: Summary) -> Iterator[str]:
    if summary.is_simulated:
        yield _size(summary)
    shares = _pooled(summary)
    if (indices := {n: s for n, s in shares.items() if n != RECOMMENDED}) and not summary.by_method:
        most = max(indices.values())
        best = [name for name, share in indices.items() if share == most]
        yield f"Of the single indices, {listed(best)} chose the right k most often, in {most:.0%}."
    if "n" in summary.axes and not summary.by_method:
        for each in summary.details["sample_sizes"][:_MOST_SERIES]:
            yield _sample_size(summary, each)
    yield from _without_clusters(summary)
    if failed := sum(each.get("failed", 0) for each in summary.conditions):
        yield f"The figures leave out {counted(failed, 'data set')} on which the analysis failed."
    if partly := sum(each.get("with_failed_fits", 0) for each in summary.conditions):
        yield f"On {counted(partly, 'data set')} some runs failed, and the others were scored."


def methods(summary: Summary) -> Iterator[str]:
    if summary.is_simulated:
        yield _size(summary)
    if any(each["right_k"] for each in summary.conditions):
        yield (
            "Each analysis was scored by whether it chose the true number of clusters, and by the "
            "adjusted Rand index with the true clusters (Hubert & Arabie, 1985)."
        )
    if any("bias" in each for each in summary.conditions):
        yield (
            "Bias and the coverage of 95% intervals were taken from the fit with the true number "
            "of classes, which were matched to the true classes by their members."
        )
    if summary.is_simulated:
        yield "Each figure has its Monte Carlo standard error (Morris et al., 2019)."


def _size(summary: Summary) -> str:
    first = summary.conditions[0]
    fixed = params_text(first["design"], (n for n in first["design"] if n not in summary.axes))
    conditions = f"each of {len(summary.conditions):,} conditions, over {listed(summary.axes)}"
    return (
        f"{counted(first['replications'] + first['failed'], 'data set')} simulated"
        f"{f' in {conditions}' if summary.axes else ''}{f', with {fixed}' if fixed else ''}."
    )


def _judged(summary: Summary) -> list[dict[str, Any]]:
    return [each for each in summary.conditions if each["right_k"]]


def _pooled(summary: Summary) -> dict[str, float]:
    judged = _judged(summary)
    weights = [each["replications"] for each in judged]
    return {
        name: fmean([each["right_k"].get(name, 0) for each in judged], weights)
        for name in (summary.choosers if judged else ())
    }


def _best_method(summary: Summary) -> str | None:
    recovery = defaultdict(list)
    for each in summary.by_method:
        params = each.figures["params"]
        recovery[params_text(params, params)].append(each.figures["truth_ari"])
    if not recovery:
        return None
    means = {method: round(fmean(values), 9) for method, values in recovery.items()}
    first, *ties = (method for method, mean in means.items() if mean == max(means.values()))
    others = f", as with {counted(len(ties), 'other method')}" if ties else ""
    return f"Recovery was highest with {first}{others}: a mean ARI of {means[first]:.2f}"


def _needed(size: Mapping[str, Any]) -> str:
    if size["n"] is None:
        return f"it takes more than {size['too_few']:,} respondents"
    if size["too_few"] is None:
        return f"{size['n']:,} respondents are enough"
    return f"{size['n']:,} respondents are enough, and {size['too_few']:,} are not"


def _sample_size(summary: Summary, size: Mapping[str, Any]) -> str:
    others = params_text(size["design"], (name for name in summary.axes if name != "n"))
    by_n = {
        each["design"]["n"]: each
        for each in _judged(summary)
        if each["design"] == {**size["design"], "n": each["design"].get("n")}
    }
    shares = [
        f"{by_n[n]['right_k'][RECOMMENDED]:.0%} at n = {n:,}"
        for n in (size["too_few"], size["n"])
        if n is not None
    ]
    said = f"With {others} the" if others else "The"
    if size["n"] is None:
        return f"{said} recommended k is not yet right four times in five: {shares[0]}."
    said += f" recommended k is right four times in five from n = {size['n']:,}: {listed(shares)}."
    near = (by_n[n] for n in (size["too_few"], size["n"]) if n is not None)
    if any(abs(c["right_k"][RECOMMENDED] - 0.8) < 0.8 / c["replications"] ** 0.5 for c in near):
        # Twice the error of a share of 0.8.
        said += " More replications could change that."
    return said


def _without_clusters(summary: Summary) -> Iterator[str]:
    verdicts: Counter[str] = Counter()
    for each in summary.conditions:
        if each["true_k"] == 1:
            for name, share in each.get("evidence", {}).items():
                verdicts[name] += round(share * each["replications"])
    if verdicts:
        shares = (f"{name} in {times / verdicts.total():.0%}" for name, times in verdicts.items())
        yield f"Where the truth is one cluster, the evidence was {listed(shares)}."

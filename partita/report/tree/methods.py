"""The methods of a tree."""

from collections.abc import Iterator

import numpy as np

from partita.core.experiment.run import Run
from partita.core.trees.conclusion import better_of, chooser_of, merit_of
from partita.core.trees.fitted import FittedTree, method_names
from partita.core.trees.scales.verdict import MOST_ALIKE
from partita.core.wording import counted, listed
from partita.report.phrases import plugins_used, span, with_settings
from partita.report.subject import Subject

_MEASURES = {
    "affinity": "the affinity coefficient (Matusita, 1955)",
    "loadings": "the absolute cosine of their loadings on the principal axes of their correlations",
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's rank correlation",
    "polychoric": "the polychoric correlation (Olsson, 1979)",
    "mixed": "the squared correlation, correlation ratio or canonical correlation that suits each "
    "pair (Chavent et al., 2012)",
    "matrix": "the given similarities",
}
_DISTANCES = {
    "gower": "Gower's distance (Gower, 1971)",
    "euclidean": "the Euclidean distance",
    "seuclidean": "the Euclidean distance on standardised variables",
}
_FAMILIES = {
    "of the validity linkage family of Lerman and Bacelar-Nicolau (see Lerman, 1991)": (
        "vl",
        "sl",
        "avb",
        "avl",
    ),
    "of likelihood linkage analysis (Lerman, 1991)": ("fisher", "normal", "uniform", "maximum"),
    "of the classical family (Lance & Williams, 1967)": (
        *("single", "complete", "average", "weighted", "centroid", "median", "flexible"),
        "lance-williams",
    ),
    "(Ward, 1963)": ("ward",),
    "(Chavent et al., 2012)": ("homogeneity",),
}
_CHOOSERS = {"stat": "L", "modularity": "modularity (Newman & Girvan, 2004)"}
_SCALES = {
    "raw": "on the raw values",
    "local": "on each pair's probability under independence (the local scale)",
    "global": "on probabilities from coefficients standardised over all pairs (the global scale)",
}


def sentences(part: Subject) -> Iterator[str]:
    runs, answer = part.done, part.tree()
    yield f"We clustered the {answer.noun}s hierarchically, comparing them by {_measures(part)}."
    is_whole = part.experiment.settings.get("matrix") or part.dataset.reading.get("impute")
    if not (is_whole or part.is_of_counts):
        yield "Any missing values were left out pair by pair."
    for scale in dict.fromkeys(str(run.params["scale"]) for run in runs):
        used = plugins_used([run for run in runs if run.params["scale"] == scale], "criterion")
        families: dict[str, list[str]] = {}
        for name, settings in used.items():
            family = next((words for words, names in _FAMILIES.items() if name in names), "")
            families.setdefault(family, []).append(with_settings(name, settings))
        criteria = ", and ".join(
            f"{listed(names)} {family}".strip() for family, names in families.items()
        )
        yield f"The criteri{'a' if len(used) > 1 else 'on'} {criteria} worked {_SCALES[scale]}."
    if cuts := [run.params["k"] for run in runs if "k" in run.params]:
        yield f"The cut was set beforehand, at {span(cuts)} clusters."
    elif "choose_by" in part.run.params:
        yield f"Each tree was cut at the level with the {_chooser(part.run)}."
    else:
        yield (
            "Each tree was cut at the level with the highest ordinal index L (Lerman, 1981), "
            "whose local maxima mark the significant levels."
        )
    yield from _of_scales(answer)
    yield _reported(part)
    if (null := answer.artifact("null_stat")) is not None:
        kept = (
            "the same margins" if answer.artifact("null") == "margins" else "each column permuted"
        )
        yield (
            "The p-value of the cut came from repeating the analysis on "
            f"{counted(len(null), 'random table')} with {kept} (Phipson & Smyth, 2010)."
        )
        if "residual_stat" in part.run.metrics:
            yield "That test judged each cut by L on the cosines of Pearson residuals."
    if samples := answer.artifact("bootstrap"):
        yield (
            f"Clusters were given bootstrap probabilities and approximately unbiased support "
            f"(Shimodaira, 2002) from {samples:,} resamples at each of ten sizes, and levels their "
            "mean adjusted Rand index (Hubert & Arabie, 1985)."
        )
    if (alpha := answer.artifact("reliability")) is not None and np.isfinite(alpha).any():
        yield "The reliability of a cluster is coefficient alpha (Cronbach, 1951)."


def _chooser(run: Run) -> str:
    name = chooser_of(run)
    return f"{'lowest' if better_of(run) == 'lower' else 'highest'} {_CHOOSERS.get(name, name)}"


def _of_scales(answer: FittedTree) -> Iterator[str]:
    if chooser_of(answer.run) == "quality":
        yield (
            "Quality is partita's own index: the product of the root mean square loading, the "
            "modularity (Newman & Girvan, 2004) of the absolute partial correlations, and the "
            "expected share of variables that load significantly more on their own cluster than "
            "on any other."
        )
    if answer.artifact("searched") is not None:
        yield "The number of axes was the k whose average-linkage tree had the best quality at k."
    if "p_one_factor" in answer.run.metrics:
        yield (
            "Independence and one normal factor were each tested by the largest eigenvalue of the "
            "residual correlations (Johnstone, 2001). The variables counted as one scale if one "
            f"factor was not rejected, or if the clusters' factors correlated {MOST_ALIKE} or more."
        )
    if "truth_ari" in answer.run.metrics:
        yield "Agreement with the key is the adjusted Rand index (Hubert & Arabie, 1985)."


def _reported(part: Subject) -> str:
    runs, clusters = part.done, counted(part.tree().k, "cluster")
    if len(runs) == 1:
        return "" if "k" in part.run.params else f"That gave {clusters}."
    name = method_names(runs)[[run.id for run in runs].index(part.run.id)]
    highest = max(map(merit_of, runs))
    best = [run.id for run in runs if merit_of(run) == highest]
    if part.run.id not in best:
        why = ""
    elif len(best) == 1:
        why = f"; it had the {_chooser(part.run)} at its cut"
    else:
        why = f"; it was one of {len(best):,} with the {_chooser(part.run)} at their cut"
    return f"Of the {len(runs):,} trees, we report that of {name}, with {clusters}{why}."


def _measures(part: Subject) -> str:
    if part.tree().is_of_observations:
        names = dict.fromkeys(run.params["distance"] for run in part.done)
        return listed(_DISTANCES.get(str(name), f"the {name} distance") for name in names)
    return listed(
        with_settings(_MEASURES.get(name, f"the coefficient {name}"), settings)
        for name, settings in plugins_used(part.done, "coefficient").items()
    ).replace("[absolute = true]", "in absolute value")

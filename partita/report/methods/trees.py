"""The methods of a tree."""

from collections.abc import Iterator

import numpy as np

from partita.core.trees.answer import method_names
from partita.core.wording import counted, listed
from partita.report.methods.phrases import plugins_used, span, with_settings
from partita.report.subject import Subject

_MEASURES = {
    "affinity": "the affinity coefficient (Matusita, 1955)",
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's rank correlation",
    "polychoric": "the polychoric correlation (Olsson, 1979)",
    "mixed": "the squared correlation, correlation ratio or canonical correlation that suits each "
    "pair (Chavent et al., 2012)",
    "matrix": "the given similarities",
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
_SCALES = {
    "raw": "on the raw values",
    "local": "on each pair's probability under independence (the local scale)",
    "global": "on probabilities from coefficients standardised over all pairs (the global scale)",
}


def sentences(part: Subject) -> Iterator[str]:
    runs, answer = part.done, part.tree()
    yield f"We clustered the {answer.noun}s hierarchically, comparing them by {_measures(part)}."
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
    else:
        yield (
            "Each tree was cut at the level with the highest ordinal index L (Lerman, 1981), "
            "whose local maxima mark the significant levels."
        )
    if len(runs) > 1:
        is_best = part.run.id == part.experiment.conclusion.recommended
        name = dict(zip((run.id for run in runs), method_names(runs), strict=True))[part.run.id]
        yield (
            f"Of the {len(runs):,} trees, we report "
            f"{name}{', which had the highest L at its cut' * is_best}."
        )
    if (null := answer.artifact("null_stat")) is not None:
        kept = (
            "the same margins" if answer.artifact("null") == "margins" else "each column permuted"
        )
        yield (
            "The p-value of L came from repeating the analysis on "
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


def _measures(part: Subject) -> str:
    if part.tree().is_of_observations:
        names = dict.fromkeys(run.params["distance"] for run in part.done)
        return listed(
            f"the {name} distance{' (Gower, 1971)' * (name == 'gower')}" for name in names
        )
    return listed(
        with_settings(_MEASURES.get(name, f"the coefficient {name}"), settings)
        for name, settings in plugins_used(part.done, "coefficient").items()
    ).replace("[absolute = true]", "in absolute value")

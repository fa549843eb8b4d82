"""The methods of a latent class analysis."""

from collections.abc import Iterator

from partita.core.classes.estimation.spec import FLAGS
from partita.core.classes.selection.choice import (
    LEAST_ARI,
    LEAST_CLASS_JACCARD,
    LEAST_ENTROPY,
    holds,
    k_of,
)
from partita.core.experiment.run import Run
from partita.core.wording import counted, listed
from partita.report.phrases import follow_up, plugins_used, span, with_settings
from partita.report.subject import Subject

_MODELS = {
    "categorical": "latent class models for categorical items (Goodman, 1974)",
    "gaussian": "Gaussian mixtures (McLachlan & Peel, 2000)",
    "poisson": "Poisson mixtures (McLachlan & Peel, 2000)",
    "mixed": "mixtures with a distribution for each variable's type (McLachlan & Peel, 2000)",
}
_INDICES = {
    "bic": "BIC (Schwarz, 1978)",
    "bic_design": "the design BIC, which is BIC at the effective sample size (Kish, 1965)",
    "icl_exact": "the exact integrated complete-data likelihood (Marbac & Sedki, 2017)",
    "entropy": "relative entropy",
    "asw": "the mean silhouette width (Rousseeuw, 1987)",
}


def sentences(part: Subject) -> Iterator[str]:
    runs, chosen = part.done, part.experiment.recommended
    models = listed(
        with_settings(_MODELS.get(name, f"mixtures of the model {name}"), settings)
        for name, settings in plugins_used(runs, "model").items()
    )
    ks = sorted({k_of(run) for run in runs})
    classes = "class" if ks == [1] else "classes"
    likelihood = "pseudo-likelihood" if part.dataset.weighting == "survey" else "likelihood"
    yield (
        f"We fitted {models} with {span(ks)} {classes} by maximum {likelihood}, using the EM "
        "algorithm (Dempster et al., 1977) with SQUAREM acceleration (Varadhan & Roland, 2008)."
    )
    if not part.dataset.reading.get("impute"):
        yield (
            "Any missing answers were left out of their respondent's likelihood, which takes them "
            "to be missing at random."
        )
    yield from _search(part)
    indices = listed(
        words
        for name, words in _INDICES.items()
        if any(run.metrics.get(name) is not None for run in runs)
    )
    yield f"Fits were judged by {indices}."
    if resampled := follow_up(runs, "classes.stability"):
        tested = sorted({k_of(run) for run in runs if follow_up([run], "classes.stability")})
        yield (
            f"For {span(tested)} classes, the model was fitted again to "
            f"{counted(resampled[0].spec['fields']['bootstrap'], 'bootstrap resample')}, and the "
            "partitions were compared by the adjusted Rand index (ARI; Hubert & Arabie, 1985) and "
            "the Jaccard index (Hennig, 2007)."
        )
    if len(ks) > 1:
        stable = (
            f", a mean ARI of at least {LEAST_ARI} and a Jaccard index of at least "
            f"{LEAST_CLASS_JACCARD} for every class"
        )
        yield (
            f"Weighing fit {'with separation and stability' if resampled else 'with separation'} "
            f"(Lezhnina & Kismihók, 2022), we went from the best fit by {_bic(runs[0])} towards "
            "fewer classes, "
            f"looking for an entropy of at least {LEAST_ENTROPY}{stable if resampled else ''}; "
            "these thresholds are partita's own."
        )
        if chosen is not None:
            yield _outcome(chosen)
    if flags := [flag for flag in FLAGS if any(run.metrics.get(flag) for run in runs)]:
        yield f"Fits that were {listed(flags)} were set aside."
    if part.chosen and (chosen is None or part.chosen.id != chosen.id):
        yield f"The model with {counted(k_of(part.chosen), 'class', 'classes')} is reported."


def _outcome(chosen: Run) -> str:
    classes = counted(k_of(chosen), "class", "classes")
    if holds(chosen):
        return f"The recommended model has {classes}."
    return f"No model met them; the best fit by {_bic(chosen)} has {classes}."


def _bic(run: Run) -> str:
    return "the design BIC" if "bic_design" in run.metrics else "BIC"


def _search(part: Subject) -> Iterator[str]:
    fields = part.done[0].spec["fields"]
    ending = f", each until a step gained less than {fields['tol']:g}" if fields["tol"] else ""
    if fields["starts"]:
        yield f"Each fit used {counted(fields['starts'], 'random start')}{ending}."
    elif starts := [int(run.metrics["n_starts"] or 0) for run in part.done if k_of(run) > 1]:
        extent = " to ".join(f"{each:,}" for each in sorted({min(starts), max(starts)}))
        yield (
            f"Each fit of two or more classes used {extent} random starts{ending}, followed by "
            "attempts to improve the best solution by starting single classes anew."
        )
    if part.shown and k_of(part.run) > 1:
        metrics = part.run.metrics
        yield (
            f"With {k_of(part.run)} classes, {metrics['best_replicated']} of "
            f"{metrics['n_starts']:,} starts reached the best log-likelihood."
        )

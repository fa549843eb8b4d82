"""The methods of a contingency table."""

from collections.abc import Iterator

from partita.core.wording import counted
from partita.report.subject import Subject


def sentences(part: Subject) -> Iterator[str]:
    run, settings = part.run, part.experiment.settings
    metrics, shape = run.metrics, " × ".join(map(str, run.own.artifacts["shape"]))
    table = f"the {shape} table of {metrics['counted']:,.0f} counts"
    if len(part.done) == 1 and "cramers_v" in metrics:
        yield (
            f"We tested independence in {table} by Pearson's χ² and the likelihood ratio G², "
            "without continuity correction, and measured association by Cramér's V (Agresti, 2013)."
        )
    else:
        yield (
            f"We fitted {counted(len(part.done), 'hierarchical log-linear model')} to {table} by "
            "maximum likelihood, and tested fit by the likelihood ratio G² (Agresti, 2013)."
        )
    if len(part.done) > 1:
        is_searched = settings.get("search") or not settings.get("model")
        how = "searched for and ranked" if is_searched else "ranked"
        yield (
            f"Models were {how} by BIC (Schwarz, 1978), and "
            f"nested ones were compared by their difference in G². We report {run.params['model']}."
        )
    if metrics.get("fisher_draws"):
        yield (
            f"The p-value of Fisher's exact test was estimated from {metrics['fisher_draws']:,} "
            "random tables."
        )
    elif metrics.get("fisher_p_value") is not None:
        yield "Fisher's exact test was two-sided."
    yield "Single cells were judged by their adjusted residuals (Haberman, 1973)."

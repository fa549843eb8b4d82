"""Built-in criteria."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_criteria() -> list[type[Plugin]]:
    from partita.plugins.criteria import classical, combined, homogeneity, validity

    return [
        validity.ValidityLink,
        validity.SingleLink,
        validity.Bacelar,
        validity.Lerman,
        validity.LanceWilliams,
        classical.Single,
        classical.Complete,
        classical.Average,
        classical.Weighted,
        classical.Centroid,
        classical.Median,
        classical.Ward,
        classical.Flexible,
        combined.Fisher,
        combined.Normal,
        combined.Uniform,
        combined.Maximum,
        homogeneity.Homogeneity,
    ]

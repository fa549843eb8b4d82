"""Built-in coefficients."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_coefficients() -> list[type[Plugin]]:
    from partita.plugins.coefficients import (
        affinity,
        binary,
        categorical,
        correlation,
        given,
        loadings,
        mixed,
        polychoric,
    )

    return [
        affinity.Affinity,
        affinity.SignedAffinity,
        correlation.Pearson,
        correlation.Spearman,
        loadings.Loadings,
        binary.Jaccard,
        binary.Dice,
        binary.Ochiai,
        binary.SimpleMatching,
        binary.Phi,
        binary.Yule,
        categorical.Nominal,
        categorical.Ordinal,
        polychoric.Polychoric,
        mixed.Mixed,
        given.GivenMatrix,
    ]

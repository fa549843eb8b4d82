"""Built-in indices of latent classes."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_indices() -> list[type[Plugin]]:
    from partita.plugins.indices.classes import goodness, information, separation, stability
    from partita.plugins.indices.classes.silhouette import Silhouette

    return [
        information.Aic,
        information.Bic,
        information.Caic,
        information.Sabic,
        separation.Icl,
        separation.ExactIcl,
        separation.Entropy,
        Silhouette,
        goodness.G2,
        goodness.Chi2,
        goodness.DegreesOfFreedom,
        separation.DiscriminativePower,
        stability.StabilityAri,
        stability.StabilityJaccard,
    ]

"""Built-in indices of latent classes."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_indices() -> list[type[Plugin]]:
    from partita.plugins.indices.classes import (
        assignment,
        dunn,
        goodness,
        held_out,
        information,
        residuals,
        scatter,
        separation,
        stability,
        truth,
    )
    from partita.plugins.indices.classes.silhouette import Silhouette

    return [
        information.Aic,
        information.Bic,
        information.DesignBic,
        information.Caic,
        information.Sabic,
        information.Awe,
        separation.Icl,
        separation.ExactIcl,
        separation.Entropy,
        separation.CompleteEntropy,
        Silhouette,
        goodness.G2,
        goodness.Chi2,
        goodness.DegreesOfFreedom,
        separation.DiscriminativePower,
        stability.StabilityAri,
        stability.StabilityJaccard,
        assignment.AveragePosterior,
        assignment.ClassificationError,
        residuals.BivariateResidual,
        scatter.CalinskiHarabasz,
        scatter.DaviesBouldin,
        dunn.Dunn,
        held_out.PredictionStrength,
        held_out.CrossValidatedLoglik,
        truth.TruthAri,
        truth.TruthNmi,
        truth.TruthAccuracy,
    ]

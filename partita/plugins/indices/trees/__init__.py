"""Built-in indices of trees."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_indices() -> list[type[Plugin]]:
    from partita.plugins.indices.trees import levels, scales, whole

    return [
        levels.Tail,
        levels.Stat,
        levels.Dif,
        levels.Significant,
        levels.Distortion,
        levels.Stratum,
        levels.Mantel,
        scales.Quality,
        scales.Modularity,
        scales.Firmness,
        whole.Cophenetic,
    ]

"""Built-in mixtures."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_mixtures() -> list[type[Plugin]]:
    from partita.plugins.mixtures.categorical import Categorical
    from partita.plugins.mixtures.numeric import Gaussian, Mixed, Poisson

    return [Categorical, Gaussian, Poisson, Mixed]

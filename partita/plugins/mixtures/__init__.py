"""Built-in families and structures of latent models."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_mixtures() -> list[type[Plugin]]:
    from partita.plugins.mixtures.categorical import Categorical
    from partita.plugins.mixtures.growth.gaussian import GaussianGrowth
    from partita.plugins.mixtures.growth.linked import LogisticGrowth, PoissonGrowth
    from partita.plugins.mixtures.numeric import Gaussian, Mixed, Poisson
    from partita.plugins.mixtures.ordinal import Ordinal

    return [
        Categorical,
        Gaussian,
        Poisson,
        Mixed,
        Ordinal,
        GaussianGrowth,
        PoissonGrowth,
        LogisticGrowth,
    ]


@hookimpl
def partita_structures() -> list[type[Plugin]]:
    from partita.core.classes.model.shares import Shares
    from partita.core.classes.multilevel.structure import Multilevel
    from partita.core.transitions.chain.markov import Markov
    from partita.plugins.mixtures.structures.groups import Groups, GroupsLogit
    from partita.plugins.mixtures.structures.logit import Logit

    return [Shares, Logit, Groups, GroupsLogit, Markov, Multilevel]

"""Built-in coefficients."""

from partita.core.plugins.base import Plugin
from partita.core.plugins.hooks import hookimpl


@hookimpl
def partita_coefficients() -> list[type[Plugin]]:
    from partita.plugins.coefficients import affinity, correlation

    return [
        affinity.Affinity,
        affinity.SignedAffinity,
        correlation.Pearson,
    ]

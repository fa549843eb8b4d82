"""The plots of latent classes."""

from partita.report.classes.plots import (
    choice,
    covariances,
    estimates,
    groups,
    items,
    mixes,
    profiles,
    rivals,
    separation,
    splits,
)

PLOTS = (
    *choice.PLOTS,
    *covariances.PLOTS,
    *profiles.PLOTS,
    *items.PLOTS,
    *rivals.PLOTS,
    *separation.PLOTS,
    *splits.PLOTS,
    *estimates.PLOTS,
    *groups.PLOTS,
    *mixes.PLOTS,
)

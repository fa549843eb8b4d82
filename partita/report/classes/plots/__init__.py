"""The plots of latent classes."""

from partita.report.classes.plots import choice, estimates, profiles, rivals, separation, splits

PLOTS = (
    *choice.PLOTS,
    *profiles.PLOTS,
    *rivals.PLOTS,
    *separation.PLOTS,
    *splits.PLOTS,
    *estimates.PLOTS,
)

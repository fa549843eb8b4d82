"""The plots of latent classes."""

from partita.report.classes.plots import choice, estimates, profiles, separation, splits

PLOTS = (*choice.PLOTS, *profiles.PLOTS, *separation.PLOTS, *splits.PLOTS, *estimates.PLOTS)

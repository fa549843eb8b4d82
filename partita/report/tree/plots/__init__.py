"""The plots of a tree."""

from partita.report.tree.plots import dendrograms, levels, matrices, tanglegram

PLOTS = (*dendrograms.PLOTS, *levels.PLOTS, *matrices.PLOTS, *tanglegram.PLOTS)

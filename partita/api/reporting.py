"""What every result can show of itself: plots, a page and its display in a notebook.

Matplotlib is imported only when something is drawn.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partita.core.experiment.grid import whole_number

if TYPE_CHECKING:
    from partita.core.data.table import Table
    from partita.core.experiment.run import Experiment, Run
    from partita.report.canvas import Target
    from partita.report.overwriting import PathLike
    from partita.report.subject import Subject


class Shown:
    """For a result with an `experiment`. Rows are named in nothing unless with `row_names`."""

    experiment: Experiment

    def _tables(self) -> Sequence[Table]:
        return (self.data,)  # type: ignore[attr-defined]

    def _chosen(self) -> Run | None:
        """The run that the result stands for, if not the recommended one."""
        return getattr(self, "chosen", None)

    def _subject(self, *, row_names: bool = False) -> Subject:
        from partita.report.subject import Subject

        return Subject(self.experiment, self._tables(), self._chosen(), row_names=row_names)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes for this result. The first is its default."""
        from partita.report.catalogue import plots_of

        return [plot.name for plot in plots_of(self._subject().parts[0])]

    def plot(
        self,
        name: str | None = None,
        ax: Target = None,
        *,
        row_names: bool = False,
        data: int = 1,
        **options: Any,
    ) -> Any:
        """Draw one of `plots` on an Axes or a Figure, or on a new pyplot figure.

        It returns the Axes, or the Figure if the plot has several panels. In a sweep over
        several data sets, `data` says which, from 1.
        """
        from partita.report.catalogue import draw_for_user

        if ax is None and not isinstance(name, str | None):
            name, ax = None, name
        parts = self._subject(row_names=row_names).parts
        return draw_for_user(
            parts[whole_number(data, "data", 1, len(parts)) - 1], name, ax, options
        )

    def save_plots(
        self,
        folder: PathLike,
        format: str | Sequence[str] = "png",
        *,
        row_names: bool = False,
        force: bool = False,
    ) -> list[Path]:
        """Save all `plots` in a folder, as png, svg or pdf."""
        from partita.report.files import save_plots

        return save_plots(self._subject(row_names=row_names), folder, format, force=force)

    def report(self, path: PathLike, *, row_names: bool = False, force: bool = False) -> Path:
        """Write a page (.html) or LaTeX (.tex). `force` replaces a file not written by partita."""
        from partita.report.files import write_report

        write_report(self._subject(row_names=row_names), path, force=force)
        return Path(path)

    def _repr_html_(self) -> str:
        from partita.report.assembly import documents, summary
        from partita.report.catalogue import plots_of
        from partita.report.render.html import MOST_PARTS_DRAWN, notebook_html

        subject = self._subject()
        first = (next((plot.name for plot in plots_of(part)), None) for part in subject.parts)
        return notebook_html(list(map(summary, documents(subject)[:MOST_PARTS_DRAWN], first)))

    def __repr__(self) -> str:
        from partita.report.assembly import documents, summary
        from partita.report.render.terminal import plain_text

        return "\n\n".join(plain_text(summary(each)) for each in documents(self._subject()))


def _method(name: str, doc: str) -> Callable[..., Any]:
    def plot(self: Shown, ax: Target = None, **options: Any) -> Any:
        return self.plot(name, ax, **options)

    plot.__name__ = plot.__qualname__ = f"plot_{name}"
    plot.__doc__ = f"{doc} It draws on `ax`, or on a new figure."
    return plot


class DataPlots(Shown):
    plot_likert = _method("likert", "The answers to rating items, diverging from their middle.")
    plot_missing = _method("missing", "The commonest patterns of missing answers.")


class SweepPlots(Shown):
    plot_sweep = _method("sweep", "A `metric` over the parameters `x` and `y`, with its regions.")
    plot_consensus = _method("consensus", "How often each two variables share a cluster.")
    plot_tanglegram = _method("tanglegram", "The tree facing that of the run `other`.")


class ClassPlots(DataPlots, SweepPlots):
    plot_fit = _method("fit", "Fit, separation and stability over k, with each one's choice.")
    plot_items = _method("items", "The probability of each answer in each class.")
    plot_profiles = _method("profiles", "Each class's mean on each item.")
    plot_silhouettes = _method("silhouettes", "The silhouette widths of each class.")
    plot_components = _method("components", "The classes on two principal components.")
    plot_power = _method("power", "How well each item separates the classes.")
    plot_stability = _method("stability", "The spread of agreement over bootstrap resamples.")
    plot_odds = _method("odds", "The odds ratios of the covariates, with their intervals.")
    plot_outcomes = _method("outcomes", "The outcomes by class, with their intervals.")
    plot_splits = _method("splits", "How the classes split from one k to the next.")


class TreePlots(DataPlots, SweepPlots):
    plot_dendrogram = _method("dendrogram", "The tree with its significant levels and the cut.")
    plot_levels = _method("levels", "The indices L and SD over the levels, with the strata.")
    plot_similarity = _method("similarity", "The similarity matrix in the tree's order.")


class TablePlots(Shown):
    plot_mosaic = _method("mosaic", "The cells by their counts, shaded by their residuals.")

"""What every result can show of itself: plots, a page and its display in a notebook.

Matplotlib is imported only when something is drawn.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partita.core.options.figures import FigureOptions
from partita.core.parsing import whole_number

if TYPE_CHECKING:
    from partita.core.data.table import Table
    from partita.core.experiment.run import Experiment, Run
    from partita.report.canvas import Target
    from partita.report.overwriting import PathLike
    from partita.report.plots import Plot
    from partita.report.subject import Subject


class Reportable:
    """A result with an `experiment`. Its reports and plots name no row without `row_names`."""

    experiment: Experiment

    def _tables(self) -> Sequence[Table]:
        return (vars(self)["data"],)

    def _chosen(self) -> Run | None:
        """The run that the result stands for, if not the recommended one."""
        return getattr(self, "chosen", None)

    def _subject(self, *, row_names: bool = False, **figures: Any) -> Subject:
        from partita.report.subject import Subject

        return Subject(
            self.experiment,
            self._tables(),
            self._chosen(),
            row_names=row_names,
            figures=FigureOptions(**figures),
        )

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
        several data sets, `data` says which, from 1. Besides its own `options`, a plot takes
        `black_and_white`, `item_axis`, `raw_scale`, `no_intervals`, `wording` and `item_names`.
        """
        from partita.report.catalogue import draw_for_user

        if ax is None and not isinstance(name, str | None):
            name, ax = None, name
        figures = {key: options.pop(key) for key in FigureOptions.declared if key in options}
        parts = self._subject(row_names=row_names, **figures).parts
        if name == "conditions":
            parts = parts[-1:]
        return draw_for_user(
            parts[whole_number(data, "data", 1, len(parts)) - 1], name, ax, options
        )

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """`plot_NAME(ax=None, **options)`, for each plot of the result's analysis."""
        if not name.startswith("plot_") or name not in (known := self._plot_methods()):
            return object.__getattribute__(self, name)  # type: ignore[no-any-return]
        method = partial(self.plot, known[name].name)
        method.__doc__ = f"{known[name].title}. {known[name].caption}"
        return method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._plot_methods()]

    def _plot_methods(self) -> dict[str, Plot]:
        from partita.report.catalogue import every_plot

        parts = self._subject().parts
        return {f"plot_{name}": plot for part in parts for name, plot in every_plot(part).items()}

    def save_plots(
        self,
        folder: PathLike,
        format: str | Sequence[str] = "png",
        *,
        row_names: bool = False,
        force: bool = False,
        **figures: Any,
    ) -> list[Path]:
        """Save all `plots` in a folder, as png, svg or pdf. `figures` are as for `plot`."""
        from partita.report.files import save_plots

        return save_plots(
            self._subject(row_names=row_names, **figures), folder, format, force=force
        )

    def report(
        self, path: PathLike, *, row_names: bool = False, force: bool = False, **figures: Any
    ) -> Path:
        """Write a page (.html) or LaTeX (.tex). `force` replaces a file not written by partita."""
        from partita.report.files import write_report

        write_report(self._subject(row_names=row_names, **figures), path, force=force)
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

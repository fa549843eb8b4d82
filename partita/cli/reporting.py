"""What a command does with the options that ask for a page or for plots."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from partita.cli.options import given
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options.figures import FigureOptions, ProfileOptions
from partita.core.options.running import ReportOptions

if TYPE_CHECKING:
    from partita.core.data.table import Table
    from partita.core.experiment.run import Experiment, Run


def reporter(options: dict[str, Any], *inputs: object) -> Callable[..., None]:
    """Take the report's options out of `options`, and refuse a target that cannot be written.

    Call it before the long work, and its result afterwards, with the experiment and its tables.
    """
    asked = ReportOptions(**given({name: options.pop(name) for name in ReportOptions.declared}))
    drawn = given({name: options.pop(name, None) for name in ProfileOptions.declared})
    figures = FigureOptions(black_and_white=asked.black_and_white, **drawn)
    page, folder, formats, force = asked.report, asked.plots, asked.plot_format, asked.force
    if page is None and folder is None:
        for name in figures.given():
            raise InputError(
                f"{option(name)} needs {option('plots', 'DIR')} or {option('report')}."
            )
        return lambda *results, **which: None
    from partita.cli.terminal import note
    from partita.core.wording import counted
    from partita.report import targets

    plugins: Iterable[str] = options.get("plugin", ())
    inputs = (*inputs, *plugins, options.get("store"))
    if page is not None:
        targets.check_report(page, inputs, force=force)
    if folder is not None:
        targets.check_folder(folder, formats)

    def write(experiment: "Experiment", *tables: "Table", chosen: "Run | None" = None) -> None:
        from partita.report.files import save_plots, write_report
        from partita.report.subject import UNNAMED_ROWS, Subject

        subject = Subject(
            experiment, tables, chosen, tuple(plugins), asked.row_names, figures=figures
        )
        if any(part.hides_row_names for part in subject.parts):
            note(UNNAMED_ROWS)
        if folder is not None:
            saved = save_plots(subject, folder, formats, inputs, force=force)
            note(f"Wrote {counted(len(saved), 'picture')} to {folder}.")
        if page is not None:
            write_report(subject, page, inputs, force=force)
            note(f"Wrote {page}.")

    return write

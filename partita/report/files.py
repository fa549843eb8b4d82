"""Pages and plots as files, each written whole or not at all."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from partita.core.errors import InputError
from partita.report.assembly import documents
from partita.report.canvas import MISSING_GLYPH, save, styled
from partita.report.catalogue import figure_of, plots_of
from partita.report.overwriting import PathLike, atomic_write, check_target
from partita.report.render.html import page_html
from partita.report.subject import Subject
from partita.report.targets import check_folder, check_page

log = logging.getLogger("partita")


def write_page(
    subject: Subject, path: PathLike, inputs: Iterable[object] = (), *, force: bool = False
) -> None:
    inputs = _inputs(subject, inputs)
    check_page(path, inputs, force=force)
    name = subject.experiment.name
    page = page_html(
        name, f"Experiment {subject.experiment.id}, made with partita.", documents(subject)
    )
    with atomic_write(path, inputs, force=force) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="")


def save_plots(
    subject: Subject,
    folder: PathLike,
    formats: str | Sequence[str] | None,
    inputs: Iterable[object] = (),
    *,
    force: bool = False,
) -> list[Path]:
    """Files are named after their plots. A sweep over several tables numbers them from 1."""
    endings, inputs = check_folder(folder, formats), _inputs(subject, inputs)
    place, saved = Path(folder).expanduser(), []
    place.mkdir(parents=True, exist_ok=True)
    plots = [
        (part, plot, f"{number}-{plot.name}" if len(subject.parts) > 1 else plot.name)
        for number, part in enumerate(subject.parts, 1)
        for plot in plots_of(part)
    ]
    for _, _, name in plots:
        for ending in endings:
            check_target(place / f"{name}.{ending}", inputs, force=force)
    with styled(alone=True), warnings.catch_warnings(record=True) as caught:
        for part, plot, name in plots:
            try:
                figure = figure_of(part, plot)
            except InputError as reason:
                log.warning(f"The plot {name} is left out. {reason}")
                continue
            for ending in endings:
                warnings.filterwarnings("ignore" if ending == "svg" else "always", MISSING_GLYPH)
                saved.append(place / f"{name}.{ending}")
                with atomic_write(saved[-1], inputs, force=force) as draft:
                    save(figure, draft, ending)
    if any("Glyph" in str(each.message) for each in caught):
        log.warning(
            "Some letters are in no font that matplotlib finds. Plots saved as svg have them."
        )
    return saved


def _inputs(subject: Subject, others: Iterable[object]) -> list[object]:
    return [*others, *(dataset.origin for dataset in subject.experiment.datasets)]

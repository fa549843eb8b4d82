"""The tables of a study over many data sets."""

from collections.abc import Mapping, Sequence
from typing import Any

from partita.core.experiment.metrics import varied
from partita.report.document import Cell, Column, Table
from partita.report.formats import number
from partita.report.simulation.points import Point, Summary
from partita.report.values import param_text

_ERRORS = "Monte Carlo errors are in parentheses."
_ARI = "ARI: the adjusted Rand index with the true clusters."
_ESTIMATES = (
    "bias: the largest of any parameter. coverage: % of all 95% intervals that hold the true "
    "value. Both are of the fit with the true k."
)


def by_condition(summary: Summary, choosers: Sequence[str]) -> Table:
    points = summary.by_condition
    axes = summary.axes or list(points[0].place)[:1]
    rows = [
        [
            *map(each.place.get, axes),
            *(
                _share(each.figures["right_k"], name, each.figures["right_k_se"])
                for name in choosers
            ),
            *_recovery(each.figures, points),
        ]
        for each in points
    ]
    columns = [*map(_axis, axes), *(Column(name, 0) for name in choosers), *_of_recovery(points)]
    title = "How often the right k was chosen (%)" if choosers else "Recovery"
    return Table(title, columns, rows, _notes(points), keys=len(axes))


def by_method(summary: Summary) -> Table:
    points = summary.by_method
    axes = varied(each.place for each in points)
    rows = [
        [
            *map(each.place.get, axes),
            _share(each.figures, "right_k"),
            *_recovery(each.figures, points),
        ]
        for each in points
    ]
    columns = [*map(_axis, axes), Column("right k (%)", 0), *_of_recovery(points)]
    if summary.is_k_given:
        del columns[len(axes)]
        for row in rows:
            del row[len(axes)]
    return Table("Recovery by method", columns, rows, _notes(points), keys=len(axes))


def by_data_set(summary: Summary, choosers: Sequence[str]) -> Table:
    """The k that each index chose, and under it how often that was right."""
    overall = summary.details.get("overall")
    columns = [Column("data"), *(Column(name, 0) for name in choosers)]
    rows: list[list[Any]] = [
        [each["design"]["data"], *map(each["mean_k"].get, choosers)] for each in summary.conditions
    ]
    if overall is None:
        note = "With the key truth for a data set, these are scored."
        return Table("The k chosen for each data set", columns, rows, [note])
    for row, each in zip(rows, summary.conditions, strict=True):
        row += [each["true_k"], each["truth_ari"]]
    shares = (_share(overall["right_k"], name, overall["right_k_se"]) for name in choosers)
    rows.append(["right (%)", *shares, "", _figure(overall, "truth_ari", 2)])
    columns += [Column("true k", 0), Column("ARI", 2)]
    notes = [f"{_ARI} Standard errors over the data sets are in parentheses."]
    return Table("The k chosen for each data set", columns, rows, notes)


def parameters(summary: Summary) -> Table:
    points = summary.by_method or summary.by_condition
    axes = varied(each.place for each in points)
    rows = [
        [
            *map(each.place.get, axes),
            _parameter(row),
            row["true"],
            row["replications"],
            _figure(row, "bias", 3),
            _share(row, "coverage"),
        ]
        for each in points
        for row in each.figures.get("parameters", ())
    ]
    columns = [*map(_axis, axes), Column("parameter"), Column("true", 3), Column("data sets", 0)]
    columns += [Column("bias", 3), Column("coverage (%)", 0)]
    notes = [_ERRORS] if rows else []
    return Table("Bias and coverage", columns, rows, notes, keys=len(axes) + 1, nested=len(axes))


def _parameter(row: Mapping[str, Any]) -> str:
    if "item" not in row:
        return "all" if row["true"] is None else "all with this true value"
    return f"{row['item']} {row['answer']}, class {row['class']}".strip()


def _axis(name: str) -> Column:
    return Column(name, param_text, is_label=True)


def _has_estimates(points: Sequence[Point]) -> bool:
    return any("bias" in each.figures for each in points)


def _of_recovery(points: Sequence[Point]) -> list[Column]:
    estimates = [Column("bias", 3), Column("coverage", 0)] if _has_estimates(points) else []
    return [Column("ARI", 2), *estimates]


def _recovery(figures: Mapping[str, Any], points: Sequence[Point]) -> list[Cell]:
    cells = [_figure(figures, "truth_ari", 2)]
    if _has_estimates(points):
        cells += [_figure(figures, "bias", 3), _share(figures, "coverage")]
    return cells


def _notes(points: Sequence[Point]) -> list[str]:
    return [f"{_ERRORS} {_ARI}", *([_ESTIMATES] if _has_estimates(points) else [])]


def _figure(figures: Mapping[str, Any], name: str, digits: int) -> Cell:
    return _with_error(figures.get(name), figures.get(f"{name}_se"), digits)


def _share(shares: Mapping[str, Any], name: str, errors: Mapping[str, Any] | None = None) -> Cell:
    share, error = (
        shares.get(name),
        shares.get(f"{name}_se") if errors is None else errors.get(name),
    )
    return _with_error(share and 100 * share, error and 100 * error, 0)


def _with_error(value: float | None, error: float | None, digits: int) -> Cell:
    beside = "" if error is None else f" ({number(error, digits)})"
    return Cell(value, lambda shown: number(shown, digits) + beside)

"""The options of `partita table`."""

from partita.core.options import kinds
from partita.core.options.analyses import AnalysisOptions
from partita.core.options.declaration import declare


class TableOptions(AnalysisOptions):
    analysis = "table"

    model: list[str] = declare(
        kinds.Texts(),
        "A log-linear model: 'a*b + b*c', '.^2', independence or saturated.",
        default=[],
        metavar="FORMULA",
        basic=True,
    )
    search: bool = declare(
        kinds.Flag(), "Also search by BIC.", default=False, otherwise="if no model is named"
    )
    layout: str | None = declare(
        kinds.Choice("rows", "counts"),
        "Count the file's rows, or take it as a two-way table.",
        otherwise="by the data",
    )


OPTIONS = TableOptions

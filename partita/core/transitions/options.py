"""The options of `partita transitions`."""

from partita.core.classes.options import ClassOptions
from partita.core.options import kinds
from partita.core.options.declaration import declare
from partita.core.options.panels import PanelOptions

MOST_WAVES_COMPARED = 12
"""With more, what differs by wave has too many parameters to be tried unasked."""


class TransitionOptions(PanelOptions, ClassOptions):
    analysis = "transitions"

    transitions: list[str] = declare(
        kinds.Names("constant", "varying"),
        "constant, or varying from wave to wave.",
        default=[],
        otherwise="both are compared",
        basic=True,
    )
    invariance: list[str] = declare(
        kinds.Names("full", "none"),
        "full: the items mean the same at each wave; none: they need not.",
        default=[],
        otherwise="both are compared",
        basic=True,
    )
    covariates: list[str] = declare(
        kinds.Columns(), "Columns that predict the class at the first wave.", default=[], basic=True
    )
    transition_covariates: list[str] = declare(
        kinds.Columns(), "Columns that predict the moves into a wave.", default=[], basic=True
    )
    visits: bool = declare(
        kinds.Flag(),
        "Take each person's times in turn as their waves, however far apart.",
        default=False,
    )

    covariate_method = None
    by = group_classes = None
    structure = free = direct = group_covariates = []  # noqa: RUF012
    select_variables = False


OPTIONS = TransitionOptions

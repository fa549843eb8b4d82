"""The options of `partita trajectories`."""

from partita.core.classes.options import ClassOptions
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options import kinds
from partita.core.options.declaration import declare
from partita.core.options.panels import PanelOptions

MOST_DEGREE = 5
RANDOM_EFFECTS = ("none", "intercept", "slope")
"""Each one's place is its number of random effects."""
MODELS = {
    "gaussian": "gaussian_growth",
    "poisson": "poisson_growth",
    "categorical": "logistic_growth",
}
"""The plugin behind each value of the option `model`."""


class TrajectoryOptions(ClassOptions, PanelOptions):
    analysis = "trajectories"

    degree: list[int] | None = declare(
        kinds.Wholes(0, MOST_DEGREE),
        "Degrees of the classes' curves: 1 is a line.",
        otherwise="1-2, and 3 with five times or more",
        basic=True,
    )
    random: list[str] = declare(
        kinds.Names(*RANDOM_EFFECTS),
        "How people vary around their class's curve: none, intercept, or slope for both.",
        default=[],
        otherwise="all three, for measurements",
        basic=True,
    )
    model: list[str] = declare(
        kinds.Names(*MODELS),
        "gaussian for measurements, poisson for counts, categorical for yes/no.",
        default=[],
        otherwise="by the column's type",
    )
    structure = ()  # type: ignore[assignment]
    dependent = ()  # type: ignore[assignment]
    by = group_classes = None
    invariance = free = direct = group_covariates = ()  # type: ignore[assignment]
    select_variables = False
    check_samples = 0

    def check(self) -> None:
        super().check()
        for name in sorted({"degree", "random", "time"} & set(self.set)):
            raise InputError(f"Give {name} with {option(name)}, not with {option('set')}.")


OPTIONS = TrajectoryOptions

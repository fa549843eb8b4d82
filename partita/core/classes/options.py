"""The options of `partita classes`."""

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options import kinds
from partita.core.options.analyses import AnalysisOptions, GridOptions
from partita.core.options.declaration import Options, declare

DEFAULT_MOST_CLASSES = 10
MOST_CLASSES = 100
MOST_GROUP_CLASSES = 20
MOST_STARTS = 100_000
DEFAULT_RESAMPLES, FEWEST_RESAMPLES, MOST_RESAMPLES = 500, 20, 100_000
THREE_STEP_METHODS = ("ml", "bch", "uncorrected")


class InferenceOptions(Options):
    heading = "Covariates, outcomes and errors"

    covariates: list[str] = declare(
        kinds.Columns(), "Columns that predict who is in each class.", default=[], basic=True
    )
    covariate_method: str | None = declare(
        kinds.Choice(*THREE_STEP_METHODS, "one-step"),
        "ml, bch, uncorrected, or one-step, which lets them shape the classes.",
        otherwise="ml",
        metavar="NAME",
    )
    reference_class: int | None = declare(
        kinds.Whole(1, MOST_CLASSES), "The class that odds ratios are against.", otherwise="1"
    )
    outcomes: list[str] = declare(
        kinds.Columns(), "Columns to compare between the classes.", default=[], basic=True
    )
    outcome_method: str | None = declare(
        kinds.Choice(*THREE_STEP_METHODS),
        "bch, ml or uncorrected.",
        otherwise="bch",
        metavar="NAME",
    )
    errors: str | None = declare(
        kinds.Choice("analytic", "robust", "opg", "bootstrap"),
        "Give all estimates standard errors: analytic, robust, opg or bootstrap.",
        metavar="KIND",
    )
    error_resamples: int | None = declare(
        kinds.Whole(FEWEST_RESAMPLES, MOST_RESAMPLES),
        "Resamples for bootstrap errors.",
        otherwise=str(DEFAULT_RESAMPLES),
    )
    group: str | None = declare(
        kinds.Column(), "The school or site in which respondents were sampled."
    )
    strata: str | None = declare(kinds.Column(), "The stratum of the survey's design.")


class GroupOptions(Options):
    heading = "Groups and direct effects"

    by: str | None = declare(
        kinds.Column(), "Compare the classes between this column's groups.", basic=True
    )
    invariance: list[str] = declare(
        kinds.Names("full", "none"),
        "full: the items are equal in all groups; none: they differ.",
        default=[],
        otherwise="both, with tests",
    )
    free: list[str] = declare(
        kinds.Columns(), "Let only these items differ between the groups.", default=[]
    )
    direct: list[str] = declare(
        kinds.Texts(),
        "Let a one-step covariate bear on an item within the classes.",
        default=[],
        metavar="ITEM~COVARIATE",
    )


class MultilevelOptions(Options):
    heading = "Classes of schools or sites"

    group_classes: list[int] | None = declare(
        kinds.Wholes(1, MOST_GROUP_CLASSES),
        "Numbers of classes to try for the groups, which differ in their mix of classes.",
    )
    group_covariates: list[str] = declare(
        kinds.Columns(), "Columns that predict a group's class.", default=[]
    )


class ClassOptions(AnalysisOptions, InferenceOptions, GroupOptions, MultilevelOptions, GridOptions):
    analysis = "classes"
    index_methods = "of_fit", "of_partition", "of_resamples"

    k: list[int] | None = declare(
        kinds.Wholes(1, MOST_CLASSES),
        "Numbers of classes to try.",
        otherwise=f"1 to two past the best, up to {DEFAULT_MOST_CLASSES}",
        basic=True,
    )
    choose: int | None = declare(
        kinds.Whole(1, MOST_CLASSES),
        "Put this number of classes forward, beside the others.",
        metavar="K",
        basic=True,
    )
    choose_by: str | None = declare(
        kinds.PluginName("index"),
        "Let this index alone choose the number of classes.",
        otherwise="fit, separation and stability",
        metavar="INDEX",
    )
    model: list[str] = declare(
        kinds.Names(plugins="model"),
        "categorical, ordinal, gaussian, poisson, mixed.",
        default=[],
        otherwise="by the columns' types",
    )
    dependent: list[str] = declare(
        kinds.Texts(),
        "Items that may be related within a class. Repeat it for more sets; auto searches.",
        default=[],
        metavar="A+B|auto",
    )
    structure: list[str] = declare(
        kinds.Names(plugins="structure"), "A plugin's way to distribute the classes.", default=[]
    )
    bootstrap: int | None = declare(
        kinds.Whole(0, MOST_RESAMPLES),
        "Resamples for stability; 0 skips it.",
        otherwise="until settled",
    )
    check_samples: int | None = declare(
        kinds.Whole(0, MOST_RESAMPLES),
        "Simulated samples for the checks of fit; 0 skips them.",
        otherwise="until settled",
    )
    starts: int | None = declare(
        kinds.Whole(1, MOST_STARTS), "Exactly N random starts, instead of the search."
    )
    tol: float | None = declare(
        kinds.Number(0), "A start ends when a step gains less log-likelihood."
    )
    blrt: int = declare(
        kinds.Whole(0, MOST_RESAMPLES),
        "Test each k against k − 1 on N simulated samples.",
        default=0,
    )
    vlmr: bool = declare(
        kinds.Flag(), "Test each k against k − 1 by Vuong, Lo, Mendell and Rubin.", default=False
    )
    select_variables: bool = declare(
        kinds.Flag(), "Leave out items that do not separate the classes.", default=False
    )
    truth: str | None = declare(kinds.Column(), "Known labels to compare the classes with.")

    def check(self) -> None:
        super().check()
        if self.group_covariates and not self.group_classes:
            raise InputError(f"{option('group_covariates')} needs {option('group_classes')}.")
        if self.group_classes and self.group is None:
            raise InputError(
                f"{option('group_classes')} needs {option('group')}. Name the column of schools "
                "or sites."
            )
        if self.select_variables and (test := "blrt" if self.blrt else self.vlmr and "vlmr"):
            raise InputError(
                f"{option(test)} tests k on fixed items, but {option('select_variables', True)} "
                "chooses them for each k. Select first, then test with the dropped items in "
                f"{option('exclude')}."
            )
        if self.choose is None:
            return
        if self.choose_by is not None:
            raise InputError(f"Give {option('choose')} or {option('choose_by')}, not both.")
        if self.k is not None and self.choose not in self.k:
            raise InputError(
                f"{option('choose', self.choose)} is not among those of {option('k')}. Add it "
                f"there, or leave {option('k')} out."
            )


OPTIONS = ClassOptions

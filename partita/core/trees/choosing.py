"""What chooses a tree's cut: the indices, and the number of factors of `loadings`."""

from collections.abc import Sequence

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.plugins.index import Index
from partita.core.plugins.registry import Registry
from partita.core.reading.abundances import holds_abundances
from partita.core.reading.contents import holds_counts
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.factor_search import best_factors, with_factors
from partita.core.trees.options import TreeOptions
from partita.core.trees.similarity.coefficient import Coefficient
from partita.core.trees.similarity.correlations import NEEDS_OF_CORRELATIONS, has_correlations

PARTS_OF_QUALITY = "modularity", "firmness"
Measure = Coefficient | str


def factor_criterion(registry: Registry) -> Criterion:
    """The criterion of the trees by which the number of factors is chosen."""
    return registry.find(Criterion, "average")()


def has_free_factors(options: TreeOptions, measure: Measure | None) -> bool:
    """Whether it is the coefficient `loadings`, and the user has not set its factors."""
    return getattr(measure, "name", "") == "loadings" and "factors" not in options.set


def coefficient_for(
    options: TreeOptions,
    measure: Measure,
    k: int | None,
    table: Table,
    registry: Registry,
) -> Coefficient | None:
    """The coefficient, with a factor for each cluster asked for or else the best number."""
    if isinstance(measure, str):
        return None
    if not has_free_factors(options, measure):
        return measure
    if k is None:
        return with_factors(measure, best_factors(table, measure, factor_criterion(registry)))
    return with_factors(measure, max(2, min(k, len(table.columns) // 2)))


def choosing_indices(
    options: TreeOptions, measures: Sequence[Measure], table: Table, registry: Registry
) -> list[str]:
    """The names for `TreeSpec.choose_by`: the index asked for, then the default if it differs."""
    if options.choose_by == "stat":
        return []
    names = {each.name if isinstance(each, Coefficient) else "" for each in measures}
    # A model that the user names in full is a published one, and is cut as published.
    is_named_in_full = "affinity" in options.coefficient and bool(options.criterion)
    default = []
    if has_correlations(table) and names == {"loadings"}:
        default = ["quality"]
    elif has_correlations(table) and names == {"affinity"} and not is_named_in_full:
        default = ["modularity"] if holds_counts(table) or holds_abundances(table) else []
    if options.choose_by is None:
        return default
    _check_chooser(registry.find(Index, options.choose_by), options, table)
    return list(dict.fromkeys([options.choose_by, *default]))


def index_methods(options: TreeOptions) -> list[str]:
    return ["of_tree", "of_partition"] if options.is_of_observations else ["of_tree"]


def _check_chooser(index: type[Index], options: TreeOptions, table: Table) -> None:
    place = f"Index {index.name!r} cannot be used in {option('choose_by')}"
    if not index.writes(*index_methods(options)):
        raise InputError(
            f"{place}: it does not score trees of {options.of}. Name one that does, such as stat "
            "or mantel; `partita plugins list` shows them all."
        )
    has_rows = not (options.matrix or options.is_of_observations)
    if index.name in ("quality", *PARTS_OF_QUALITY) and not (has_rows and has_correlations(table)):
        raise InputError(
            f"{place} here. {NEEDS_OF_CORRELATIONS} Use {option('choose_by', 'stat')}."
        )
    if index.better is None:
        raise InputError(
            f"{place}: it does not say whether higher or lower is better. Name another, or if it "
            'is yours, give its class `better = "higher"` or `"lower"`.'
        )

"""What the option `dependent` asks for: sets that are named, and a search for more."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.dependence import check_sets, merged, named_sets, sets_of, with_sets
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.selection.choice import bic_of, k_of, sound
from partita.core.classes.selection.dependence import DependenceSpec
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Run
from partita.core.experiment.spec import Spec
from partita.core.messages import option

AUTO = "auto"


def with_named_sets(family: Mixture, texts: Sequence[str], table: Table) -> Mixture:
    """The family with the sets that the texts name, beside any of its own."""
    if not texts and not sets_of(family):
        return family
    if "dependent" not in family.fields():
        raise InputError(
            f"Model {family.name!r} takes no dependent items. Leave out {option('dependent')}, or "
            f"use {option('model', 'categorical')}."
        )
    modelled = family.as_modelled(table)
    if AUTO in texts and sum(column.is_categorical for column in modelled.columns) < 2:
        raise InputError(
            f"{option('dependent', AUTO)} looks for pairs of items with categories, and model "
            f"{family.name!r} fits fewer than two here. Measurements correlate with "
            f"{option('set', covariance='full')}."
        )
    named = named_sets([text for text in texts if text != AUTO], modelled)
    check_sets([*sets_of(family), *named], modelled)
    check_sets(sets := merged([*sets_of(family), *named], modelled), modelled)
    return with_sets(family, sets)


def searches(runs: Mapping[Spec, Run], grid: Sequence[Spec], *, every_k: bool) -> list[Spec]:
    """A search of each sound fit of the grid, and once that is done, the fit that it calls for.

    Dependence draws extra classes. So unless `every_k`, the searches go down from a model's best
    k, for as long as a class less wins with its pairs.
    """
    by_model: dict[ClassSpec, list[ClassSpec]] = {}
    for spec in grid:
        if isinstance(spec, ClassSpec) and sound([runs[spec]]):
            by_model.setdefault(replace(spec, k=1), []).append(spec)
    wanted: list[Spec] = []
    for fits in by_model.values():
        revised = {spec: DependenceSpec(fitted=spec).revised(runs[spec].outcome) for spec in fits}
        most = k_of(min((runs[spec] for spec in fits), key=bic_of))
        best = k_of(
            min(sound(runs[s] for s in [*fits, *revised.values()] if s in runs), key=bic_of)
        )
        for spec in fits:
            if every_k or best - 1 <= spec.k <= most:
                wanted += [DependenceSpec(fitted=spec), revised[spec]]
    return wanted

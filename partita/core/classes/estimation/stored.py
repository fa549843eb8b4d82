"""The fitted model of a stored run."""

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.fit import ClassFit, Estimate
from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.origins import DataUnavailableError, Inputs
from partita.core.experiment.run import Run
from partita.core.experiment.spec import restore_spec
from partita.core.experiment.traits import traits_of
from partita.core.plugins.registry import Registry


def restore_fit(
    run: Run, table: Table, registry: Registry, fitted_to: Dataset | None = None
) -> ClassFit:
    """The run's model on its own table, or on new rows that are coded like those `fitted_to`."""
    if not traits_of(run.analysis).has_classes or run.status != "done":
        raise InputError(
            f"Run {run.id} holds no fitted classes: it is a {run.analysis} run that is "
            f"{run.status}. Choose a finished run of `partita classes` from `partita runs`."
        )
    # Indices play no part in a fit, so their plugins need not be at hand.
    spec = restore_spec({**run.spec, "fields": run.spec["fields"] | {"indices": []}}, registry)
    assert isinstance(spec, ClassSpec)
    if fitted_to is None:
        return spec.restored(table, run.own)
    if stored := Estimate.stored(spec.model, spec.structure, run.own, table.names):
        return stored.on(table)
    try:
        return spec.estimate(Inputs([fitted_to]).of(run), run.own).on(table)
    except DataUnavailableError as fault:
        raise InputError(
            f"Run {run.id} has a class too small to be anonymous, so its parameters were not "
            f"stored, and it needs the data that it was fitted to. {fault}"
        ) from None

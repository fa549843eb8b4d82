"""The sentences of a methods section that every analysis shares: data, robustness, software."""

from collections import Counter
from collections.abc import Iterable, Iterator

from partita.core.data.people import variable_of
from partita.core.data.table import Dataset
from partita.core.experiment.metrics import values_taken
from partita.core.wording import counted, listed
from partita.report.phrases import span
from partita.report.subject import Subject
from partita.report.sweep.tables import outside_indices


def methods(part: Subject, own: Iterable[str]) -> list[str]:
    """The analysis's `own` sentences among the shared ones, each once."""
    sentences = [*_data(part), *own, *_study(part), *_software(part)]
    return list(dict.fromkeys(filter(None, sentences)))


def _data(part: Subject) -> Iterator[str]:
    dataset, reading = part.dataset, part.dataset.reading
    if part.experiment.settings.get("matrix"):
        yield (
            "The data were a matrix of similarities among "
            f"{counted(len(dataset.variables), 'variable')}."
        )
        return
    if part.is_by_person:
        outcome = variable_of(dataset.variables[0].name)
        yield f"The data were repeated values of {outcome} from {dataset.n:,.0f} people."
    elif "panel" in reading:
        people, rows = f"{dataset.n:,.0f} people", counted(dataset.rows, "wave")
        yield f"The data were {_variables(dataset)} from {people}, who answered {rows} in all."
    elif part.is_of_counts:
        yield (
            f"The data were a table of counts with {counted(dataset.rows, 'row')} and "
            f"{counted(len(dataset.variables), 'column')}."
        )
    elif dataset.weighting == "frequency":
        yield (
            f"The data were {dataset.n:,.0f} cases on {_variables(dataset)}, given as "
            f"{counted(dataset.rows, 'row')} with frequencies."
        )
    else:
        yield f"The data were {counted(dataset.rows, 'case')} on {_variables(dataset)}."
    if required := reading.get("required"):
        yield f"Rows without a value of {listed(required)} were left out."
    if dataset.weighting == "survey":
        yield "Sampling weights were applied, rescaled to add up to the number of respondents."
    if where := reading.get("where"):
        yield f"Only rows with {where} were used."
    changes = [
        what
        for name, what in (("reverse", "reverse-coded"), ("recode", "recoded"))
        if reading.get(name)
    ]
    if changes:
        yield f"Some items were {listed(changes)} first."
    if reading.get("impute"):
        yield "Missing answers were imputed once, by random forests (Stekhoven & Bühlmann, 2012)."


def _variables(dataset: Dataset) -> str:
    kinds = Counter("binary" if len(v.categories) == 2 else v.kind for v in dataset.variables)
    counts = listed(f"{count:,} {kind}" for kind, count in kinds.items())
    return f"{counts} {'variables' if len(dataset.variables) > 1 else 'variable'}"


def _study(part: Subject) -> Iterator[str]:
    if part.done and part.is_study and (answer := part.robustness).varied:
        taken = values_taken([run.params for run in part.done], answer.varied)
        varied = listed(
            f"{name} ({span(values)})" for name, values in taken.items() if len(values) > 1
        )
        yield (
            f"To check robustness, the analysis was run {len(part.done):,} times, varying {varied}."
        )
        if answer.consensus is not None:
            yield (
                "Runs with the same partition were grouped, and each group was compared with a "
                "consensus by the adjusted Rand index (Hubert & Arabie, 1985)."
            )


def _software(part: Subject) -> Iterator[str]:
    runs = part.experiment.runs
    if indices := list(dict.fromkeys(outside_indices(part.experiment))):
        yield (
            f"Plugins supplied the {'index' if len(indices) == 1 else 'indices'} {listed(indices)}."
        )
    seeds = values_taken([run.params for run in runs], ["seed"]).get("seed")
    seeded = f", with random {'seeds' if len(seeds) > 1 else 'seed'} {span(seeds)}" if seeds else ""
    yield (
        "Computations used partita "
        f"{listed(dict.fromkeys(run.spec['version'] for run in runs))}{seeded}."
    )

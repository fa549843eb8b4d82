"""The methods paragraph, written from the stored settings of the runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from partita.core.data.table import Dataset
from partita.core.exhibits import Exhibit
from partita.core.experiment.metrics import values_taken
from partita.core.experiment.sweeps.exhibits import outside_indices
from partita.core.wording import counted, listed
from partita.report.methods import classes, tables, trees
from partita.report.methods.phrases import span
from partita.report.methods.references import WORKS
from partita.report.subject import Subject

_ANALYSES = {"classes": classes.sentences, "tree": trees.sentences, "table": tables.sentences}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: list[str]


def methods(part: Subject, exhibits: Sequence[Exhibit]) -> Methods:
    """An exhibit adds the sentence and the references for what it shows."""
    sentences = [*_data(part)]
    if part.done:
        sentences += [
            *_ANALYSES[part.analysis](part),
            *(each.method for each in exhibits),
            *_study(part),
        ]
    paragraph = " ".join(dict.fromkeys(filter(None, [*sentences, *_software(part)])))
    cited = [work for words, work in WORKS.items() if words in paragraph]
    cited += [work for each in exhibits for work in each.references]
    # The same work can come from two places, with other punctuation.
    works = {"".join(filter(str.isalnum, work.lower()))[:45]: work for work in cited}
    return Methods(paragraph, sorted(works.values(), key=str.casefold))


def _data(part: Subject) -> Iterator[str]:
    dataset, reading = part.dataset, part.dataset.reading
    if part.experiment.settings.get("matrix"):
        yield (
            "The data were a matrix of similarities among "
            f"{counted(len(dataset.variables), 'variable')}."
        )
        return
    if part.is_of_counts:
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
    return f"{counts} variable{'s' * (len(dataset.variables) > 1)}"


def _study(part: Subject) -> Iterator[str]:
    if part.is_study and (answer := part.robustness).varied:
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
    seeded = f", with random seed{'s' * (len(seeds) > 1)} {span(seeds)}" if seeds else ""
    yield (
        "Computations used partita "
        f"{listed(dict.fromkeys(run.spec['version'] for run in runs))}{seeded}."
    )

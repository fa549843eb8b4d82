"""The document of a study over many data sets."""

from collections.abc import Callable, Sequence

from partita.core.wording import counted, listed
from partita.report.builders import Builder
from partita.report.document import Detail, Document, Entry, Figure, Table
from partita.report.simulation import sentences, tables
from partita.report.simulation.points import Summary
from partita.report.subject import Subject

_MOST_ROWS = 60


def document(part: Subject) -> Document:
    summary = Summary(part.experiment.conclusion.details)
    of_indices = tables.by_condition if summary.is_simulated else tables.by_data_set
    choices = _choices(summary, of_indices)
    lead: list[Entry] = [choices]
    sections: dict[str, Sequence[Entry]] = {}
    if summary.by_method:
        lead = [_shortened(by_method := tables.by_method(summary), by_method)]
        if summary.choosers:
            sections["The choice of k"] = [
                Detail(choices.full) if summary.is_simulated else choices
            ]
    sections["Parameters"] = [Detail(tables.parameters(summary))]
    versions = listed(dict.fromkeys(run.spec["version"] for run in part.done))
    total = sum(each["replications"] for each in summary.conditions)
    return Document(
        sentences.headline(summary),
        [*sentences.reasons(summary)],
        [Figure("conditions"), *lead],
        sections,
        methods=[*sentences.methods(summary), f"Computations used partita {versions}."],
        facts=["simulated" if summary.is_simulated else "real data", counted(total, "data set")],
    )


def _choices(summary: Summary, table: Callable[[Summary, Sequence[str]], Table]) -> Detail:
    main = summary.main_choosers
    return _shortened(
        table(summary, [*dict.fromkeys(main + summary.choosers)]), table(summary, main)
    )


def _shortened(full: Table, short: Table) -> Detail:
    return Detail(full, short.first(_MOST_ROWS, "--json has all."))


BUILDER = Builder(
    reasons=lambda part, conclusion: (),
    document=document,
    run_entries=lambda run, dataset: (),
    run_json=lambda run, dataset: {},
    function="sweep",
)

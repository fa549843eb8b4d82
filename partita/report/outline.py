"""What a page says of one analysis, and in which order: the answer, then the evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from partita.core.classes import exhibits as classes
from partita.core.classes.estimation.spec import FLAGS, flags_of
from partita.core.classes.inference.findings import inference_findings
from partita.core.classes.selection.choice import holds, k_of
from partita.core.contingency import exhibits as tables
from partita.core.contingency.wording import findings
from partita.core.exhibits import Exhibit
from partita.core.experiment.metrics import varied
from partita.core.experiment.sweeps import exhibits as sweeps
from partita.core.trees import conclusion
from partita.core.trees import exhibits as trees
from partita.core.wording import counted, listed
from partita.report.disclosure_control import WITHHELD
from partita.report.small_cells import open_cells
from partita.report.subject import UNNAMED_ROWS, Subject

Entry: TypeAlias = Exhibit | str
"""A table, or the name of a plot, which is left out where it does not apply."""
Sections: TypeAlias = dict[str, Sequence[Entry]]

_ABBREVIATED = {
    "ASW": "mean silhouette width",
    "AvePP": "mean probability of the class among those assigned to it",
    "ARI": "adjusted Rand index with the class in resamples",
    "Jaccard": "overlap with the class in resamples",
}


@dataclass(frozen=True)
class Outline:
    headline: str
    reasons: Sequence[str]
    lead: Sequence[Entry]
    """What goes with the answer. A notebook shows no more than this."""
    sections: Sections

    @property
    def exhibits(self) -> list[Exhibit]:
        every = [*self.lead, *(entry for each in self.sections.values() for entry in each)]
        return [entry for entry in every if isinstance(entry, Exhibit)]


def outline(part: Subject) -> Outline:
    if not part.done:
        own = Outline("No run finished", part.experiment.conclusion.reasons, (), {})
    else:
        own = _ANALYSES[part.analysis](part)
    if part.is_study and len(part.done) > 1:
        tested: list[Entry] = [
            "sweep",
            *sweeps.exhibits(part.experiment, part.robustness),
            "consensus",
        ]
        own = replace(
            own,
            reasons=[*own.reasons, *_survival(part)],
            sections={"Robustness": tested, **own.sections},
        )
    data: Sections = {
        "Failed runs": [_failures(part)],
        "The data": [_reading(part), "likert", "missing", _wording(part)],
    }
    return replace(own, sections=own.sections | data)


def _classes(part: Subject) -> Outline:
    experiment, run = part.experiment, part.shown
    choice: list[Entry] = ["fit", *classes.comparison(experiment), "stability", "splits"]
    reasons = experiment.conclusion.reasons
    if run is None:
        return Outline("No number of classes is recommended", reasons, choice, {})
    headline = counted(k_of(run), "class", "classes") + ", which do not hold" * (not holds(run))
    if run.id != experiment.conclusion.recommended:
        advised = experiment.recommended
        advice = f"k = {k_of(advised)} (run {advised.id})" if advised else "none"
        flags = [f"This fit is {flag}: {FLAGS[flag]}." for flag in flags_of(run)]
        reasons = (
            f"Run {run.id} is shown as asked. The recommended fit is {advice}.",
            *flags,
            *reasons,
        )
    reasons = (*reasons, *[WITHHELD] * bool(part.withheld_classes))
    further, inferred = classes.further(run), {each.title for each in inference_findings(run)}
    sections: Sections = {
        "How many classes": choice,
        "What the classes are like": [
            "items",
            classes.answers(run, part.dataset),
            "power",
            "components",
            "silhouettes",
        ],
        "Estimates": ["odds", "outcomes", *(each for each in further if each.title in inferred)],
        "Checks of the model": [each for each in further if each.title not in inferred],
    }
    sizes = classes.classes(run)
    key = [f"{name}: {words}." for name, words in _ABBREVIATED.items() if name in sizes.headers]
    sizes = replace(sizes, notes=[*sizes.notes, *key])
    return Outline(headline, reasons, ["profiles", sizes], sections)


def _tree(part: Subject) -> Outline:
    answer, found = part.tree(), part.experiment.conclusion
    headline = f"{counted(answer.k, 'cluster')} of {answer.noun}s"
    reasons = [f"{trees.title(answer)}.", *found.reasons]
    if part.run.id != found.recommended:
        reasons.insert(
            1,
            f"Run {part.run.id} is shown as asked. What follows is said of run "
            f"{found.recommended}, the best.",
        )
    elif found.details.get("evidence") == conclusion.NONE:
        headline = "No evidence of clusters"
    clusters, *others = trees.exhibits(part.experiment, answer)
    compared: list[Entry] = ["tanglegram", *["consensus"] * (not part.is_study)]
    sections: Sections = {
        "The evidence": ["levels", "similarity", *others],
        "Other trees": compared,
    }
    return Outline(headline, reasons, ["dendrogram", clusters], sections)


def _table(part: Subject) -> Outline:
    run, ways = part.run, " × ".join(part.run.own.artifacts["ways"])
    headline = ways if "cramers_v" in run.metrics else f"{ways}: {run.params['model']}"
    evidence = list(tables.exhibits(part.experiment, run, open_cells(part)))
    reasons = [*findings(run), *part.experiment.conclusion.reasons]
    evidence = [
        replace(each, notes=[n for n in each.notes if n not in reasons]) for each in evidence
    ]
    return Outline(headline, reasons, ["mosaic"], {"The evidence": evidence})


_ANALYSES: dict[str, Callable[[Subject], Outline]] = {
    "classes": _classes,
    "tree": _tree,
    "table": _table,
}


def _survival(part: Subject) -> Iterable[str]:
    """Other numbers of classes give other partitions anyway, so they say nothing against one."""
    answer = part.robustness
    if answer.consensus is None:
        return
    ids, k = set(answer.consensus.runs), answer.consensus.k
    runs, scope = [run for run in part.done if run.id in ids], ""
    if len(k) > 1 or len(runs) < len(part.done):
        scope = f" with k = {listed(k)}"
    if len(runs) == 1:
        return
    compared = f"{len(runs):,} runs{scope} over {listed(varied(run.params for run in runs))}"
    partitions = sum(not ids.isdisjoint(region.runs) for region in answer.regions)
    if partitions == 1:
        yield f"All {compared} give the same partition."
        return
    found = sorted(each.found for each in answer.consensus.clusters)
    shares = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (found[0], found[-1])))
    consensus = f" Each cluster of their consensus is found in {shares} of them."
    yield f"The {compared} give {partitions:,} distinct partitions.{consensus}"


def _failures(part: Subject) -> Exhibit:
    rows = [[listed(ids), reason] for reason, ids in part.experiment.failures.items()]
    return Exhibit("Runs that failed", ["runs", "reason"], rows, left=2)


def _reading(part: Subject) -> Exhibit:
    return Exhibit(
        "How the data were read",
        notes=[*part.dataset.notes, *[UNNAMED_ROWS] * part.hides_row_names],
    )


def _wording(part: Subject) -> Exhibit:
    rows = [[each.name, each.label] for each in part.dataset.variables if each.label]
    return Exhibit("The wording of the items", ["item", "wording"], rows, left=2)

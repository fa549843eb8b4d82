"""What every analysis does between its options and its experiment."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, fields, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from partita.core.data.table import Table
from partita.core.errors import InputError, unknown_name
from partita.core.experiment.executors.threads import Executor, Threads
from partita.core.experiment.plan import Plan
from partita.core.experiment.recording import Recorder, Unrecorded
from partita.core.experiment.run import Conclusion, Experiment
from partita.core.experiment.runner import Part, Runner
from partita.core.experiment.traits import directions
from partita.core.messages import option
from partita.core.parsing import names, whole_number
from partita.core.plugins.registry import Registry
from partita.core.progress import Progress
from partita.core.reading import ReadOptions, read_table
from partita.report.builders import builder_of, has_builder

_INSTEAD = {
    "report": "the result's method report(path)",
    "plots": "the result's method save_plots(folder)",
    "export": "the method export(path) of the result, or of its recommended fit",
    "random_state": "seed",
    "sample_weight": "weight or survey_weight, with a column's name",
    **dict.fromkeys(["n_classes", "n_clusters", "n_components", "nclass"], "k"),
}
"""Keywords that users know from the command or from other programs."""


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Where and how runs are done. None of these changes a result."""

    store: str | Path | None = None
    no_store: bool = False
    name: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
    plugin: str | Path | Sequence[str | Path] = ()
    retry_failed: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.no_store and self.store:
            raise InputError(
                f"{option('no_store', True)} keeps nothing, and {option('store')} says where to "
                "keep the runs. Give only one."
            )

    @contextmanager
    def runner(self, registry: Registry) -> Iterator[Runner]:
        recorder = self._recorder(registry)
        with self._executor(registry) as executor:
            yield Runner(
                recorder=recorder,
                executor=executor,
                progress=self.progress,
                retry_failed=self.retry_failed,
            )

    def _recorder(self, registry: Registry) -> Recorder:
        if self.no_store:
            return Unrecorded()
        from partita.store import Store

        return Store(self.store).recorder(directions(registry.origins))

    def _executor(self, registry: Registry) -> AbstractContextManager[Executor]:
        jobs = None if self.jobs is None else whole_number(self.jobs, "jobs", 1, 1024)
        if not self.scheduler:
            return nullcontext(Threads(jobs))
        from partita.core.experiment.executors.dask import connected

        return connected(self.scheduler, registry.files)


def split_options(options: Mapping[str, Any], *groups: type[Any]) -> list[dict[str, Any]]:
    """The keywords that belong to each of those dataclasses. An unknown one is refused."""
    known = [[field.name for field in fields(group)] for group in groups]
    for name, value in options.items():
        if not any(name in group for group in known):
            if name in _INSTEAD:
                raise InputError(f"There is no option {name!r}. Use {_INSTEAD[name]}.")
            raise unknown_name("option", name, [each for group in known for each in group])
        if hasattr(value, "iloc"):
            raise InputError(
                f"The option {name} takes names of the data's columns, not their values."
            )
    return [{name: options[name] for name in group if name in options} for group in known]


def table_for(
    plan: Plan, data: Any, reading: Mapping[str, Any], progress: Progress | None = None
) -> Table:
    if isinstance(data, Table):
        return data
    defaults = plan.reading_defaults()
    options = {**defaults, **reading}
    if "keep" in defaults and "keep" in reading:
        options["keep"] = ",".join(names([defaults["keep"], reading["keep"]]))
    return read_table(data, extras=plan.extra_columns(), progress=progress, **options)


def plugin_settings(registry: Registry) -> dict[str, Any]:
    digests = {file.path: sha256(file.source).hexdigest() for file in registry.files}
    return {"plugin": list(digests), "plugin_sha256": digests} if digests else {}


def conduct(
    plan_class: type[Plan], data: Any, options: Mapping[str, Any]
) -> tuple[Experiment, Table]:
    """Read `data`, then run and store one analysis of it."""
    planning, reading, running = split_options(options, plan_class, ReadOptions, RunOptions)
    plan, how = plan_class(**planning), RunOptions(**running)
    registry = Registry(how.plugin)
    table = table_for(plan, data, reading, how.progress)
    part = Part(table, plan, registry)
    settings = plan.settings() | plugin_settings(registry)
    name = how.name or f"{plan.analysis} of {Path(table.origin).name or 'data in memory'}"
    with how.runner(registry) as runner:
        experiment = runner.conduct(
            [part],
            name=name,
            analysis=plan.analysis,
            settings=settings,
            conclude=lambda _: concluded(part),
        )
    return experiment, table


def concluded(part: Part) -> Conclusion:
    """The plan's conclusion, with the reasons that its analysis's builder gives for it."""
    facts, analysis = part.conclusion(), part.plan.analysis
    if not has_builder(analysis):
        return facts
    return replace(facts, reasons=tuple(filter(None, builder_of(analysis).reasons(part, facts))))

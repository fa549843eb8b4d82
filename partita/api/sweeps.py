"""`partita.sweep`: run a written-down grid and say what survives it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from partita.api.agreement import Robustness, robustness
from partita.api.analysis import concluded, runner_for
from partita.api.reporting import Reportable
from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.plugin_files import plugin_settings
from partita.core.experiment.run import Conclusion, Experiment, Run
from partita.core.experiment.runner import Part
from partita.core.experiment.sweeps.study import Study, StudyOptions, read_study, spelling_of
from partita.core.experiment.values import as_json
from partita.core.options import keywords
from partita.core.options.analyses import analyses
from partita.core.options.reading import ReadOptions
from partita.core.options.running import RunOptions
from partita.core.options.signatures import takes
from partita.core.plugins.registry import Registry
from partita.core.wording import counted
from partita.report.document import Document
from partita.report.result import Documented
from partita.report.simulation.points import Point, Summary
from partita.store import Store
from partita.store.tabulating import tabulate_experiment

if TYPE_CHECKING:
    import pandas as pd

StudySource = str | Path | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class Forecast(Documented):
    """What a sweep would do. Follow-ups depend on its results, and are not counted."""

    runs: int
    stored: int
    failed: int
    to_do: int

    @property
    def headline(self) -> str:
        failed = f", {self.failed:,} failed earlier" if self.failed else ""
        return f"{counted(self.runs, 'run')}: {self.stored:,} stored{failed}, {self.to_do:,} to do."

    def document(self) -> Document:
        return Document(self.headline)


@dataclass(frozen=True, repr=False)
class Sweep(Reportable):
    """A finished sweep. `Sweep(store.experiment(id))` makes one of any stored experiment."""

    experiment: Experiment
    tables: Sequence[Table] = ()

    def _tables(self) -> Sequence[Table]:
        return self.tables

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each run, as `Store.runs` gives it."""
        import pandas as pd

        return pd.DataFrame(tabulate_experiment(self.experiment))

    @property
    def recommended(self) -> Run | None:
        return self.experiment.recommended

    @property
    def conditions(self) -> pd.DataFrame:
        """A row for each condition, or real data set, with its figures and their errors."""
        return self._frame(self._summary().by_condition)

    @property
    def methods(self) -> pd.DataFrame:
        """The same for each condition and each method, where the study lists several."""
        return self._frame(self._summary().by_method)

    def _summary(self) -> Summary:
        if "conditions" not in (details := self.experiment.conclusion.details):
            raise InputError("This needs [simulate], or several data sets. Use `ranking`.")
        return Summary(details)

    @staticmethod
    def _frame(points: Sequence[Point]) -> pd.DataFrame:
        import pandas as pd

        nested = "design", "params", "methods", "parameters"
        rows = [
            {**p.place, **{n: v for n, v in p.figures.items() if n not in nested}} for p in points
        ]
        return pd.json_normalize(rows)

    @cached_property
    def answers(self) -> list[Robustness]:
        """One for each data set."""
        if self.experiment.analysis == "simulation":
            raise InputError("A simulation study answers by condition. Use `conditions`.")
        return robustness(self.experiment, self.tables)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The runs on each data set, best first. `region` numbers their partitions from 1."""
        import pandas as pd

        rows = []
        for answer in self.answers:
            region = {run: at for at, each in enumerate(answer.regions, 1) for run in each.runs}
            rows += [(r.run, r.rank, r.unbeaten, region.get(r.run)) for r in answer.ranking]
        order = pd.DataFrame(rows, columns=["id", "rank", "unbeaten", "region"])
        return order.merge(self.table, on="id")

    @property
    def together(self) -> pd.DataFrame:
        """For each pair of variables, the share of runs that put them in one cluster."""
        import pandas as pd

        consensus = self.answers[0].consensus if len(self.answers) == 1 else None
        if len(self.answers) == 1 and consensus is None and self.answers[0].regions:
            raise InputError(f"{self.answers[0].notes[-1]} `ranking` has the runs.")
        if consensus is None or consensus.together is None:
            raise InputError("This needs trees of variables on one data set. Use `answers`.")
        return pd.DataFrame(consensus.together, list(consensus.names), list(consensus.names))


@overload
def sweep(
    study: StudySource = ..., *, dry_run: Literal[False] = ..., **options: Unpack[keywords.Sweep]
) -> Sweep: ...
@overload
def sweep(
    study: StudySource = ..., *, dry_run: Literal[True], **options: Unpack[keywords.Sweep]
) -> Forecast: ...
@takes(*analyses().values(), ReadOptions, StudyOptions, RunOptions)
def sweep(
    study: StudySource | None = None, *, dry_run: bool = False, **options: Unpack[keywords.Sweep]
) -> Sweep | Forecast:
    """Run and store a study. Only what the store lacks is done. Keywords replace the study's keys.

    Parameters
    ----------
    study : path or dict
        A TOML file, or a dict with its keys.
    dry_run : bool
        Only check the study and count its runs.
    """
    with spelling_of(study):
        return _sweep({} if study is None else study, dry_run, options)


def _sweep(study: StudySource, dry_run: bool, options: Mapping[str, Any]) -> Sweep | Forecast:
    running = {name: v for name, v in options.items() if name in RunOptions.declared}
    written = read_study(study, {name: v for name, v in options.items() if name not in running})
    unstored = {"store": None} if running.get("no_store") else {}
    how = RunOptions(**{**written.running, **unstored, **running})
    registry = Registry([*written.running.get("plugin", ()), *how.plugin, *written.given_plugins])
    parts = _conditions(written, registry, how) or _parts(written, registry, how)
    if dry_run:
        return _forecast(parts, how)
    settings: dict[str, Any] = {"study": written.path}
    conclude: Callable[[Sequence[Part]], Conclusion]
    if written.simulation is None:
        analysis, conclude = "sweep", partial(_conclude, written)
        settings["parts"] = [_settings(part) for part in parts]
    else:
        analysis, conclude = "simulation", _summarise
        settings |= as_json({**written.simulation.keys, "simulate": written.simulation.simulate})
    with runner_for(how, registry) as runner:
        experiment = runner.run(
            parts,
            name=how.name or f"{analysis} {Path(written.path).name}".strip(),
            analysis=analysis,
            settings=settings | plugin_settings(registry),
            conclude=conclude,
        )
    return Sweep(experiment, [part.table for part in parts])


def _conditions(study: Study, registry: Registry, how: RunOptions) -> list[Part]:
    if study.simulation is None:
        return []
    from partita.core.simulation.study.conditions import conditions

    def find_run(number: int) -> tuple[Run, Dataset]:
        run = (store := Store(how.store)).run(number)
        return run, store.dataset(run)

    return conditions(study.simulation, registry, find_run)


def _parts(study: Study, registry: Registry, how: RunOptions) -> list[Part]:
    """Entries that read a file in the same way share one table, and so its derived work."""
    tables: dict[object, Table] = {}
    parts = []
    for entry in study.entries:
        plan = entry.plan
        source = entry.data if isinstance(entry.data, Path) else id(entry.data)
        same = source, repr([entry.reading, plan.extra_columns(), plan.reading_defaults()])
        try:
            if same not in tables:
                tables[same] = plan.read(entry.data, entry.reading, how.progress)
            parts.append(Part(tables[same], plan, registry))
        except InputError as error:
            if len(study.entries) == 1:
                raise
            which = entry.name or (source.name if isinstance(source, Path) else "in memory")
            raise InputError(f"Data set {len(parts) + 1} ({which}): {error.marked}") from error
    return parts


def _settings(part: Part) -> dict[str, Any]:
    return {
        "analysis": part.plan.analysis,
        "fingerprint": part.table.fingerprint,
        "settings": part.plan.settings(),
        "checksum": part.table.checksum,
    }


def _forecast(parts: Sequence[Part], how: RunOptions) -> Forecast:
    keys = {spec.key(part.table) for part in parts for spec in part.grid}
    known = Counter(({} if how.no_store else Store(how.store).statuses(keys)).values())
    skipped = known["done"] + (0 if how.retry_failed else known["failed"])
    return Forecast(len(keys), known["done"], known["failed"], len(keys) - skipped)


def _summarise(parts: Sequence[Part]) -> Conclusion:
    from partita.core.simulation.study.conditions import conclusion_of

    return conclusion_of(parts)


def _conclude(study: Study, parts: Sequence[Part]) -> Conclusion:
    """Each plan's own answer. With several, no one run is put forward."""
    each = [concluded(part) for part in parts]
    details = [
        {"data": part.table.origin, "fingerprint": part.table.fingerprint, **as_json(vars(found))}
        | {"runs": [run.id for run in part.runs().values()]}
        | {"follow_ups": [run.id for run in part.enrolled.values() if run.describes]}
        for part, found in zip(parts, each, strict=True)
    ]
    if len(each) == 1:
        return replace(each[0], details={"parts": details})
    from partita.core.simulation.study.real_data import across_data

    summary = across_data(parts, each, [entry.name for entry in study.entries])
    return Conclusion(details={"parts": details, **summary})

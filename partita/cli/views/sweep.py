"""A sweep. Its runs are shown by their own analysis, and its answer by `robustness`."""

from pathlib import Path
from typing import TYPE_CHECKING

from partita.cli.output import print_json
from partita.cli.terminal import bullets, say
from partita.core.data.table import Table
from partita.core.experiment.run import Experiment
from partita.core.wording import counted

if TYPE_CHECKING:
    from partita.api.sweeps import Forecast


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    done = len(experiment.done)
    size = f"{counted(len(experiment.runs), 'run')} on {counted(len(experiment.datasets), 'table')}"
    failed = f", of which {len(experiment.runs) - done:,} failed" * (done < len(experiment.runs))
    say(f"Experiment {experiment.id} has {size}{failed}.")
    for part in experiment.conclusion.details["parts"]:
        if part["recommended"] is not None:
            source = Path(part["data"]).name or "the data in memory"
            say(f"For {source}, run {part['recommended']} is put forward.")
        if part["reasons"]:
            bullets(part["reasons"])


def print_forecast(forecast: "Forecast", *, as_json: bool) -> None:
    if as_json:
        print_json(vars(forecast))
        return
    say(forecast.headline)

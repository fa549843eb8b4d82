"""What the results of `select_classes`, `cluster_variables` and `analyse_table` share."""

import pandas as pd

from partita.core.runs import Experiment


class OfRuns:
    experiment: Experiment

    @property
    def table(self) -> pd.DataFrame:
        """One row for each run, with its parameters and metrics, by run id."""
        runs = self.experiment.runs
        rows = [{**run.params, **run.metrics} for run in runs]
        return pd.DataFrame(rows, index=pd.Index([run.id for run in runs], name="run"))

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.experiment.conclusion.reasons

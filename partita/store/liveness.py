"""Whether the process of an unfinished experiment still works on it."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from partita.core.experiment.run import ExperimentStatus

HEARTBEAT = timedelta(seconds=10)
_TIMEOUT = 3 * HEARTBEAT


def now() -> datetime:
    """The time as it is stored: UTC, in whole seconds."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def this_process() -> dict[str, Any]:
    import psutil

    process = psutil.Process()
    return {"host": platform.node(), "pid": process.pid, "born": process.create_time()}


def true_status(experiment: Any) -> ExperimentStatus:
    """The status of a row of `experiment`, which a killed process had no time to change."""
    status: ExperimentStatus = experiment.status
    if status == "running" and not _is_alive(experiment.process, experiment.last_seen):
        return "interrupted"
    return status


def _is_alive(process: Mapping[str, Any], last_seen: datetime) -> bool:
    import psutil

    if process["host"] != platform.node():
        return now() - last_seen < _TIMEOUT
    try:
        found = psutil.Process(process["pid"])
        is_same = abs(found.create_time() - process["born"]) < 2
        return bool(is_same and found.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False

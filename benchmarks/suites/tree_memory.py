"""The peak memory of the default analysis at the limit of 20,000 variables."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.harness import Row

_ANALYSIS = """
import json, resource
import partita
from benchmarks.planted import scales

study = partita.cluster_variables(scales(200, 20_000), no_store=True)
kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([kilobytes, study.k, study.experiment.status]))
"""


def rows() -> Iterator[Row]:
    began = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", _ANALYSIS])
    kilobytes, k, status = json.loads(printed)
    gigabytes = kilobytes * 1024 / 1e9
    yield Row(
        "five default trees of 20,000 variables × 200 rows, with all level indices",
        f"{gigabytes:.1f} GB",
        "≤ 8 GB",
        gigabytes <= 8 and status == "done",
        f"{time.perf_counter() - began:.0f} s; cut into {k} clusters, of 20 planted",
    )

"""The web interface's first pages over 100,000 runs, against the command's listing."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from benchmarks.harness import PARTITA, Row, command_seconds, timed, within
from benchmarks.suites.store import write


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        write(Path(folder, "partita.db"), 100_000, further=12)
        listing = command_seconds([PARTITA, "runs", "--limit", 50], cwd=folder)
        for page, path in {"first screen": "/", "first page of runs": "/runs"}.items():
            ours = min(first_request_seconds(folder, path) for _ in range(5))
            work = f"`partita ui`'s {page}, 100,000 runs / `partita runs --limit 50`"
            yield within(work, ours, listing, 1)


def first_request_seconds(folder: str, path: str) -> float:
    """Of a server that has just printed its address, and so has nothing cached."""
    command = [PARTITA, "ui", "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as server:
        try:
            address = server.stdout.readline().strip().replace("/?", f"{path}?")
            client = build_opener(ProxyHandler({}))
            seconds, page = timed(lambda: client.open(address).read())
        finally:
            server.kill()
    assert b"instant" in page
    return seconds

from pathlib import Path

import pytest

from partita.core.options.analyses import analyses
from partita.web.app import create_app
from partita.web.guard import Guard
from partita.web.workspace import Workspace
from tests.web.serving import PLUGIN, answers

PORT = 8642


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder where the server starts. Its parent is outside."""
    (folder := tmp_path / "home").mkdir()
    monkeypatch.chdir(folder)
    answers().drop(columns="age").to_csv("items.csv", index=False)
    answers().to_csv("survey.csv", index=False)
    Path("gated.py").write_text(PLUGIN)
    return folder


@pytest.fixture
def guard():
    return Guard(PORT)


@pytest.fixture
def start(home, guard):
    """Gives clients of the application in this process, which have no token yet."""
    spaces = []

    def client(store=None, plugins=()):
        spaces.append(Workspace(home, store, plugins, dict.fromkeys(analyses(), "")))
        app = create_app(spaces[-1], guard)
        app.config.update(SERVER_NAME=f"127.0.0.1:{PORT}", PROPAGATE_EXCEPTIONS=True)
        return app.test_client()

    yield client
    for space in spaces:
        space.jobs.cancel_all()


@pytest.fixture
def admitted(start, guard):
    def client(**how):
        made = start(**how)
        assert made.get(f"/?token={guard.token}").status_code == 200
        return made

    return client


@pytest.fixture
def client(admitted):
    return admitted()

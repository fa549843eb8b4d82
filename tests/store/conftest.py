import os
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import NullPool, create_engine

from partita import Store
from tests import toy


@contextmanager
def _connected(address):
    url = address.replace("postgresql:", "postgresql+psycopg:")
    engine = create_engine(url if "://" in url else f"sqlite:///{url}", poolclass=NullPool)
    with engine.begin() as connection:
        yield connection


@pytest.fixture
def connected():
    """A transaction on an address, apart from the code under test."""
    return _connected


@pytest.fixture
def server():
    if not (url := os.environ.get("PARTITA_TEST_POSTGRES")):
        pytest.skip("no PostgreSQL server: see .ci/services")
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def new_address(request, tmp_path):
    """Gives addresses of empty stores; on the server, each is a schema of its own."""
    url = request.getfixturevalue("server") if request.param == "postgresql" else None

    def make():
        name = f"test_{uuid.uuid4().hex}"
        if url is None:
            return str(tmp_path / f"{name}.db")
        with _connected(url) as connection:
            connection.exec_driver_sql(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"

    return make


@pytest.fixture
def address(new_address, monkeypatch):
    """An empty store, which is the default one."""
    monkeypatch.setenv("PARTITA_STORE", made := new_address())
    return made


@pytest.fixture
def store(address):
    return Store()


@pytest.fixture
def sql(address):
    def run(statement):
        with _connected(address) as connection:
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else None

    return run


@pytest.fixture(autouse=True)
def _fresh_toy():
    toy.reset()

import shutil
import sqlite3
import uuid
from pathlib import Path, PureWindowsPath

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, inspect, make_url

from partita import InputError, Store
from partita.store import migrating, schema
from partita.store.backends import SqliteFile, backend_at, sqlite_uri
from tests import toy

STORE = Path("partita.db")


def structure(connection):
    found = inspect(connection)
    parts = (found.get_pk_constraint, found.get_foreign_keys, found.get_indexes)
    tables = {
        name: [
            [
                (c["name"], str(c["type"]), c["nullable"], c["default"])
                for c in found.get_columns(name)
            ],
            found.get_unique_constraints(name),
            *(part(name) for part in parts),
        ]
        for name in found.get_table_names()
    }
    if connection.dialect.name == "sqlite":
        for name, text in connection.exec_driver_sql("SELECT tbl_name, sql FROM sqlite_master"):
            if name in tables and text and text.startswith("CREATE TABLE"):
                tables[name] += ["WITHOUT ROWID" in text, "AUTOINCREMENT" in text]
    return tables, {name: found.get_view_definition(name) for name in found.get_view_names()}


def test_a_new_store_is_what_the_migrations_make(new_address, connected):
    created, migrated = new_address(), new_address()
    toy.experiment(store=created)
    migrating.upgrade(backend_at(migrated))
    with connected(created) as one, connected(migrated) as other:
        assert structure(one) == structure(other)
        context = MigrationContext.configure(other, opts={"version_table": "partita_version"})
        assert context.get_current_revision() == schema.REVISION
        assert [c for c in compare_metadata(context, schema.metadata) if c[0] != "add_table"] == []
    assert toy.experiment(store=migrated).status == "done"


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration that rebuilds the table on which most others depend."""

    def release(more=""):
        scripts = shutil.copytree(migrating.SCRIPTS, tmp_path / "migrations")
        (scripts / "versions" / "9999_next.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = '9999', '{schema.REVISION}'\n"
            "def upgrade():\n"
            "    with op.batch_alter_table('run', recreate='always') as table:\n"
            f"        table.add_column(sa.Column('colour', sa.Text))\n    {more}\n"
        )
        monkeypatch.setattr(migrating, "SCRIPTS", scripts)
        monkeypatch.setattr(schema, "REVISION", "9999")

    return release


def test_a_migration_keeps_all_rows_and_a_copy(next_release, connected):
    made, revision = toy.experiment(bootstrap=2), schema.REVISION
    next_release()
    assert toy.plain(Store().experiment(1)) == toy.plain(made)
    for file, expected in {"partita.db": "9999", f"partita.db.{revision}.bak": revision}.items():
        with connected(file) as connection:
            assert connection.exec_driver_sql("SELECT * FROM partita_version").scalar() == expected
            assert connection.exec_driver_sql("SELECT count(*) FROM run").scalar() == 7


def test_a_migration_that_orphans_rows_is_undone(next_release):
    toy.experiment()
    before = STORE.read_bytes()
    next_release("op.execute('DELETE FROM run')")
    with pytest.raises(InputError, match="cannot be upgraded"):
        Store().runs()
    assert STORE.read_bytes() == before


def test_a_newer_store_is_refused(address, sql):
    toy.experiment()
    sql("UPDATE partita_version SET version_num = '9999'")
    for use in (toy.experiment, Store().runs):
        with pytest.raises(InputError, match="newer"):
            use()
    assert sql("SELECT count(*) FROM experiment") == [(1,)]


def test_a_database_of_someone_else_is_refused(address, sql, connected):
    sql("CREATE TABLE alembic_version (version_num TEXT)")
    for use in (toy.experiment, Store().runs):
        with pytest.raises(InputError, match="not a partita store"):
            use()
    with connected(address) as connection:
        assert inspect(connection).get_table_names() == ["alembic_version"]


@pytest.mark.parametrize("content", [b"id,answer\n1,2\n" * 100, b"a\n"])
def test_a_file_that_is_no_database_is_left_as_it_is(content):
    STORE.write_bytes(content)
    with pytest.raises(InputError, match="not a partita store"):
        toy.experiment()
    assert STORE.read_bytes() == content


def test_a_read_only_store_is_read_and_left_as_it_is(cli):
    toy.experiment()
    STORE.chmod(0o444)
    before = STORE.read_bytes()
    with pytest.raises(InputError, match="read-only"):
        toy.experiment(k=9)
    assert "read-only" in cli("tag", 1, "x", status=2).stderr
    assert len(Store().runs()) == 4
    assert STORE.read_bytes() == before


def test_reading_and_bad_input_create_nothing(cli):
    assert "No such runs" in cli("runs", "--where", "k > 1").stdout
    assert "No experiments" in cli("experiments").stdout
    assert "no store at" in cli("runs", "--store", "typo.db", status=2).stderr
    for words in (["show", 1], ["show"], ["tag", 1, "x"], ["delete", 1, "-y"], ["rerun", 1]):
        cli(*words, status=2)
    for options in ({"k": 0}, {"jobs": 0}, {"store": "no/folder.db"}, {"store": "."}):
        with pytest.raises(InputError):
            toy.experiment(**options)
    toy.experiment(no_store=True)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("name", ["a b?mode=ro#%41.db", "é.sqlite"])
def test_the_store_is_one_file_with_the_name_given(name):
    toy.experiment(store=name)
    assert [file.name for file in Path().iterdir()] == [name]
    shutil.copy(name, "copy.db")
    assert len(Store("sqlite:///copy.db").runs()) == 4


def test_a_full_disk_gives_a_message_and_a_sound_store(monkeypatch):
    first, connect = toy.experiment(), SqliteFile._connect

    def cramped(self, mode):
        connection = connect(self, mode)
        connection.execute("PRAGMA max_page_count = 100")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(SqliteFile, "_connect", cramped)
        with pytest.raises(InputError, match="disk is full"):
            toy.experiment(k="300-400")
    assert sqlite3.connect(STORE).execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert toy.plain(Store().experiment(1)) == toy.plain(first)
    assert Store().experiment(2).status == "interrupted"
    assert toy.experiment(k="300-400").status == "done"


def test_a_locked_store_gives_a_message(monkeypatch):
    toy.experiment()
    monkeypatch.setattr("partita.store.backends.BUSY_SECONDS", 0.05)
    holder = sqlite3.connect(STORE, isolation_level=None)
    holder.execute("BEGIN EXCLUSIVE")
    with pytest.raises(InputError, match="locked"):
        toy.experiment()
    holder.close()


def test_no_password_is_shown(server, cli):
    url = make_url(server)
    wrong = url.set(password="wrong-secret").render_as_string(hide_password=False)
    in_query = url.set(password="", query={"password": "wrong-secret"}).render_as_string(False)
    for address in (wrong, in_query, wrong.replace("wrong-", "wr@ng-"), "mysql://a:secret@b/c"):
        assert "secret" not in cli("runs", "--store", address, status=2).output
    assert url.password not in repr(Store(server))


def test_a_read_only_server_is_refused(server):
    with pytest.raises(InputError, match="read-only"):
        toy.experiment(store=f"{server}?options=-cdefault_transaction_read_only%3Don")


@pytest.mark.parametrize("new_address", ["postgresql"], indirect=True)
def test_no_password_is_stored(address, sql, cli):
    Path("a.csv").write_text("group,x,y\na,30,40\nb,50,20\n")
    Path("study.toml").write_text(f"analysis = 'table'\ndata = 'a.csv'\nstore = '{address}'\n")
    shown = cli("sweep", "study.toml").output + cli("table", "a.csv", "--store", address).output
    stored = repr([sql(f"SELECT * FROM {table}") for table in schema.metadata.tables])
    assert "study.toml" in stored
    assert make_url(address).password not in stored + shown + cli("show", "--json").output


@pytest.mark.skipif(bool(Path.cwd().drive), reason="//folder/folder is a local path only on POSIX")
def test_sqlite_takes_the_uri_of_a_windows_network_folder(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"C:\a b\x.db")) == "file:///C:/a%20b/x.db"
    assert sqlite_uri(PureWindowsPath(r"\\server\share\x.db")) == "file:////server/share/x.db"
    sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/a #1.db")), uri=True).close()
    assert Path("a #1.db").exists()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_in_another_encoding_holds_the_text_or_says_why_not(server, encoding, cli):
    name = f"test_{uuid.uuid4().hex}"
    engine = create_engine(server.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(
            f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        )
    address = make_url(server).set(database=name).render_as_string(hide_password=False)
    Path("a.csv").write_text("größe,вес\n" + "1,2\n2,1\n1,1\n" * 9, encoding="utf-8")
    words = ["classes", "a.csv", "--k", "1", "--bootstrap", 0, "--store", address, "--name"]
    cli(*words, "Größe")
    assert Store(address).experiment().name == "Größe"
    assert "вес" in cli("show", "--store", address).stdout
    if encoding == "LATIN1":
        assert "ENCODING 'UTF8'" in cli(*words, "вес", status=2).stderr
    else:
        cli(*words, "вес")
        assert Store(address).experiment().name == "вес"

"""Each rule of safety."""

import io
import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from flask import before_render_template
from hypothesis import given
from hypothesis import strategies as st

import partita
from partita.web import folder
from partita.web.form import options_of
from tests.web.serving import GATED, MARKUP, answers, served, until

QUICK = {"k": 2, "bootstrap": 0, "check_samples": 0}


def upload(client, name, content=b"a,b\n1,2\n2,1\n"):
    return client.post("/uploads", data={"file": (io.BytesIO(content), name)})


def test_it_listens_on_loopback_only_and_prints_its_address_first(home):
    with served() as server:
        found = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=[\w-]{43}", server.address)
        sockets = psutil.Process(server.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", int(found[1]))]
    assert not Path("partita.db").exists()


def test_a_port_that_is_taken_is_refused(home, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli("ui", "--no-browser", "--port", taken.getsockname()[1], status=2).output
    assert "Give --port another" in said


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_every_address_needs_the_token(start, home, token):
    client = start()
    client.set_cookie("partita-8642", "wrong", domain="127.0.0.1")
    rules = [*client.application.url_map.iter_rules()]
    assert len(rules) > 20
    for rule in rules:
        path = re.sub(r"<any\('?([\w.]+).*?>", r"\1", rule.rule)
        for method in rule.methods:
            sent = client.open(
                re.sub("<.*?>", "1", path), method=method, query_string={"token": token}
            )
            assert sent.status_code == 403
            assert str(home) not in sent.text


def test_the_token_for_the_browser_works_once(start, guard):
    address = f"/?token={guard.token_for_one_use()}"
    first = start()
    cookie = first.get(address).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Strict" in cookie
    assert first.get("/runs").status_code == 200
    assert start().get(address).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org:8642"},
        {"Host": "127.0.0.1:1"},
        {"Host": "127.0.0.1.example.org:8642"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(client, guard, headers):
    assert client.post(f"/sample?token={guard.token}", headers=headers).status_code == 403
    assert not Path(folder.UPLOADS).exists()


def test_a_page_on_another_port_cannot_use_the_cookie(client):
    assert client.get("/", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    ours = {"Sec-Fetch-Site": "same-origin", "Origin": "http://127.0.0.1:8642"}
    assert client.get("/", headers=ours).status_code == 200


def test_no_file_outside_the_folder_is_read_or_listed(client, home):
    outside = home.parent / "outside.csv"
    outside.write_text("secret,other\n1,2\n2,1\n")
    Path("link.csv").symlink_to(outside)
    Path("linked").symlink_to(home.parent)
    for name in ("../outside.csv", str(outside), "link.csv", "linked/outside.csv"):
        for page in (
            client.get("/analyse/classes", query_string={"file": name}),
            client.post("/analyse/classes", query_string={"file": name}, data={"run": ""}),
            client.post("/analyse/tree?file=items.csv", data={"run": "", "truth": name}),
            client.post("/uploads/remove", query_string={"file": name}),
        ):
            assert page.status_code == 400
            assert "outside the folder" in page.text
            assert "secret" not in page.text
    for within in ("..", "linked", str(home.parent)):
        assert client.get("/", query_string={"folder": within}).status_code == 400
    assert re.findall(r"\?(?:file|folder)=([\w.]+)", client.get("/").text) == [
        "items.csv",
        "survey.csv",
    ]


def test_a_store_does_not_lead_out_of_the_folder(client, home):
    answers().to_csv(outside := home.parent / "outside.csv", index=False)
    partita.select_classes(outside, columns="q*", **QUICK)
    assert "2 classes" in client.get("/experiments/1").text
    for page in (
        client.get("/experiments/1/memberships.csv"),
        client.post("/experiments/1/repeat"),
    ):
        assert page.status_code == 400
        assert "outside the folder" in page.text


def test_no_request_names_a_plugin_a_store_or_a_scheduler(client):
    sent = {"plugin": "gated.py", "store": "other.db", "scheduler": "x", "no_store": "on", "k": "2"}
    answer = client.post("/analyse/tree?file=items.csv", data=sent)
    assert answer.location == "/analyse/tree?file=items.csv&k=2"
    assert "gated" not in client.get("/analyse/tree?file=items.csv&plugin=gated.py").text
    assert not {"plugin", "store", "scheduler"} & set(options_of("classes"))


def test_neither_a_stored_plugin_nor_a_file_in_the_folder_is_run(client):
    partita.cluster_variables("items.csv", plugin="gated.py", **GATED)
    for name in ("gated.py", "numpy.py", "json.py"):
        Path(name).write_text("open('was-run', 'w')")
    assert client.get("/experiments/1").status_code == 200
    job = client.post("/experiments/1/repeat").location
    until(lambda: client.get(f"{job}/state").json["state"] != "running")
    assert "There is no coefficient &#39;gated&#39;" in client.get(job).text
    assert not Path("was-run").exists()


def test_users_text_stays_text(client):
    frame = answers().rename(columns={"q1": MARKUP}).drop(columns="age")
    frame["q2"] = frame["q2"].map({1: MARKUP, 2: "</textarea><b>"})
    form = upload(client, f"{MARKUP}.csv", frame.to_csv(index=False).encode()).location
    partita.select_classes(next(Path(folder.UPLOADS).glob("*/*")), name=MARKUP, **QUICK)
    for owner in ("experiments", "runs"):
        client.post(f"/{owner}/1/remarks", data={"tag": MARKUP, "note": MARKUP})
    client.post("/experiments/1/names?run=1", data={"class": 1, "name": MARKUP, "place": 1})
    typed = dict.fromkeys(["where", "missing", "k", "model", "set.prior", "find", "x"], MARKUP)
    paths = "/", "/experiments", "/experiments/1", "/experiments/1/delete", "/runs", "/runs/1"
    pages = [client.get(path) for path in (form, *paths, f"/learn/{MARKUP}")]
    pages += [client.get(path, query_string=typed) for path in ("/runs", "/runs/plot")]
    pages.append(client.post(form, data=typed, follow_redirects=True))
    for page in pages:
        assert "&lt;img src=x" in page.text, page.request.url
        assert "<img src=x" not in page.text
        assert "</textarea><b>" not in page.text
        assert "script-src 'self';" in page.headers["Content-Security-Policy"]
    figure = client.get("/experiments/1/figures/profiles.svg")
    assert "sandbox" in figure.headers["Content-Security-Policy"]


def test_uploads_have_a_stated_limit_and_place(client, home, monkeypatch):
    page = client.get("/").text
    assert "up to 500 MB" in page
    assert f"kept in {home / folder.UPLOADS}" in page
    monkeypatch.setattr(folder, "MOST_UPLOAD_BYTES", 5)
    assert "up to 500 MB" in upload(client, "a.csv").text
    client.application.config["MAX_CONTENT_LENGTH"] = 5
    assert upload(client, "a.csv").status_code == 413
    assert not Path(folder.UPLOADS).exists()


@given(st.text("a./\\~ é", min_size=1, max_size=300))
def test_an_upload_stays_in_its_folder_whatever_its_name(home, name):
    kept = home / folder.Folder(home).keep(name, io.BytesIO(b"x"))
    assert kept.resolve().parent.parent == home / folder.UPLOADS


def test_an_upload_replaces_no_other_and_only_uploads_are_removed(client):
    first, _ = upload(client, "a.csv", b"one"), upload(client, "a.csv", b"two")
    assert client.post("/uploads/remove?file=items.csv").status_code == 400
    client.post("/uploads/remove?" + first.location.partition("?")[2])
    assert [each.read_bytes() for each in Path(folder.UPLOADS).glob("*/*")] == [b"two"]
    assert Path("items.csv").exists()


def test_uploads_follow_no_link_out(client, home):
    (elsewhere := home.parent / "elsewhere").mkdir()
    Path(folder.UPLOADS).symlink_to(elsewhere)
    assert upload(client, "a.csv").status_code == 400
    assert not [*elsewhere.iterdir()]


def test_no_lock_is_held_while_a_page_is_made_and_a_writer_stops_no_page(client):
    partita.select_classes("items.csv", **QUICK)
    writer = sqlite3.connect("partita.db", timeout=0, isolation_level=None)

    def write(*_, **__):
        writer.execute("UPDATE experiment SET name = name || '!'")

    paths = "/", "/experiments", "/experiments/1", "/runs", "/runs/plot", "/runs/1"
    with closing(writer):
        with before_render_template.connected_to(write):
            assert {client.get(path).status_code for path in paths} == {200}
        writer.execute("BEGIN IMMEDIATE")
        write()
        assert "items.csv!!!!!!</h1>" in client.get("/experiments/1").text

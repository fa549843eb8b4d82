"""Looking through a store, on each kind of database."""

import re
from html import unescape

import pytest

import partita
from tests.store.conftest import new_address, server  # noqa: F401
from tests.web.serving import GATED


@pytest.fixture
def store(home, new_address):  # noqa: F811
    address = new_address()
    grid = {"gate": [0, 1, *range(3, 56)]}
    partita.cluster_variables("items.csv", plugin="gated.py", set=grid, store=address, **GATED)
    return address


def listed(page):
    return [int(each) for each in re.findall(r'href="/runs/(\d+)"', page.text)]


def test_runs_are_filtered_sorted_paged_plotted_and_compared(admitted, store):
    client, runs = admitted(store=store), partita.Store(store).runs().set_index("id")
    ids = sorted(runs.index, reverse=True)
    assert [listed(client.get(f"/runs?page={page}")) for page in (1, 2)] == [ids[:50], ids[50:]]
    found = client.get("/runs", query_string={"where": "gate < 5", "sort": "-gate", "show": "gate"})
    assert listed(found) == [*runs.query("gate < 5").sort_values("gate").index[::-1]]
    assert found.text.count("<th ") == 5
    refused = client.get("/runs?where=gait>1")
    assert "Did you mean 'gate'?" in unescape(refused.text)

    plot = client.get("/runs/plot?x=gate&y=seconds")
    done = runs.query("status == 'done'")
    assert listed(plot) == [*done.index]
    across = [float(each) for each in re.findall(r'cx="([\d.]+)%"', plot.text)]
    assert across == pytest.approx([*(3 + 94 * done["gate"] / 60)], abs=0.01)

    assert "ARI" in client.get("/compare?run=1&run=2").text
    assert "gate nine is broken" in client.get(f"/runs/{runs.query('gate == 9').index[0]}").text

    client.post("/runs/2/remarks", data={"tag": "final, best", "note": "Kept."})
    client.post("/runs/2/remarks", data={"untag": "best"})
    assert listed(client.get("/runs?where=tag=='final'")) == [2]
    assert [*partita.Store(store).remarks(2).tags] == ["final"]

    assert "with 55 runs" in client.get("/experiments/1/delete").text
    assert len(partita.Store(store).runs()) == 55
    assert "No experiments yet" in client.post("/experiments/1/delete", follow_redirects=True).text


def test_a_store_that_is_not_there_yet_reads_as_empty(admitted, home):
    client = admitted(store="new.db")
    for path in ("/", "/experiments", "/runs", "/runs/plot"):
        assert client.get(path).status_code == 200
    assert not (home / "new.db").exists()


def test_each_link_of_a_result_and_of_the_course_leads_somewhere(client):
    partita.select_classes("items.csv", k="1-2", bootstrap=0, check_samples=0)
    pages = "".join(client.get(path).text for path in ("/experiments/1", "/learn/1", "/runs/2"))
    links = {unescape(each) for each in re.findall(r'href="(/[^"#]*)', pages)}
    assert "/learn/BIC" in links
    for link in links:
        if "/figures/" not in link or "profiles" in link:
            with client.get(link, follow_redirects=True) as page:
                assert page.status_code == 200, link


@pytest.mark.parametrize(
    "path",
    [
        *("/experiments/7", "/experiments/7/delete", "/runs/99999999999999999999", "/jobs/x"),
        *("/runs?page=0", "/runs?where=(", "/compare?run=1", "/learn/nothing", "/analyse/nothing"),
        *("/analyse/tree?file=%00", "/analyse/tree?file=" + "x" * 5000, "/?folder=items.csv"),
    ],
    ids=lambda path: path[:30],
)
def test_a_wrong_address_gets_a_message(client, path):
    partita.cluster_variables("items.csv", plugin="gated.py", **GATED)
    page = client.get(path)
    assert page.status_code == 400
    assert 'id="refusal"' in page.text


def test_sweeps_and_simulation_studies_are_shown(client):
    quick = {"criterion": "avl", "permutations": 0}
    data = [{"file": "items.csv"}, {"file": "survey.csv", "columns": "q1..q4"}]
    partita.sweep({"analysis": "tree", "data": data, **quick})
    assert "survey.csv · n = 150" in client.get("/experiments/1?part=2").text
    assert len(client.get("/experiments/1/memberships.csv?part=2").text.splitlines()) == 1 + 4
    design = {"design": "counts", "items": 6, "k": 2, "replications": 2}
    partita.sweep({"analysis": "tree", "simulate": design, **quick})
    assert 'class="headline"' in client.get("/experiments/2").text
    assert client.post("/experiments/2/repeat").status_code == 400

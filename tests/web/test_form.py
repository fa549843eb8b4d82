"""The form comes from the declared options, and gives them back."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from partita.core.options.analyses import analyses
from partita.core.options.declaration import offered
from partita.core.options.reading import ReadOptions
from tests.web.serving import answers

NAMES = [*answers().columns]
AS_SHOWN = {
    "row.name": NAMES,
    "row.chosen": [0, 1, 2, 3, 4, 5, 7],
    "row.tick": [0, 1, 2, 3, 4, 5, 7],
}


def options_after(client, sent, analysis="classes"):
    address = client.post(f"/analyse/{analysis}?file=survey.csv", data=AS_SHOWN | sent).location
    return {name: v for name, v in parse_qs(urlsplit(address).query).items() if name != "file"}


def place_of_refusal(page):
    return re.findall(
        r'<(?:div|section) [^>]*id="field-([\w.]+)"', page.partition('id="refusal"')[0]
    )[-1]


@pytest.mark.parametrize("analysis", analyses())
def test_each_declared_option_has_one_field(client, analysis):
    page = client.get(f"/analyse/{analysis}?file=survey.csv").text
    for name in offered("command", analyses()[analysis], ReadOptions):
        assert page.count(f'id="field-{name}"') == 1


def test_a_plugin_and_its_parameter_appear_by_themselves(admitted):
    client = admitted(plugins=["gated.py"])
    page = client.post(
        "/analyse/tree?file=items.csv", data={"set.gate": "0,1"}, follow_redirects=True
    )
    assert page.request.args["set"] == "gate=0,1"
    assert 'value="gated"' in page.text
    assert re.search(r'name="set.gate"[^>]* value="0,1"', page.text)
    assert "gate=0,1</textarea>" not in page.text


def test_ticks_roles_and_types_become_options(client):
    assert options_after(client, {}) == {}
    assert options_after(client, {"row.tick": [0, 2]}) == {"columns": ["q1", "q3"]}
    assert options_after(client, {"row.tick": [*range(6)]}) == {"exclude": ["age"]}
    sent = {"row.role.7": "covariates", "row.type.0": "nominal", "row.tick": [*range(6)]}
    assert options_after(client, sent) == {"covariates": ["age"], "type": ["q1=nominal"]}
    page = client.get("/analyse/classes?file=survey.csv&covariates=age&type=q1=nominal").text
    assert page.count(" selected") == 2
    assert 'name="row.tick" value="7">' in page


def test_another_analysis_keeps_only_the_options_that_mean_the_same(client):
    sent = {"switch": "tree", "k": "1-4", "missing": "99"}
    assert options_after(client, sent) == {"missing": ["99"]}


@pytest.mark.parametrize(
    ("sent", "place"),
    [
        ({"k": "many"}, "k"),
        ({"starts": "0"}, "starts"),
        ({"row.tick": [], "run": ""}, "rows"),
        ({"row.role.6": "id", "row.role.7": "id", "run": ""}, "id"),
    ],
)
def test_a_refusal_is_beside_its_field(client, sent, place):
    page = client.post(
        "/analyse/classes?file=survey.csv", data=AS_SHOWN | sent, follow_redirects=True
    )
    assert place_of_refusal(page.text) == place


def test_a_doubted_code_is_settled_in_place(client):
    frame = answers()
    frame.loc[:9, ["q1", "q2", "q3"]] = -99
    frame.to_csv("coded.csv", index=False)
    page = client.get("/analyse/classes?file=coded.csv").text
    assert place_of_refusal(page) == "missing"
    assert "-99 (10)" in page
    settled = client.get("/analyse/classes?file=coded.csv&missing=-99").text
    assert 'id="refusal"' not in settled
    assert settled.count("6.7%") == 3


@pytest.mark.parametrize("name", ["empty.csv", "broken.sav", "broken.xlsx"])
def test_a_file_that_cannot_be_read_gets_a_message(client, name):
    Path(name).write_bytes(b"" if name == "empty.csv" else b"\x00\x01nonsense")
    assert 'id="refusal"' in client.get(f"/analyse/classes?file={name}").text


def test_the_items_of_a_wide_file_are_listed_as_options_name_them(client):
    names = {f"q{at + 1}": f"{'abc'[at % 3]}_w{at // 3 + 1}" for at in range(6)}
    answers().rename(columns=names).to_csv("wide.csv", index=False)
    page = client.get("/analyse/transitions?file=wide.csv&wave=*_w%23&columns=a,b").text
    assert re.findall(r"checked><span><b>(\w+)", page) == ["a", "b"]
    assert 'id="refusal"' not in page


def test_a_form_offers_the_plugins_that_suit_its_analysis(client):
    def boxes(analysis):
        page = client.get(f"/analyse/{analysis}?file=survey.csv").text
        return set(re.findall(r'value="(\w+)"', page)) | set(re.findall(r'name="(set\.\w+)"', page))

    classes, tree = boxes("classes"), boxes("tree")
    assert {"gaussian", "logit", "bic", "set.variances"} <= classes
    assert not {"gaussian_growth", "markov", "cophenetic", "set.degree"} & classes
    assert "cophenetic" in tree
    assert "bic" not in tree

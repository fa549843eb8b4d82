"""The course, and that its exercises show what it says they do."""

import json
import re
import shlex

import pytest

import partita
from partita.api.course.syllabus import ALIASES, IDEA, chapters
from partita.core.plugins.registry import Registry
from tests.plugin_examples import written

COURSE = chapters(Registry())
TOPICS = [topic for chapter in COURSE for topic in chapter.topics]
IDEAS = {topic.name: topic for topic in TOPICS if topic.kind == IDEA}


def shown(document):
    return next(run for run in document["runs"] if run["id"] == document["recommended"])


def metric(document, name):
    return [run["metrics"].get(name) for run in document["runs"]]


def best_k(document, name):
    return next(r["params"]["k"] for r in document["runs"] if r["id"] == document["best"][name])


def sizes(document):
    return sorted(map(len, shown(document)["clusters"]))


def joins(document, *names):
    return any(set(names) <= set(cluster) for cluster in shown(document)["clusters"])


def tails(document):
    return [level["l"] for level in shown(document)["levels"]]


def stat_at(document, k):
    return next(level["stat"] for level in shown(document)["levels"] if level["k"] == k)


CLAIMS = {
    "clustering": lambda tree, classes: (sizes(tree), best_k(classes, "bic")) == ([4, 4, 4], 4),
    "similarity": lambda *trees: (
        [joins(tree, "often_lonely", "made_friends") for tree in trees] == [False, True]
    ),
    "monotone": lambda both: len(set(metric(both, "cophenetic"))) == 1,
    "distribution-equivalence": lambda four: (
        four["runs"][1]["linkage"] == four["runs"][3]["linkage"]
        and metric(four, "cophenetic")[0] != metric(four, "cophenetic")[2]
    ),
    "scales": lambda local, whole: min(tails(local)) < 1e-60 and min(tails(whole)) > 0.01,
    "chaining": lambda sl, avl: (sizes(sl), sizes(avl)) == ([1, 1, 1, 21], [5, 6, 6, 7]),
    "cutting": lambda tree: stat_at(tree, 4) < stat_at(tree, 3) > stat_at(tree, 2),
    "noise": lambda tree, default: (
        min(metric(tree, "stat")) > 4
        and min(metric(tree, "p_value")) > 0.2
        and sizes(default) == [16]
    ),
    "one-scale": lambda published, default: (
        len(sizes(published)) > 1 and (sizes(default), default["evidence"]) == ([4], "one scale")
    ),
    "likelihood": lambda fits: (
        [5 * r["metrics"]["best_replicated"] > r["metrics"]["n_starts"] for r in fits["runs"]]
        == [True, True, False, False]
    ),
    "fit-and-separation": lambda fits: (
        (best_k(fits, "bic"), best_k(fits, "icl"), round(metric(fits, "entropy")[2], 1))
        == (3, 1, 0.4)
    ),
    "stability": lambda fit: (
        metric(fit, "stability_ari")[0] > 0.8 and "dissolves" in " ".join(fit["reasons"])
    ),
    "blrt": lambda fits: metric(fits, "blrt_p")[1] == 0.05 < metric(fits, "blrt_p")[2],
    "missing-answers": lambda fits: (fits["n"], best_k(fits, "bic")) == (300, 3),
    "choosing-k": lambda fits: 6 > best_k(fits, "bic") > best_k(fits, "asw"),
    "evidence": lambda fits: (
        fits["evidence"] == "continuum"
        and shown(fits)["metrics"]["entropy"] > 0.75
        and shown(fits)["metrics"]["rival_margin"] < -100
    ),
    "robustness": lambda trees: len({json.dumps(r["clusters"]) for r in trees["runs"]}) > 1,
    "log-linear": lambda models: (
        "clear_lectures*useful_feedback + made_friends" in shown(models)["params"].values()
    ),
}


@pytest.mark.parametrize("name", IDEAS)
def test_an_exercise_runs_and_shows_what_is_promised(name, cli, cli_json):
    making, *analyses = map(shlex.split, re.findall("^    partita (.*)", IDEAS[name].text, re.M))
    cli(*making)
    assert analyses
    if name in CLAIMS:
        assert CLAIMS[name](*(cli_json(*words, "--no-store") for words in analyses))
    else:
        assert all(cli(*words, "--no-store").stdout for words in analyses)


def test_each_plugin_is_in_a_chapter_and_each_topic_can_be_read(cli):
    assert {(p.kind, p.name) for p in Registry().every()} <= {(t.kind, t.name) for t in TOPICS}
    assert set(ALIASES.values()) <= {topic.name for topic in TOPICS}
    contents = cli("explain").stdout
    assert max(map(len, contents.splitlines())) <= 80
    for topic in TOPICS:
        assert topic.name in contents
        assert topic.summary in " ".join(str(partita.explain(topic.name)).split())


@pytest.mark.parametrize(
    ("asked", "headings"),
    [
        ("AVB", ["avb (criterion)"]),
        ("mixed", ["mixed (coefficient)", "mixed (model)"]),
        ("model mixed", ["mixed (model)"]),
        ("p_value", ["noise"]),
        ("validity link", ["validity-link"]),
        ("xi", ["vl (criterion)", "lance-williams (criterion)"]),
        (1, ["1. What clustering asks", "clustering"]),
    ],
)
def test_a_topic_is_found_by_what_a_student_would_type(asked, headings):
    assert [line for line, is_heading in partita.explain(asked).lines() if is_heading] == headings


def test_a_misspelt_topic_gets_the_nearest(cli):
    assert "Did you mean 'chaining'?" in cli("explain", "chainig", status=2).stderr


def test_a_docstring_shows_as_typed_and_keeps_its_lists(cli):
    text = "[bold]a*b*c <i>\\x1b[2J\n\n    - one\n    - two\n    "
    file = written("overlap.py", ("Mass that two profiles have in common.", text))
    assert (
        "[bold]a*b*c <i>�[2J\n\n- one\n- two\n"
        in cli("explain", "overlap", "--plugin", file).stdout
    )

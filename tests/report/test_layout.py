"""No text overlaps another or leaves the figure, and users' words are drawn as typed."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import partita
from partita.report.canvas import styled
from partita.report.catalogue import every_plot, figure_of, plots_of
from partita.report.labels import distinct_labels, label
from tests.pictures import ANSWERS, HOSTILE, LONG, QUICK, drawn_text, layout_faults, ratings, worded

MANY_LONG = [f"{LONG[at % 2]} {at}" for at in range(200)]


def faults(result, *names):
    part = result._subject().parts[0]
    plots = [every_plot(part)[name] for name in names] or plots_of(part)
    with styled(alone=True):
        found = {plot.name: layout_faults(figure_of(part, plot)) for plot in plots}
    return {name: each for name, each in found.items() if each}


def words(result, name):
    with styled(alone=True):
        part = result._subject().parts[0]
        figure = figure_of(part, every_plot(part)[name])
        return [line for line, _ in drawn_text(figure)]


def test_the_judge_sees_overlap_and_cutting():
    figure = Figure(layout="constrained")
    figure.subplots()
    for x, text in (0.5, "one"), (0.51, "two"), (0.99, "outside"):
        figure.text(x, 0.5, text)
    assert layout_faults(figure) == ["'outside' is cut off", "'one' overlaps 'two'"]


def test_awkward_names(study, tree):
    assert faults(study) == {}
    assert faults(tree) == {}


def test_three_variables():
    frame = worded(ratings(3, 2, names=LONG))
    assert (
        faults(partita.select_classes(frame, k=2, bootstrap=0, **QUICK)[2], "items", "profiles")
        == {}
    )
    found = partita.cluster_variables(frame, criterion="avb", permutations=0, no_store=True)
    assert faults(found, "dendrogram", "levels", "similarity") == {}


def test_two_hundred_variables_and_ten_classes():
    frame = ratings(200, 10, 200, MANY_LONG)
    fit = partita.select_classes(frame, k=10, bootstrap=0, **QUICK)[10]
    fit.rename(dict(enumerate([*HOSTILE, LONG[1]], 1)))
    assert faults(fit, "items", "profiles", "components", "silhouettes", "missing") == {}
    found = partita.cluster_variables(frame, criterion="avl", permutations=0, no_store=True)
    assert faults(found, "dendrogram", "levels", "similarity") == {}


def test_items_of_every_kind():
    frame = ratings(5, 2, missing=0)
    frame["age"], frame["many"] = frame.q0 * 7.3 + frame.index / 50, frame.q1 + frame.index % 14
    frame["pet"] = frame.q2.map({1: "cat", 2: "dog", 3: "$x^{", 4: "cat"})
    frame["q3"], frame["q4"] = (frame.q3 > 2) * 1, worded(frame[["q4"]]).q4
    mixed = partita.select_classes(frame, k=2, bootstrap=0, **QUICK)[2]
    assert faults(mixed, "items", "profiles", "components", "likert") == {}
    assert "pet: $x^{" in words(mixed, "items")


@pytest.mark.parametrize("ways", [2, 3, 4])
def test_mosaics(ways):
    frame = worded(ratings(ways, 3, names=HOSTILE, missing=0)).value_counts().reset_index()
    frame["count"] = frame["count"] * 5 + 3
    found = partita.analyse_table(frame, weight="count", model="independence", no_store=True)
    assert faults(found) == {}
    assert {*HOSTILE[:ways], *ANSWERS[:3]} <= set(words(found, "mosaic"))


def test_a_mosaic_names_each_of_many_unequal_categories():
    counts = pd.DataFrame({f"column {at}": [3 + at**3, 40, 4] for at in range(25)}, ["a", "b", "c"])
    found = partita.analyse_table(counts, layout="counts", no_store=True)
    assert faults(found) == {}
    assert set(counts) <= set(words(found, "mosaic"))


@pytest.mark.parametrize("name", ["profiles", "items", "power", "likert", "missing"])
def test_names_are_drawn_as_typed(study, name):
    assert set(HOSTILE) <= set(words(study, name))


def test_names_in_trees_and_keys_are_drawn_as_typed(study, tree):
    for name in "dendrogram", "similarity", "tanglegram", "consensus":
        assert set(HOSTILE) <= {line.removesuffix(" (−)") for line in words(tree, name)}
    assert set(ANSWERS) <= set(words(study, "items"))


def test_a_long_name_keeps_both_its_ends():
    assert label("a" * 30 + " middle " + "z" * 30, 21) == "a" * 10 + "…" + "z" * 10
    assert label("one two three four five six seven", 9, 2) == "one two\nthre…even"
    assert label("bell\x07\nand line") == "bell and line"


def test_names_that_differ_only_in_the_middle_keep_that_part():
    stem = "In the last twelve months, how often did you see your {} outside work or school hours?"
    names = [stem.format(who) for who in ("mother", "father", "father-in-law")]
    names[0] += " (−)"
    shown = distinct_labels(names, 44)
    assert [each.split("…")[1].split()[0] for each in shown] == [
        "mother",
        "father",
        "father-in-law",
    ]


@given(st.sets(st.text("ab", min_size=1, max_size=4), max_size=8), st.integers(9, 52))
def test_no_two_names_look_alike(middles, width):
    names = ["x" * 70 + ("y" * 40).join(middle) + "z" * 70 for middle in middles]
    shown = distinct_labels(names, width)
    assert len(set(shown)) == len(names)
    assert all(len(each) <= width + len(" (1)") for each in shown)

from pathlib import Path

import pandas as pd
import pytest

import partita
from tests.pictures import Page

FIT = "--k", 2, "--starts", 4, "--bootstrap", 0


def test_names_and_order_are_remembered_and_used_everywhere(cli, cli_json, survey):
    cli("classes", survey, *FIT)
    cli("name", 1, "[bold]Keen", "Wary", "--order", "Wary")
    again = cli("classes", survey, *FIT, "--export", "own.csv", "--report", "page.html").stdout
    page = Page(Path("page.html"))
    for shown in again, cli("show", 1).stdout, page.text, " ".join(page.words_in("items")):
        assert 0 <= shown.index("Wary") < shown.index("[bold]Keen")
    classes = cli_json("show", 1)["classes"]
    assert [(each["class"], each["name"]) for each in classes] == [(2, "Wary"), (1, "[bold]Keen")]
    cli("predict", 1, survey, "--export", "new.csv")
    for file in "own.csv", "new.csv":
        rows = pd.read_csv(file)
        assert set(zip(rows["class"], rows["class_name"], strict=True)) == {
            (1, "[bold]Keen"),
            (2, "Wary"),
        }


def test_one_name_can_change_and_all_can_be_forgotten(cli, survey):
    fit = partita.select_classes(survey, k=2, starts=4, bootstrap=0).recommended
    assert fit.rename(["a", "b"], order=[2]) is fit
    cli("name", 1, "1=x = y")
    assert list(partita.Store().run(1).class_names.items()) == [(2, "b"), (1, "x = y")]
    cli("name", 1, "--reset")
    assert list(partita.Store().run(1).class_names.items()) == [(1, ""), (2, "")]


def test_names_are_not_given_to_another_run_of_that_id(survey):
    fit = partita.select_classes(survey, k=2, starts=4, bootstrap=0).recommended
    Path("partita.db").unlink()
    partita.select_classes(survey, k=2, starts=4, bootstrap=0, seed=1)
    with pytest.raises(partita.InputError, match="no longer this fit"):
        fit.rename(["a", "b"])


def test_wrong_names_change_nothing(cli, survey):
    cli("classes", survey, *FIT)
    cli("tree", survey, "--criterion", "sl", "--permutations", 0)
    cli("name", 1, "a", "b")
    for words, message in [
        ([1, "only"], "has 2 classes"),
        ([1, "3=c"], "no class 3"),
        ([1, "2=a"], "Two classes would be called 'a'"),
        ([1, "2", "1"], "taken for a class's number"),
        ([1, "1=c", "d"], "NUMBER=NAME"),
        ([1, "--order", "1,a"], "twice"),
        ([max(partita.Store().runs().id), "a", "b"], "no classes to name"),
    ]:
        assert message in cli("name", *words, status=2).stderr
    assert partita.Store().run(1).class_names == {1: "a", 2: "b"}

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from partita import InputError
from partita.core.reading import code_like, read_table

ROWS = 120
SECRET = "I don't know if the zebra ward will keep me"
FAST = ["--k", 2, "--bootstrap", 0, "--starts", 2]


def survey(name, written, usual=(None,)):
    drawn = np.random.default_rng(0).integers(1, 4, (ROWS, 4))
    column = np.resize(np.array(usual, object), ROWS)
    column[10 : 10 + len(written)] = written
    return pd.DataFrame(drawn, columns=["q1", "q2", "q3", "q4"]).assign(**{name: column})


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("q5", [SECRET]),
        ("q5", [SECRET, SECRET, *["no"] * 11, *["nothing"] * 8]),
        ("q5", ["zebra keeper", "midwife", *["nurse"] * 4]),
        ("q5_TEXT", ["zebra keeper", *["nurse"] * 4, *["cook"] * 4]),
        ("q5 other, please specify", ["zebra keeper", *["nurse"] * 4, *["cook"] * 4]),
    ],
)
def test_a_sparse_comment_box_is_no_item(name, written):
    frame, span = survey(name, written), f"q1..{name}"
    for options in (
        {"keep": "constant"},
        {"columns": list(frame)},
        {"type": f"{span}=nominal"},
        {"recode": f"{span}: =0"},
    ):
        table = read_table(frame, **options)
        assert table.names == ["q1", "q2", "q3", "q4"]
        assert "zebra" not in repr(table.dataset)
    assert name in read_table(frame, type={name: "nominal"}, keep="constant").names


@pytest.mark.parametrize(
    "written",
    [
        ["Agree"] * 9 + ["Neither agree nor disagree", "Disagree"],
        ["Yes"] * 9 + ["No"] * 5 + ["Prefer not to say"],
        ["Paid by the hour"] * 9 + ["Paid by the month"] * 5 + ["Paid by the piece"],
    ],
)
def test_a_question_that_few_were_asked_stays(written):
    categories = read_table(survey("q5", written)).column("q5").categories
    assert set(categories) == {
        word.replace("Paid by the piece", "(rare answer 1)") for word in written
    }
    assert set(read_table(survey("q5", written), type="q5=nominal").column("q5").categories) == set(
        written
    )


@pytest.mark.parametrize("option", ["--covariates", "--outcomes", "--truth"])
def test_a_comment_box_is_refused_beside_the_items(cli, option):
    survey("box", [SECRET, "no", "no", "no"]).to_csv("data.csv", index=False)
    output = cli("classes", "data.csv", *FAST, option, "box", status=2).output
    assert "free text" in output
    assert "zebra" not in output


@pytest.mark.parametrize(
    "written", [[SECRET], ["zebra"], ["zebra"] * 2, ["zebra keeper", "midwife", "pilot"]]
)
def test_answers_written_beside_the_options_count_but_are_not_quoted(written):
    frame = survey("job", written, usual=["Nurse", "Cook"])
    table, plain = read_table(frame), read_table(frame, type="job=nominal")
    np.testing.assert_array_equal(table.numbers(), plain.numbers())
    assert {"Nurse", "Cook"} < set(table.column("job").categories)
    assert "zebra" not in repr(table.dataset)
    assert "zebra" not in repr(code_like(frame, table.dataset.variables).notes)


@pytest.mark.parametrize(
    ("usual", "options"),
    [
        (["Nurse", "Cook"], {"recode": "job: Nurze=1"}),
        (["Nurse", "Cook"], {"where": "job == 'Nurze'"}),
        (["Nurse", "Cook"], {"type": "job=Nurse<Cook"}),
        (range(20, 60), {}),
    ],
)
def test_no_message_quotes_a_sentence(usual, options):
    with pytest.raises(InputError) as refusal:
        read_table(survey("job", [SECRET], usual), **options)
    assert "zebra" not in str(refusal.value)


def test_comments_that_everyone_wrote_do_not_label_the_rows():
    table = read_table(survey("why", [], [f"{SECRET} {at}" for at in range(ROWS)]))
    assert table.row_labels is None
    assert "why" not in table.names


def test_neither_the_store_nor_the_output_holds_own_words(cli):
    frame = survey("job", [SECRET], ["Nurse", "Cook"]).assign(box=survey("x", [SECRET])["x"])
    frame.to_csv("data.csv", index=False)
    shown = cli("inspect", "data.csv").output
    for more in ([], ["--truth", "job"], ["--outcomes", "job"]):
        shown += cli("classes", "data.csv", *FAST, *more, "--store", "runs.db").output
    stored = b"".join(path.read_bytes() for path in Path().glob("runs.db*"))
    assert b"Nurse" in stored
    assert b"zebra" not in stored
    assert "zebra" not in shown


def test_a_comment_box_that_is_typed_keeps_its_sentences_to_itself():
    table = read_table(survey("box", [SECRET, "no", "fine"]), type="box=nominal")
    assert set(table.column("box").categories) == {"(rare answer 1)", "no", "fine"}


def test_rarity_counts_respondents_and_not_rows():
    frame = survey("job", ["Pilot"], usual=["Nurse", "Cook"]).assign(w=3)
    assert "Pilot" in read_table(frame, weight="w").column("job").categories

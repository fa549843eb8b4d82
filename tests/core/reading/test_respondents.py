import numpy as np
import pandas as pd
import pytest

from partita import InputError
from partita.core.reading import read_table

ROWS = 200


def ratings(low=1, high=5, columns=4):
    drawn = np.random.default_rng(0).integers(low, high + 1, (ROWS, columns))
    return pd.DataFrame(drawn, columns=[f"q{at}" for at in range(1, columns + 1)])


@pytest.mark.parametrize(
    ("person", "question", "numbered"),
    [("respondent", "question", False), ("id", "name", False), ("who", "item", True)],
)
def test_one_row_for_each_answer_stops(person, question, numbered):
    long = ratings().rename_axis(person).reset_index().melt(person, var_name=question)
    if numbered:
        long[question] = long[question].str[1:].astype(int)
    long["sex"] = long[person] % 2
    with pytest.raises(InputError, match=f"one for each '{question}'"):
        read_table(long.sample(frac=0.9, random_state=0))
    assert read_table(long, columns=[question, "value"]).rows == len(long)


@pytest.mark.parametrize(("name", "waves"), [("time", [1, 2]), ("wave", ["pre", "post"])])
def test_a_panel_is_read(name, waves):
    panel = ratings(columns=1).assign(id=np.arange(ROWS) // 2, **{name: np.resize(waves, ROWS)})
    assert read_table(panel).rows == ROWS


@pytest.mark.parametrize("high", [4, 5, 7])
def test_a_rare_zero_below_every_scale_stops(high):
    clean = ratings(high=high)
    skipped = np.random.default_rng(1).random(clean.shape) < 0.02
    coded = clean.mask(skipped, 0)
    with pytest.raises(InputError, match="--missing 0"):
        read_table(coded)
    assert read_table(coded, missing=0).fingerprint == read_table(clean.mask(skipped)).fingerprint
    assert read_table(coded, keep="codes").column("q1").scores[0] == 0


@pytest.mark.parametrize("chance", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("high", [3, 4, 6])
def test_a_scale_that_thins_out_towards_zero_is_read(high, chance):
    drawn = np.random.default_rng(0).binomial(high, chance, (1000, 6))
    assert "no answer is missing" in read_table(drawn).notes[0]


@pytest.mark.parametrize("separator", [",", ";"])
def test_tick_lists_keep_their_labels(separator, answers):
    frame = ratings().assign(travel=np.resize(["1", "2,5", "1,2,4", "3", "2", "1,10"], ROWS))
    frame.to_csv("ticks.csv", sep=separator, index=False)
    table = read_table("ticks.csv")
    assert answers(table, "travel") == frame["travel"].tolist()
    assert "decimal" not in " ".join(table.notes)


@pytest.mark.parametrize(("separator", "pair"), [(",", "1,5"), (";", "1,3"), ("\t", "1,3")])
def test_pairs_that_may_be_ticks_or_decimals_stop(separator, pair):
    frame = ratings().assign(travel=np.resize(["1", pair, "3", "5"], ROWS))
    frame.to_csv("ticks.csv", sep=separator, index=False)
    with pytest.raises(InputError, match="ticked options"):
        read_table("ticks.csv")


@pytest.mark.parametrize(
    ("box", "cells", "status", "states"),
    [
        ("sym___{}", [0, 1], "symptoms_complete", [0, 2]),
        ("Pain (choice={})", ["Unchecked", "Checked"], "Complete?", ["Incomplete", "Complete"]),
    ],
)
def test_unopened_redcap_forms_stop(box, cells, status, states):
    opened = np.arange(ROWS) < 150
    ticks = ratings(0, 1).to_numpy() * opened[:, None]
    frame = pd.DataFrame(np.array(cells)[ticks], columns=[box.format(at) for at in range(4)])
    frame.insert(0, "record_id", np.arange(ROWS))
    frame[status] = np.array(states)[opened.astype(int)]
    with pytest.raises(InputError, match="50 rows") as refusal:
        read_table(frame)
    condition = str(refusal.value).split("--where '")[1].split("'")[0]
    assert read_table(frame, where=condition).rows == 150
    assert read_table(frame, keep="codes").rows == ROWS


def test_the_records_of_kobo_are_left_out():
    names = ["_status", "_submitted_by", "__version__", "_validation_status"]
    frame = ratings().assign(**dict.fromkeys(names, np.resize(["a", "b"], ROWS)))
    assert read_table(frame).fingerprint == read_table(ratings()).fingerprint


def test_a_rare_zero_stops_where_1_is_rare_too():
    rng = np.random.default_rng(0)
    latent = 3.8 + rng.normal(0, 0.8, (1000, 1)) + rng.normal(0, 0.6, (1000, 6))
    clean = pd.DataFrame(np.clip(latent.round(), 1, 5))
    with pytest.raises(InputError, match="--missing 0"):
        read_table(clean.mask(rng.random(clean.shape) < 0.02, 0))
    np.testing.assert_array_equal(read_table(clean - 1).numbers(), clean - 1)


@pytest.mark.parametrize("questions", [[1, 2, 3, 4], ["a", "b", "c", "d"]])
def test_a_column_of_values_beside_response_times_is_one_row_for_each_answer(questions):
    rng = np.random.default_rng(0)
    long = pd.DataFrame({"pid": np.repeat(range(30), 4), "name": questions * 30})
    with pytest.raises(InputError, match="Reshape"):
        read_table(long.assign(value=rng.integers(1, 6, 120), rt=rng.random(120)))


@pytest.mark.parametrize("ticks", [["1", "5,1", "2,3"], ["1,2", "1,5", "2,3"]])
def test_pairs_of_ticks_stop_in_any_order(saved, ticks):
    with pytest.raises(InputError, match="ticked options"):
        read_table(saved(ratings().assign(t=np.resize(ticks, ROWS)).to_csv(index=False)))


def test_a_column_called_response_makes_no_long_file():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"sex": [1, 2] * 30, "age": rng.random(60), "response": [1, 2, 3] * 20})
    assert read_table(frame).names == list(frame)

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import partita
from partita.core.reading import read_table
from partita.core.reading.selection import Header

ITEMS = [f"At work, how true... is this: [{word}]" for word in ("Calm", "Busy", "Safe", "Proud")]
AGE, PAY, SITE = "Age, in years", "Pay, net, monthly", "Site, if any"
FAST = {"k": 2, "bootstrap": 0, "starts": 3}


@pytest.fixture
def form():
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 2, 300)
    frame = pd.DataFrame({name: 1 + rng.binomial(2, 0.15 + 0.7 * kind) for name in ITEMS})
    frame[AGE], frame[PAY] = rng.normal(40 + 3 * kind, 5), rng.normal(9 + kind, 2)
    frame[SITE], frame["sex"] = rng.integers(0, 60, 300), rng.integers(0, 2, 300)
    frame.to_csv("form.csv", index=False)
    return frame


@given(st.lists(st.text("ab, ", max_size=6), min_size=1, max_size=5), st.randoms())
def test_joined_names_select_their_columns(middles, random):
    header = Header([f"q{at}{middle}z" for at, middle in enumerate(middles)])
    wanted = random.sample(header.names, random.randint(1, len(middles)))
    assert header.select(",".join(wanted)) == header.select(wanted) == wanted
    assert header.separated(", ".join(wanted)) == wanted
    assert header.select(f"{header.names[0]}..{header.names[-1]}") == header.names


def test_ranges_patterns_and_settings_take_such_names(form):
    span = f"{ITEMS[0]}..{ITEMS[-1]}"
    assert read_table(form, columns=f"sex,{span},{AGE}").names == ["sex", *ITEMS, AGE]
    assert read_table(form, columns="At work, how*,sex").names == [*ITEMS, "sex"]
    table = read_table(form, columns=span, recode=f"{span}: 3=2", reverse=",".join(ITEMS[:2]))
    assert (table.column(ITEMS[1]).numbers() == 3 - form[ITEMS[1]].clip(upper=2)).all()


@pytest.mark.parametrize("covariates", [[AGE, "sex"], f"{AGE},sex"])
@pytest.mark.parametrize(
    "more", [{"outcomes": PAY, "group": SITE}, {"covariate_method": "one-step"}]
)
def test_covariates_give_the_odds_of_plain_names_and_run_again(form, covariates, more):
    found = partita.select_classes("form.csv", columns=ITEMS, covariates=covariates, **FAST, **more)
    plain = form.rename(columns={AGE: "age"})
    twin = partita.select_classes(plain, columns=ITEMS, covariates="age,sex", **FAST, **more)
    ours, theirs = (each.recommended.odds_ratios.select_dtypes("number") for each in (found, twin))
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-6)
    assert AGE in found.recommended.odds_ratios.index.get_level_values("term")
    assert partita.rerun(experiment=1).reproduced


def test_an_estimator_takes_such_covariates(form):
    model = partita.LatentClasses(k=2, starts=3, covariates=[AGE]).fit(form[[*ITEMS, AGE]])
    assert AGE in model.findings_["odds_ratios"]["term"].tolist()


def test_the_command_in_a_page_and_a_study_give_the_same_runs(form, cli_json):
    names = {"columns": ITEMS, "reverse": ITEMS[:2], "covariates": [AGE, PAY]}
    words = [word for key, each in names.items() for word in (f"--{key}", ",".join(each))]
    words += [f"--{key}={value}" for key, value in FAST.items()]
    first = cli_json("classes", "form.csv", *words, "--report", "page.html")
    command = re.search(r"partita classes form\.csv[^<]*", Path("page.html").read_text("utf-8"))
    assert cli_json(*shlex.split(html.unescape(command[0]))[1:])["runs"] == first["runs"]
    study = {"analysis": "classes", "data": "form.csv", **names, **FAST}
    assert partita.sweep(study, dry_run=True).to_do == 0

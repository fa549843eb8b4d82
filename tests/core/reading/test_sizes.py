"""Numbers too large or too small to square are refused where they are read, for every analysis."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import partita
from partita.core.reading import read_table


def two_topics():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 2)).repeat(3, axis=1) + rng.normal(0, 0.5, (60, 6))
    return pd.DataFrame(values, columns=list("abcdef")).mask(rng.random((60, 6)) < 0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("command", ["tree", "classes"])
@pytest.mark.parametrize(("unit", "fault"), [(1e170, "large"), (-1e80, "large"), (1e-170, "small")])
def test_each_analysis_refuses_them(cli, tmp_path, command, unit, fault):
    frame = two_topics()
    frame.assign(c=frame["c"] * unit).to_csv(file := tmp_path / "odd.csv", index=False)
    result = cli(command, file, status=2)
    assert f"too {fault} to compute with" in result.output
    assert "column 'c'" in result.output


@pytest.mark.parametrize("unit", [1e170, 1e-170])
def test_the_estimator_of_trees_refuses_them(unit):
    with pytest.raises(partita.InputError, match="to compute with"):
        partita.VariableTree().fit(two_topics().to_numpy() * unit)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("coefficient", ["pearson", "mixed"])
@pytest.mark.parametrize("unit", [1e49, 1e-49])
def test_units_within_the_limits_change_no_tree(coefficient, unit):
    tree = partita.VariableTree(2, coefficient=coefficient)
    assert_allclose(tree.fit(two_topics() * unit).linkage_, tree.fit(two_topics()).linkage_)


def test_a_huge_code_can_be_declared_missing_and_one_tiny_value_is_a_number():
    frame = two_topics()
    frame.loc[:1, "a"] = 1e99, 1e-200
    values = read_table(frame, missing="1e99").column("a").values
    np.testing.assert_array_equal(values[:2], [np.nan, 1e-200])

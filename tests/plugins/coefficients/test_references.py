"""Values from R's packages and from the definitions, on public data."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform
from scipy.special import ndtr

from partita import InputError, read_table
from tests.plugins.coefficients.building import BUILT_IN, measure, table_of


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "hierarchies.json").read_text())


def values_of(shared, case):
    return pd.read_csv(shared / "data" / case["file"])[case["variables"]]


def close(found, expected):
    assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("section", "data", "name"),
    [
        ("lla", "usarrests", "pearson"),
        ("lla", "mtcars", "pearson"),
        ("affinity", "freq_author", "affinity"),
        ("affinity", "freq_smoke", "affinity"),
    ],
)
def test_numeric_coefficients(shared, reference, section, data, name):
    case = reference[section][data]
    similarity = measure(name, table_of(values_of(shared, case)))
    close(similarity.s, case["raw"])
    close(similarity.z, case["z_pair"])
    close(ndtr(similarity.link_z("global")), case["p_global"])
    close(ndtr(similarity.link_z("local")), case.get("p_pair", ndtr(case["z_pair"])))


@pytest.mark.parametrize("data", ["bin_zoo", "bin_sipoo"])
def test_poisson_form(shared, reference, data):
    case = reference["lla"][data]
    table = table_of(values_of(shared, case), "ordinal")
    similarity = measure("jaccard", table, null_model="poisson")
    close(similarity.z, case["z_pair"])
    close(ndtr(similarity.link_z("global")), case["p_global"])


def test_fixed_margins_form(shared, reference):
    case = reference["lla"]["bin_zoo"]
    table = table_of(values_of(shared, case), "ordinal")
    close(measure("dice", table).z, case["z_pair_hypergeometric"])


def test_affinity_enumeration(reference):
    case = reference["affinity_enumeration"]
    similarity = measure("affinity", table_of(case["table"]))
    close(similarity.s, case["raw"])
    close(similarity.z, case["z_pair"])


@pytest.mark.parametrize("name", ["nominal", "ordinal"])
def test_categorical(shared, reference, name):
    case = reference["categorical"]
    similarity = measure(name, table_of(values_of(shared, case), "ordinal"))
    close(similarity.s, case[name]["raw"])
    close(similarity.z, case[name]["z_pair_exact"])
    tiny = case[name]["enumeration"]
    z = measure(name, table_of(np.c_[tiny["x"], tiny["y"]], "ordinal")).z
    close(z, (tiny["raw"] - tiny["mean"]) / np.sqrt(tiny["variance"]))


def test_mixed(shared, reference):
    case = reference["clustofvar"]["mixed_wine"]
    frame = values_of(shared, case)
    for name in case["nominal"]:
        frame[name] = pd.factorize(frame[name])[0]
    kinds = ["nominal" if name in case["nominal"] else "continuous" for name in frame]
    close(measure("mixed", table_of(frame, kinds)).s, case["similarity"])


def test_polychoric(shared, reference):
    case = reference["polychoric"]
    frame = values_of(shared, case | {"file": "bfi.csv"}).dropna()
    rho = measure("polychoric", table_of(frame, "ordinal")).s
    assert_allclose(rho, case["rho_definition"], atol=1e-7)


@pytest.mark.parametrize(
    "name", ["clean", "constant_column", "missing_cells", "strong_correlations"]
)
def test_awkward_inputs(shared, name):
    cases = json.loads((shared / "inputs" / "expected.json").read_text())
    case = next(case for case in cases if case["file"] == f"tree_{name}.csv")
    table = read_table(shared / "inputs" / case["file"], id="id", columns=case["columns"])
    expected = squareform(case["expected"]["similarity_matrix"], checks=False)
    similarity = measure("pearson", table)
    assert_allclose(similarity.s, expected, atol=1e-6)
    if name == "strong_correlations":
        assert (np.argsort(similarity.link_z("local")) == np.argsort(expected)).all()


def test_affinity_refuses_the_negative_input(shared):
    table = read_table(shared / "inputs" / "tree_negative_values.csv", id="id")
    with pytest.raises(InputError, match=r"'a1' has negative values.*pearson"):
        BUILT_IN["affinity"]().check(table)

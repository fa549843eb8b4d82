"""What the plots draw is what the results say."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import partita
from partita.core.reading import read_table
from partita.report.classes.plots.separation import draw_outlines, principal_components
from partita.report.palette import colour
from partita.report.table.plots import tiles
from tests.pictures import HOSTILE, QUICK, Page, ratings


def ticks(ax):
    return [each.get_text() for each in ax.get_yticklabels()]


def widths(patch):
    return np.ptp(patch.get_path().vertices.reshape(-1, 5, 2)[:, :4, 0], axis=1)


@pytest.fixture(scope="module")
def frame():
    return ratings(7, 3, missing=0)


@pytest.fixture(scope="module")
def fit(frame):
    return partita.select_classes(frame, k=3, bootstrap=0, **QUICK)[3]


def test_profiles_are_the_posterior_means(frame):
    fit = partita.select_classes(frame, k=3, bootstrap=0, **QUICK | {"tol": 1e-12})[3]
    ax, weights = fit.plot_profiles(), fit.posteriors.to_numpy()
    assert ticks(ax) == list(frame)
    expected = weights.T @ frame.to_numpy() / weights.sum(axis=0)[:, None]
    assert_allclose([line.get_xdata() + 1 for line in ax.lines], expected)


def test_profiles_of_measurements_are_standardised(frame):
    measured = (frame + np.random.default_rng(0).normal(size=frame.shape)) * np.arange(1, 8)
    fit = partita.select_classes(measured, k=2, bootstrap=0, **QUICK)[2]
    weights = fit.posteriors.to_numpy()
    expected = weights.T @ scale(measured) / weights.sum(axis=0)[:, None]
    assert_allclose(
        [line.get_xdata() for line in fit.plot_profiles().lines[:2]], expected, atol=2e-3
    )


def test_item_bars_are_the_probabilities(fit):
    for c, ax in enumerate(fit.plot_items().axes, 1):
        assert_allclose(
            np.transpose([*map(widths, ax.patches)]), fit.profiles[c].unstack(), atol=1e-12
        )


def test_likert_bars_are_weighted_shares_either_side_of_the_middle():
    counts = pd.DataFrame({"a": [1, 2, 3, 3], "b": [3, 1, 2, 1], "n": [10, 20, 30, 40]})
    found = partita.select_classes(counts, weight="n", k=1, bootstrap=0, **QUICK)
    ax = found.plot_likert()
    assert ticks(ax) == ["a", "b"]
    assert_allclose([*map(widths, ax.patches)], [[0.1, 0.6], [0.2, 0.3], [0.7, 0.1]])
    assert_allclose(ax.patches[0].get_path().vertices[::5, 0], [-0.2, -0.75])


def test_fit_rings_each_choice(study):
    panel = study.plot_fit().axes[0]
    table = study.table.set_index("k")
    (bic,) = (line for line in panel.lines if line.get_label() == "BIC")
    assert_allclose(bic.get_xydata(), table.bic.reset_index())
    rings = [line.get_xydata()[0] for line in panel.lines if line.get_markerfacecolor() == "none"]
    assert_allclose(
        rings, [[table[n].idxmin(), table[n].min()] for n in ("bic", "aic", "sabic", "icl")]
    )


@pytest.mark.parametrize("rows", [6, 200])
def test_components_agree_with_scikit_learn(frame, rows):
    values = (frame + np.random.default_rng(0).normal(size=frame.shape))[:rows]
    scores, explained = principal_components(read_table(values), np.ones(rows))
    oracle = PCA(2).fit(scale(values.to_numpy()))
    assert_allclose(abs(scores), abs(oracle.transform(scale(values.to_numpy()))), atol=1e-8)
    assert_allclose(explained, oracle.explained_variance_ratio_)


def test_a_class_keeps_its_colour_when_it_is_moved(frame):
    fit = partita.select_classes(frame, k="2-3", bootstrap=0, **QUICK)[3]
    fit.rename(["A", "B", "C"], order=["C", 1])
    for name in "profiles", "silhouettes", "components", "splits":
        key = fit.plot(name).figure.legends[0]
        assert [each.get_text()[0] for each in key.texts[:3]] == ["C", "A", "B"]
        shades = [
            h.get_color() if hasattr(h, "get_color") else h.get_facecolor()
            for h in key.legend_handles
        ]
        assert [*map(to_hex, shades[:3])] == [colour(2), colour(0), colour(1)]


def test_the_dendrogram_has_scipys_brackets_and_the_cut(frame):
    found = partita.cluster_variables(
        frame, criterion="average", k=3, permutations=0, no_store=True
    )
    ax = found.plot_dendrogram(axis="height")
    drawn = np.concatenate([p.get_path().vertices for p in ax.patches if not p.get_fill()])
    oracle = hierarchy.dendrogram(found.linkage, no_plot=True)["dcoord"]
    assert_allclose(sorted(map(sorted, drawn[:, 0].reshape(-1, 4))), sorted(map(sorted, oracle)))
    assert hierarchy.fcluster(found.linkage, ax.lines[0].get_xdata()[0], "distance").max() == 3
    in_order = [name.split()[0] for name in ticks(ax)]
    assert found.cut(3)[in_order].is_monotonic_increasing


def test_support_stands_at_its_own_merge(tree):
    chosen = tree["average"]
    written = {
        each.xy[0]: each.get_text()
        for each in chosen.plot_dendrogram(axis="height").texts
        if "/" in each.get_text()
    }
    au, bp = (100 * chosen.answer.artifact(name) for name in ("au", "bp"))
    assert written == {chosen.linkage[at, 2]: f"{au[at]:.0f}/{bp[at]:.0f}" for at in range(6)}


def test_the_similarity_matrix_is_the_coefficient_in_tree_order(frame):
    found = partita.cluster_variables(
        frame, coefficient="spearman", criterion="avb", permutations=0, no_store=True
    )
    ax = found.plot_similarity()
    expected = frame[ticks(ax)].corr("spearman").mask(np.eye(7, dtype=bool))
    assert_allclose(ax.images[0].get_array().filled(np.nan), expected)


def test_a_sweep_maps_its_metric(frame):
    grid = {"epsilon": [0, 0.5, 1], "xi": [0.5, 1]}
    study = {"analysis": "tree", "data": frame, "criterion": "vl", "permutations": 0, "set": grid}
    done = partita.sweep(study, no_store=True)
    ax = done.plot_sweep(metric="l", x="xi", y="epsilon")
    assert_allclose(
        ax.images[0].get_array(), done.table.pivot(index="epsilon", columns="xi", values="l")
    )
    matrix = done.plot_consensus()
    assert_allclose(matrix.images[0].get_array(), done.together.loc[ticks(matrix), ticks(matrix)])
    with pytest.raises(partita.InputError, match="Did you mean 'stat'"):
        done.plot_sweep(metric="stats")


def test_tiles_are_in_proportion_to_counts_and_do_not_overlap():
    counts = np.random.default_rng(0).integers(0, 50, (3, 4, 2, 2)).astype(float)
    counts[1, 2] = 0
    corners, sizes = tiles(counts)
    areas = sizes.prod(axis=0)
    assert_allclose(areas / areas.sum(), counts / counts.sum())
    starts, ends = corners.reshape(2, -1), (corners + sizes).reshape(2, -1)
    shared = np.minimum(ends[..., None], ends[:, None]) - np.maximum(
        starts[..., None], starts[:, None]
    )
    assert not np.triu((shared > 1e-12).all(axis=0), 1).any()
    assert starts.min() >= -1e-12
    assert ends.max() <= 1 + 1e-12


def test_a_plot_draws_on_what_it_is_given(study):
    before = dict(mpl.rcParams)
    figure, (left, right) = pyplot.subplots(1, 2)
    assert study.plot_profiles(left) is left
    assert len(study.plot_fit(right).axes) == 5
    figure.canvas.draw()
    assert pyplot.get_fignums() == [figure.number]
    assert HOSTILE[0] in ticks(left)
    assert study.plot("items", own := Figure()) is own
    assert isinstance(study.recommended.plot(), Axes)
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("profile", {}, "Did you mean 'profiles'"),
        ("dendrogram", {}, "choices are: fit"),
        ("power", {"mots": 3}, "Did you mean 'most'"),
        ("power", {"most": 0}, "most must be"),
        ("power", {"ax": "out.png"}, "Axes or Figure"),
    ],
)
def test_a_wrong_request_is_explained(study, name, options, message):
    with pytest.raises(partita.InputError, match=message):
        study.plot(name, **options)


def test_files_of_each_format_are_the_same_each_time(tmp_path):
    counts = pd.DataFrame({"a": [30, 10], "b": [12, 25]}, ["x", "y"])
    found = partita.analyse_table(counts, no_store=True)
    first, second = (found.save_plots(tmp_path / n / "new", "png,svg,pdf") for n in "ab")
    assert [each.read_bytes()[:4] for each in first] == [b"\x89PNG", b"<?xm", b"%PDF"]
    assert [each.read_bytes() for each in first] == [each.read_bytes() for each in second]


def test_covariates_and_outcomes_are_drawn_and_reported(frame, tmp_path):
    noise = np.random.default_rng(0).normal(0, 2, len(frame))
    more = frame.assign(**{"$x^{": frame.q0 + noise, "[bold]": frame.q1 - noise})
    asked = {"covariates": "$x^{", "outcomes": "[bold]"}
    fit = partita.select_classes(more, k=3, bootstrap=0, **asked, **QUICK).recommended
    for name, table, value in (
        ("odds", "odds_ratios", "odds_ratio"),
        ("outcomes",) * 2 + ("estimate",),
    ):
        rows = fit.findings[table]
        rows = rows[rows.term == "$x^{"] if name == "odds" else rows
        ax = fit.plot(name)
        assert_allclose([line.get_xdata()[0] for line in ax.lines[: len(rows)]], rows[value])
        assert_allclose(
            [each.get_segments()[0][:, 0] for each in ax.collections], rows[["low", "high"]]
        )
    page = Page(fit.report(tmp_path / "page.html"))
    assert "$x^{" in page.words_in("odds")
    assert "[bold]" in page.words_in("outcomes")
    assert "Vermunt, J. K. (2010)" in page.text
    assert any("odds ratios" in name for name in page.figures)


@pytest.mark.parametrize("rows", [300, 20_000])
def test_the_outlines_hold_half_and_nine_tenths_of_a_class(rows):
    scores = np.random.default_rng(0).normal(size=(rows, 2)) @ [[1, 0.6], [0, 0.5]]
    ax = Figure().subplots()
    draw_outlines(ax, scores, np.ones(rows), "red")
    held = [region.get_paths()[0].contains_points(scores).mean() for region in ax.collections]
    assert_allclose(held, [0.9, 0.5], atol=0.01)
    ax.figure.draw_without_rendering()
    assert all(region.get_facecolor()[0, 3] < 0.5 for region in ax.collections)


def test_an_odds_ratio_names_the_category_that_it_is_compared_with(frame):
    town = np.random.default_rng(0).choice(["Ayr", "Ayr", "Bath"], len(frame))
    found = partita.select_classes(
        frame.assign(town=town), k=2, bootstrap=0, covariates="town", **QUICK
    )
    assert ticks(found.plot_odds()) == ["town: Bath vs Ayr"]


def test_a_result_has_a_method_for_each_plot_of_its_own_analysis(study, tree):
    assert {f"plot_{name}" for name in study.plots} <= set(dir(study))
    assert "Class profiles" in study.plot_profiles.__doc__
    assert hasattr(tree, "plot_dendrogram")
    with pytest.raises(AttributeError, match="plot_dendrogram"):
        _ = study.plot_dendrogram

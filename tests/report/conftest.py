import pytest
from matplotlib import pyplot

import partita
from tests.pictures import HOSTILE, LONG, QUICK, ratings, worded


@pytest.fixture(autouse=True)
def _no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def awkward():
    return worded(ratings(8, 3, names=HOSTILE + LONG))


@pytest.fixture(scope="session")
def study(awkward):
    return partita.select_classes(awkward, k="1-4", bootstrap=5, **QUICK)


@pytest.fixture(scope="session")
def tree(awkward):
    return partita.cluster_variables(
        awkward, criterion="avl,average", bootstrap=10, permutations=19, no_store=True
    )


@pytest.fixture
def survey(tmp_path):
    """A file with an identifier for each respondent, in a folder with a telling name."""
    frame = ratings(6, 2, 200)
    frame.insert(0, "id", [f"SECRET{row:03}" for row in range(len(frame))])
    (tmp_path / "private-folder").mkdir()
    frame.to_csv(path := tmp_path / "private-folder" / "survey.csv", index=False)
    return path

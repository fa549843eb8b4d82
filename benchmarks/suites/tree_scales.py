"""Whether the default tree finds published scales, and those planted in simulations."""

import json
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import partita
from benchmarks.harness import Row, data_file
from benchmarks.questionnaires import Planted, questionnaire, species
from partita.api.trees import TreeStudy

TABLES = 200
DEVELOPMENT = {"attachment", "bfi", "dark_triad", "dominance", "grit", "ipip50", "self_esteem"}
"""The questionnaires on which the rule was settled."""


def _ari(study: TreeStudy, truth: dict) -> float:
    return adjusted_rand_score([truth[name] for name in study.labels], study.members.cluster)


def _published() -> Iterator[Row]:
    keys = data_file("scales/keys.json")
    found = {}
    for name, key in json.loads(keys.read_text()).items():
        truth = {item: scale for scale, items in key["scales"].items() for item in items}
        file, options = keys.parent / key["file"], {"columns": list(truth), "no_store": True}
        found[name] = [
            _ari(partita.cluster_variables(file, k=k, **options), truth)
            for k in (None, len(key["scales"]))
        ]
    table = pd.DataFrame(found, ["with no options", "with the number of scales given"])
    for (work, aris), target in zip(table.iterrows(), (0.82, 0.94), strict=True):
        is_used = aris.index.isin(DEVELOPMENT)
        yield Row(
            f"{len(aris)} published questionnaires, {work}",
            f"mean ARI {aris.mean():.3f}",
            f"≥ {target}",
            aris.mean() >= target and aris["bfi"] == 1,
            f"{aris[is_used].mean():.2f} on the half that settled the rule, "
            f"{aris[~is_used].mean():.2f} on the other; bfi {aris['bfi']:.2f}",
        )


def _simulated(
    stream: int, make: Callable[[np.random.Generator], Planted], **options: str
) -> Iterator[tuple[TreeStudy, dict]]:
    for seed in range(TABLES):
        table, truth = make(np.random.default_rng([stream, seed]))
        study = partita.cluster_variables(table, no_store=True, **options)
        yield study, dict(zip(table, truth, strict=True))


def _evidence(study: TreeStudy) -> str:
    return study.experiment.conclusion.details["evidence"]


def _share(work: str, hits: list[bool], target: float, detail: str = "") -> Row:
    share = np.mean(hits)
    detail = f"{TABLES} tables; {detail}".strip("; ")
    return Row(work, f"{share:.1%}", f"≥ {target:.0%}", share >= target, detail)


def _several(rng: np.random.Generator) -> Planted:
    return questionnaire(rng, rng.integers(2, 21))


def rows() -> Iterator[Row]:
    yield from _published()
    for factors, wanted in (1, "one scale"), (0, "none"):
        studies = _simulated(factors, lambda rng, factors=factors: questionnaire(rng, factors))
        hits = [_evidence(study) == wanted for study, _ in studies]
        yield _share(f"{'one factor' if factors else 'noise'} gives `{wanted}`", hits, 0.95)
    hits, aris = zip(
        *(
            (study.k == max(truth.values()) + 1, _ari(study, truth))
            for study, truth in _simulated(2, _several)
        ),
        strict=True,
    )
    yield _share("2 to 20 factors give the right k", hits, 0.9, f"mean ARI {np.mean(aris):.2f}")
    yield _counts()


def _counts() -> Row:
    # The reader would ask whether a lone count of 88 or 99 is a code for no answer.
    ari = np.mean([_ari(study, truth) for study, truth in _simulated(3, species, keep="codes")])
    work = "groups of species in counts without row names"
    return Row(work, f"mean ARI {ari:.2f}", "≥ 0.90", ari >= 0.9, f"{TABLES} tables")

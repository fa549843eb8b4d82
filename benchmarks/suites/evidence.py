"""How often `evidence` is right on simulated data, and its power to find ordered classes."""

from collections import Counter
from collections.abc import Iterator

import partita
from benchmarks import continua
from benchmarks.continua import Design
from benchmarks.harness import Row, data_file

SAMPLES = 100
SIZES = (200, 500, 1000, 2000, 5000)
WITHOUT_CLASSES = {
    "one correlated normal": continua.correlated_normal,
    "one skewed group": continua.skewed_group,
    "one group of rounded scores with a ceiling": continua.bounded_scores,
    "one trait, ratings": continua.one_trait_ratings,
    "one trait, yes/no": continua.one_trait_yes_no,
    "two traits": continua.two_traits,
    "three to five traits": continua.more_traits,
}
WITH_CLASSES = {
    "two classes": continua.two_classes,
    "unordered classes": continua.unordered_classes,
    "correlated profiles": continua.correlated_profiles,
}
DISTANCES = (2, 3, 3.5, 4, 5)
PAPER = {"sim_a": ("none", 1), "sim_c": ("classes", 4), "sim_f": ("classes", 6)}
_OPTIONS = {"no_store": True, "jobs": 1, "check_samples": 0}
"""The defaults, but for the checks of fit, which have no part in the verdict."""


def rows() -> Iterator[Row]:
    for name, expected in PAPER.items():
        study = partita.select_classes(
            data_file(f"{name}.csv"), exclude="true_class", no_store=True
        )
        found = study.evidence, study.recommended.k
        yield Row(
            f"the paper's {name}",
            "{}, k = {}".format(*found),
            f"k = {expected[1]}",
            found == expected,
        )
    for name, design in (WITHOUT_CLASSES | WITH_CLASSES).items():
        yield design_row(name, design)
    yield from map(power_row, (200, 1000, 5000))


def design_row(name: str, design: Design) -> Row:
    """The samples are spread evenly over the sizes, each with gaps and without."""
    wrong: Counter[int] = Counter()
    for seed in range(SAMPLES):
        n = SIZES[seed % len(SIZES)]
        wrong[n] += not is_right(design, n, seed)
    right, least = SAMPLES - wrong.total(), 90 if name in WITH_CLASSES else 95
    work = "classes, with the right k" if name in WITH_CLASSES else "not classes"
    detail = ", ".join(f"{count} wrong at n = {n:,}" for n, count in wrong.items() if count)
    holds = 100 * right >= least * SAMPLES
    return Row(f"{work}: {name}", f"{right} of {SAMPLES}", f"≥ {least}%", holds, detail)


def power_row(n: int) -> Row:
    seeds = range(SAMPLES // 5)
    found = [
        sum(is_right(continua.ordered_classes(distance), n, seed) for seed in seeds)
        for distance in DISTANCES
    ]
    return Row(
        f"classes, with the right k: three on a line, n = {n:,}",
        f"{', '.join(map(str, found))} of {len(seeds)}",
        "the last ≥ 90%",
        found[-1] >= 0.9 * len(seeds),
        f"neighbours {', '.join(map(str, DISTANCES))} standard deviations apart",
    )


def is_right(design: Design, n: int, seed: int) -> bool:
    data, k = continua.sample(design, n, seed, gaps=seed % 2 == 1)
    study = partita.select_classes(data, **_OPTIONS)
    if study.experiment.failures:
        return False
    if k == 1:
        return study.evidence != "classes"
    return study.evidence == "classes" and study.recommended.k == k

"""Agreement of the classes with a known label."""

from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.classes.selection.truth import known_labels
from partita.core.messages import option
from partita.core.numerics.agreement import adjusted_rand, crosstab
from partita.core.numerics.arrays import Floats
from partita.core.plugins.index import Index, Score


@dataclass(frozen=True)
class _AgainstTruth(Index):
    better = "higher"
    by_default = False
    truth: str = ""

    def score(self, counts: Floats, labels: tuple[str, ...]) -> Score:
        raise NotImplementedError

    def of_fit(self, fit: ClassFit) -> Score:
        if not self.truth:
            return Score(
                why_undefined=(f"It needs a column of known labels: give {option('truth', 'COL')}.")
            )
        codes, labels = known_labels(fit.source, self.truth)
        known = codes >= 0
        size = max(fit.k, len(labels))
        counts = crosstab(codes[known], fit.labels[known], fit.source.weights[known], size)
        return self.score(counts[: len(labels), : fit.k], labels)


@dataclass(frozen=True)
class TruthAri(_AgainstTruth):
    """The adjusted Rand index between the classes and the known labels in column `truth`.

        (a − E a)/(max a − E a)

    a counts the pairs of respondents who share both a class and a label, and E a is what chance
    gives. 1 means the same partition and 0 chance. Those without a label are left out.
    Hubert and Arabie (1985).
    """

    name = "truth_ari"
    bounds = (-1.0, 1.0)

    def score(self, counts: Floats, labels: tuple[str, ...]) -> Score:
        table = {"column": self.truth, "labels": list(labels), "counts": counts.tolist()}
        return Score(float(adjusted_rand(counts)), artifact=table)


@dataclass(frozen=True)
class TruthNmi(_AgainstTruth):
    """The normalised mutual information of the classes and the known labels in column `truth`.

        2 I/(H₁ + H₂)

    I is their mutual information, and H₁ and H₂ their entropies. It runs from 0 to 1, and chance
    alone raises it as classes are added. Strehl and Ghosh (2002).
    """

    name = "truth_nmi"
    bounds = (0.0, 1.0)

    def score(self, counts: Floats, labels: tuple[str, ...]) -> Score:
        apart = _entropy(counts.sum(axis=0)) + _entropy(counts.sum(axis=1))
        return Score(max(0.0, 2 * (apart - _entropy(counts)) / apart) if apart else 1.0)


@dataclass(frozen=True)
class TruthAccuracy(_AgainstTruth):
    """The share of respondents in the class that goes with their known label in column `truth`.

        max Σₖ (members of class k with its label)/n

    The maximum is over the ways to give each class a label of its own. One class already scores
    the share of the commonest label. Meilă and Heckerman (2001).
    """

    name = "truth_accuracy"
    bounds = (0.0, 1.0)

    def score(self, counts: Floats, labels: tuple[str, ...]) -> Score:
        from scipy.optimize import linear_sum_assignment

        return Score(float(counts[linear_sum_assignment(-counts)].sum() / counts.sum()))


def _entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))

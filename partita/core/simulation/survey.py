"""The sample survey: students rate their course."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from partita.core.plugins.base import parameter
from partita.core.simulation.design import (
    Design,
    Simulated,
    members,
    numbered,
    shape,
    true_classes,
)

ANSWERS = "Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"
_THRESHOLDS = -1.7, -0.55, 0.3, 1.6

# Each item's weight on its topic, negative where it is worded the other way, and its ease.
TOPICS = {
    "teaching": {
        "clear_lectures": (1.15, 0.3),
        "useful_feedback": (1.0, -0.2),
        "helpful_staff": (0.9, 0.5),
        "fair_marking": (0.75, 0.1),
    },
    "belonging": {
        "made_friends": (1.2, 0.3),
        "feel_at_home": (1.05, 0.1),
        "join_activities": (0.8, -0.4),
        "often_lonely": (-1.0, -0.3),
    },
    "workload": {
        "keep_up": (1.15, 0.2),
        "enough_sleep": (0.85, -0.3),
        "time_for_hobbies": (0.95, -0.1),
        "deadline_stress": (-1.05, 0.4),
    },
}
# Each class's size, and its mean on the three topics.
_CLASSES = {
    "thriving": (36, (1.0, 1.0, 1.0)),
    "sociable but adrift": (27, (-1.0, 1.1, -0.9)),
    "keen but alone": (22, (1.1, -1.1, -1.0)),
    "detached": (15, (-1.1, -1.0, 1.1)),
}


@dataclass(frozen=True, kw_only=True)
class Survey(Design):
    """Twelve worded ratings on three topics, from four kinds of student."""

    name = "survey"

    n: int = 1200
    missing: float = parameter(0.03, low=0, high=0.99)

    def draw(self, rng: np.random.Generator) -> Simulated:
        n, _ = shape(self.n, sum(map(len, TOPICS.values())), least_rows=20)
        sizes, means = zip(*_CLASSES.values(), strict=True)
        labels = members(sizes, n, rng)
        data = pd.DataFrame({"respondent": numbered("R", n)})
        for standing, items in zip(np.array(means)[labels].T, TOPICS.values(), strict=True):
            for name, (weight, ease) in items.items():
                codes = np.digitize(ease + weight * standing + rng.normal(0, 0.9, n), _THRESHOLDS)
                codes[rng.random(n) < self.missing] = -1
                data[name] = pd.Categorical.from_codes(codes, pd.Index(ANSWERS), ordered=True)
        return Simulated(data, true_classes(labels).set_axis(pd.Index(data["respondent"])))

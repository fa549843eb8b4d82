"""Write pupils.csv: a simulated survey of study habits, with covariates, outcomes and schools.

There are three classes. Each year of age multiplies the odds of the third, against the first, by
1.5; the mean marks are 70, 62 and 55. Run: python make_pupils.py [FILE]
"""

import sys

import numpy as np
import pandas as pd

PUPILS, SCHOOLS = 1000, 50
# The chance of a yes among the diligent, the crammers and the disengaged.
HABITS = {
    "does_homework": (0.92, 0.35, 0.15),
    "plans_ahead": (0.85, 0.12, 0.10),
    "asks_questions": (0.80, 0.70, 0.12),
    "crams": (0.15, 0.92, 0.25),
    "studies_at_night": (0.12, 0.85, 0.15),
    "skips_lessons": (0.05, 0.15, 0.80),
    "often_late": (0.08, 0.30, 0.85),
}
TRACKS = ["academic", "technical", "vocational"]


def simulate(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    school = np.sort(rng.integers(SCHOOLS, size=PUPILS))
    age, track = rng.integers(13, 19, PUPILS), rng.choice(3, PUPILS, p=[0.5, 0.3, 0.2])
    logits = np.column_stack(
        [
            np.zeros(PUPILS),
            0.5 * (track == 1) - 0.6,
            np.log(1.5) * (age - 15.5) + (track == 2) - 1.3,
        ]
    )
    logits += rng.normal(0, 0.5, (SCHOOLS, 3))[school] * [0, 1, 0]
    member = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    says_yes = rng.random((PUPILS, len(HABITS))) < np.array(list(HABITS.values())).T[member]
    habits = pd.DataFrame(np.where(says_yes, "yes", "no"), columns=list(HABITS))
    stays = rng.random(PUPILS) < np.array([0.9, 0.8, 0.55])[member]
    return habits.mask(rng.random(habits.shape) < 0.02).assign(
        school=[f"S{each + 1:02}" for each in school],
        age=pd.Series(age, dtype="Int64").mask(rng.random(PUPILS) < 0.01),
        track=np.array(TRACKS)[track],
        mark=rng.normal(np.array([70, 62, 55])[member], 9).round().astype(int),
        stays_on=np.where(stays, "yes", "no"),
    )


if __name__ == "__main__":
    simulate().to_csv(sys.argv[1] if sys.argv[1:] else "pupils.csv", index=False)

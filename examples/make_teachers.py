"""Write teachers.sav: a simulated survey shaped like the example of Lezhnina and Kismihók (2022).

Teachers in 80 schools rate 13 statements about computers in class. Each teacher belongs to one of
four classes, which the file gives as `true_class`. Run: python make_teachers.py [FILE]
"""

import sys

import numpy as np
import pandas as pd
import pyreadstat

TEACHERS, SCHOOLS = 1600, 80
GAINS = [
    "Computers make pupils keener to learn",
    "Computers let pupils work at their own pace",
    "Computers help pupils to solve problems",
    "Computers help pupils to work together",
    "Computers help pupils to plan their work",
    "Computers lead pupils to better sources",
    "Computers raise pupils' marks",
]
WORRIES = [
    "Computers distract pupils",
    "Computers make pupils write worse",
    "Computers make pupils copy",
    "Computers make pupils talk less",
    "Computers weaken mental arithmetic",
    "Computers get in the way of understanding",
]
SCALE = {1: "Strongly disagree", 2: "Disagree", 3: "Agree", 4: "Strongly agree"}
NO_ANSWER = {8: "Not reached", 9: "Omitted"}
# Each class's share, and its usual agreement with the gains and with the worries.
CLASSES = [(0.38, 3.1, 2.0), (0.27, 3.1, 3.3), (0.2, 1.9, 3.4), (0.15, 3.9, 1.2)]


def simulate(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    shares, gains, worries = np.array(CLASSES).T
    school = np.sort(rng.integers(SCHOOLS, size=TEACHERS))
    mix = rng.dirichlet(30 * shares, SCHOOLS)
    member = np.array([rng.choice(len(shares), p=mix[each]) for each in school])
    usual = np.repeat(np.column_stack([gains, worries]), [len(GAINS), len(WORRIES)], axis=1)
    usual += rng.normal(0, 0.12, usual.shape[1])
    answers = np.clip(np.rint(rng.normal(usual[member], 0.5)), 1, 4)
    answers[rng.random(answers.shape) < 0.01] = 9
    answers[rng.random(TEACHERS) < 0.02, len(GAINS) :] = 8
    answers[rng.choice(TEACHERS, 12, replace=False)] = 8
    names = [f"GAIN{i + 1}" for i in range(len(GAINS))]
    names += [f"WORRY{i + 1}" for i in range(len(WORRIES))]
    keys = {"IDTEACH": 100_001 + np.arange(TEACHERS), "IDSCHOOL": 1001 + school}
    return pd.DataFrame(keys | dict(zip(names, answers.T, strict=True))).assign(
        true_class=member + 1
    )


def write(path: str = "teachers.sav") -> None:
    teachers = simulate()
    items = list(teachers.columns[2:-1])
    pyreadstat.write_sav(
        teachers,
        path,
        column_labels=dict(zip(items, GAINS + WORRIES, strict=True)),
        variable_value_labels=dict.fromkeys(items, SCALE | NO_ANSWER),
        missing_ranges={item: [{"lo": 8, "hi": 9}] for item in items},
        variable_measure=dict.fromkeys(items, "ordinal"),
        variable_format=dict.fromkeys(teachers.columns, "F6.0"),
    )


if __name__ == "__main__":
    write(*sys.argv[1:2])

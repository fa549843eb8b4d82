"""A scoring key, which gives each item's scale, and a tree's agreement with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome
from partita.core.experiment.spec import Spec
from partita.core.messages import marked
from partita.core.numerics.agreement import adjusted_rand_of_labels
from partita.core.options.reading import ReadOptions
from partita.core.reading.raw_columns import tidy
from partita.core.reading.sources import load
from partita.core.trees.spec import TreeSpec
from partita.core.wording import counted, listed

_FORM = "A key has a row for each item, with its name and its scale."


@dataclass(frozen=True, kw_only=True)
class KeyAgreement(Spec):
    """The follow-up that gives `truth_ari`, over the variables that the key names."""

    analysis = "tree.truth"
    tree: TreeSpec
    scales: tuple[str, ...]
    """By variable; empty where the key lacks it."""

    @property
    def needs(self) -> tuple[Spec, ...]:
        return (self.tree,)

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        scales = np.array(self.scales)
        known = np.unique(scales[scales != ""], return_inverse=True)[1]
        ari = adjusted_rand_of_labels(known, needed[0].artifacts["partition"][scales != ""])
        return Outcome(metrics={"truth_ari": ari}, artifacts={"key": list(self.scales)})


def read_key(path: str, names: Sequence[str]) -> tuple[str, ...]:
    """The scale of each of those variables. A minus before an item's name marks it as reversed."""
    items, scales = _items_and_scales(path, names)
    key: dict[str, str] = {}
    for item, scale in zip(items, scales, strict=True):
        name = _variable(item, names)
        if name in names and scale and key.setdefault(name, scale) != scale:
            raise InputError(
                f"The key {path!r} puts {name!r} in both {key[name]!r} and {scale!r}. Keep one "
                "row for each item."
            )
    if len(key) < 2:
        raise InputError(
            f"The key {path!r} gives the scale of {counted(len(key), 'variable')} of the tree, "
            f"whose variables are {listed(names, 4)}. {_FORM}"
        )
    return tuple(key.get(name, "") for name in names)


def _items_and_scales(path: str, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The column that names the most variables, and the one called scale or else the next."""
    try:
        sheet = load(path, ReadOptions())
    except InputError as error:
        # The reader's own advice names options that apply to the data, not to the key.
        cause = marked(error).split(". ")[0].removesuffix(".")
        raise InputError(f"The key {path!r} cannot be read. {cause}. {_FORM}") from error
    columns = [
        [cells.name, *(tidy(cells.text_in(row)) for row in range(sheet.rows))]
        for cells in sheet.columns
    ]
    if len(columns) < 2:
        raise InputError(f"The key {path!r} has one column. {_FORM}")
    known = set(names)
    items = max(columns, key=lambda texts: sum(_variable(each, known) in known for each in texts))
    others = [texts for texts in columns if texts is not items]
    named = [texts for texts in others if texts[0].casefold() == "scale"]
    if not named and len(others) > 1:
        raise InputError(
            f"The key {path!r} has {len(columns)} columns, and none is called 'scale'. Give that "
            "name to the one with the scales."
        )
    return items, (named or others)[0]


def _variable(item: str, names: Sequence[str] | set[str]) -> str:
    return item if item in names else item.removeprefix("-")

"""The parser of model formulas: "admit*dept + gender*dept", "(a + b + c)^2", ".^2"."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from partita.core.contingency.model import Model, all_of_order, reduced
from partita.core.errors import InputError, unknown_name

MOST_TERMS = 500
_LONGEST = 5000
_DEEPEST = 20
_OPERATORS = "+*:^(),~`"
_TOKEN = re.compile(rf"`(?:[^`]|``)*`|[{_OPERATORS}]|[^{_OPERATORS}]+")
_KEYWORDS = {"independence": ".", "saturated": ".^999"}
_EXAMPLE = "Write it as 'a*b + b*c', and put a name that holds + * : ^ ( ) , or ~ in `backticks`."


def parse_models(given: object, names: Sequence[str]) -> list[Model]:
    """Each model in a text or a list of texts, with commas between models. Axes index `names`."""
    texts: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError(f"A model is a text, not {given!r}. {_EXAMPLE}")
    return [model for text in texts for model in _Parser(text, names).models()]


def formula_of(model: Iterable[Sequence[int]], names: Sequence[str]) -> str:
    """The text that `parse_models` reads as this model, highest terms first."""
    terms = sorted(model, key=lambda term: (-len(term), term))
    return " + ".join("*".join(_quoted(names[axis]) for axis in term) for term in terms)


def _quoted(name: str) -> str:
    plain = name and name == name.strip() and name != "." and not set(name) & set(_OPERATORS)
    return name if plain else f"`{name.replace('`', '``')}`"


class _Parser:
    """A recursive-descent parser of formulas.

    models = sum {"," sum};  sum = product {"+" product};  product = power {("*"|":") power}
    """

    def __init__(self, text: str, names: Sequence[str]) -> None:
        if len(text) > _LONGEST:
            raise InputError(f"The model is longer than {_LONGEST:,} characters. Try '.^2'.")
        self._text, self._names = text, names
        tokens = (token.strip() for token in _TOKEN.findall(text))
        self._tokens = ["", *reversed([token for token in tokens if token])]

    def models(self) -> list[Model]:
        found = [self._model()]
        while self._take(","):
            found.append(self._model())
        if self._tokens[-1]:
            raise self._fault("+, * or the end")
        return found

    def _model(self) -> Model:
        if self._tokens[-2:-1] == ["~"] and self._tokens[-1] not in self._names:
            self._tokens.pop()  # the name of the counts, as in R's "Freq ~ a + b"
        self._take("~")
        return self._sum(0)

    def _sum(self, depth: int) -> Model:
        model = self._product(depth)
        while self._take("+"):
            model = self._limited([*model, *self._product(depth)])
        return model

    def _product(self, depth: int) -> Model:
        model = self._power(depth)
        while self._take("*") or self._take(":"):
            model = self._crossed(model, self._power(depth))
        return model

    def _power(self, depth: int) -> Model:
        base = model = self._atom(depth)
        if not self._take("^"):
            return base
        if not re.fullmatch(r"[1-9][0-9]{0,2}", self._tokens[-1]):
            raise self._fault("a whole number from 1")
        order, axes = int(self._tokens.pop()), set().union(*base)
        if order >= min(len(base), len(axes)):
            return reduced([axes])
        for _ in range(order - 1):
            model = self._crossed(model, base)
        return model

    def _atom(self, depth: int) -> Model:
        if depth < _DEEPEST and self._take("("):
            model = self._sum(depth + 1)
            if not self._take(")"):
                raise self._fault("a closing bracket")
            return model
        if self._take("."):
            return self._limited(all_of_order(1, len(self._names)))
        if self._tokens[-1] in ("", *_OPERATORS):
            raise self._fault("a variable's name")
        name = self._tokens.pop()
        if name.startswith("`"):
            name = name[1:-1].replace("``", "`")
        alike = [at for at, known in enumerate(self._names) if known.casefold() == name.casefold()]
        if name in self._names or len(alike) == 1:
            return ((self._names.index(name) if name in self._names else alike[0],),)
        if name.casefold() in _KEYWORDS:
            return _Parser(_KEYWORDS[name.casefold()], self._names).models()[0]
        raise InputError(f"{unknown_name('variable', name, self._names)} {_EXAMPLE}")

    def _crossed(self, first: Model, second: Model) -> Model:
        self._refuse_beyond(len(first) * len(second), 20 * MOST_TERMS)
        return self._limited(a + b for a in first for b in second)

    def _limited(self, terms: Iterable[Iterable[int]]) -> Model:
        distinct = set(map(frozenset, terms))
        self._refuse_beyond(len(distinct), 2 * MOST_TERMS)
        model = reduced(distinct)
        self._refuse_beyond(len(model), MOST_TERMS)
        return model

    def _refuse_beyond(self, count: int, most: int) -> None:
        if count > most:
            raise InputError(
                f"The model {self._text!r} expands to more than {MOST_TERMS} terms. Use fewer "
                "variables or lower interactions."
            )

    def _take(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def _fault(self, expected: str) -> InputError:
        found = f"has {self._tokens[-1]!r}" if self._tokens[-1] else "ends"
        return InputError(f"The model {self._text!r} {found} where {expected} is due. {_EXAMPLE}")

"""The latent class model."""

from dataclasses import dataclass

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.wording import listed
from partita.plugins.mixtures.independent import Independent


@dataclass(frozen=True)
class Categorical(Independent):
    """Latent classes: within a class, the answers to the items are independent.

        P(x) = Σₖ πₖ Πⱼ pₖⱼ(xⱼ)

    πₖ is the share of class k, and pₖⱼ(xⱼ) its probability of the answer xⱼ to item j. The order
    of the answers plays no part. A missing answer drops out, and the respondent stays.
    With `prior` above 0, so many made-up respondents, who answer as the whole sample does, keep
    the probabilities off 0 and 1. Items in a `dependent` set, such as A+B, are one factor of the
    product: each class has a free cross-table of them, summed over any that are missing.
    Lazarsfeld and Henry (1968); Goodman (1974); Hagenaars (1988).
    """

    name = "categorical"

    def check(self, table: Table) -> None:
        if numeric := [repr(column.name) for column in table.columns if not column.is_categorical]:
            raise InputError(
                f"Model 'categorical' needs categories, but {listed(numeric)} hold measurements. "
                f"Leave them out with {option('exclude')}, set their type with {option('type')}, "
                f"or use {option('model', 'mixed')}."
            )

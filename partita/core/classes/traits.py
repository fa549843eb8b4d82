"""How sweeps and comparisons treat latent class runs."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from partita.core.experiment.metrics import Better
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.traits import Traits


class ClassTraits(Traits):
    judged_by: ClassVar[Mapping[str, Better]] = {
        "bic": "lower",
        "asw": "higher",
        "stability_ari": "higher",
    }
    cluster = "class"
    chooses = "k"
    may_decline = True
    has_classes = True

    def judges(self, runs: Sequence[Run]) -> Mapping[str, Better]:
        others = {name: better for name, better in self.judged_by.items() if name != "bic"}
        if not self.have_one_scale(runs):
            return others
        # As the recommendation does: under survey weights, plain BIC finds classes in noise.
        is_weighted = any(run.metrics.get("bic_design") is not None for run in runs)
        return {"bic_design" if is_weighted else "bic": "lower", **others}

    def have_one_scale(self, runs: Sequence[Run]) -> bool:
        """Whether the models take the same columns as continuous."""
        return len({tuple(run.own.artifacts.get("continuous", ())) for run in runs}) == 1

    def flags(self, run: Run) -> tuple[str, ...]:
        from partita.core.classes.estimation.spec import flags_of

        return tuple(flags_of(run))

    def holds(self, run: Run, conclusion: Conclusion) -> bool:
        from partita.core.classes.selection.choice import holds

        return holds(run)


TRAITS = ClassTraits()

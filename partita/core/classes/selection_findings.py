"""Variable selection as tables."""

from collections.abc import Iterator, Sequence

from partita.core.classes.finding import Field, Finding
from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Run
from partita.core.wording import counted, listed


def selection_findings(run: Run) -> Iterator[Finding]:
    artifacts = run.outcome.artifacts
    if "selection" not in artifacts:
        return
    kept, gains = set(artifacts["kept"]), artifacts["selection"]
    dropped = [name for name in gains if name not in kept]
    summary = f"All {len(gains)} columns separate the classes."
    if dropped:
        summary = (
            f"Kept {len(kept)} of {counted(len(gains), 'column')}. Left out, as not separating "
            f"the classes: {listed(dropped, 30)}."
        )
    yield Finding(
        key="selection",
        title="Variable selection",
        fields={
            "item": Field("item", "text"),
            "verdict": Field("verdict", "text"),
            "bic_gain": Field("BIC gain", 1),
        },
        rows=[
            {"item": name, "kept": name in kept, "bic_gain": gains[name]}
            | {"verdict": "kept" if name in kept else "left out"}
            for name in sorted(gains, key=lambda name: -gains[name])
        ],
        notes=(
            summary,
            "BIC gain: how far BIC falls when the item may differ by class, all else held fixed.",
        ),
        method=(
            "For each k, the items that separate the classes were selected by BIC; the others had "
            "one distribution in all classes (Marbac, Sedki and Patin, 2020)."
        ),
        references=(
            "Marbac, M., Sedki, M., & Patin, T. (2020). Variable selection for mixed data "
            "clustering: Application in human population genomics. Journal of Classification, "
            "37(1), 124–142.",
        ),
        is_detail=len(gains) > 40,
        gist=summary,
    )


def selection_exhibits(runs: Sequence[Run], params: Sequence[str]) -> Iterator[Exhibit]:
    """What each k keeps."""
    rows = [
        [
            *(run.params.get(name, "") for name in params),
            listed([name for name in artifacts["selection"] if name not in artifacts["kept"]], 5)
            or "none",
            len(artifacts["kept"]),
        ]
        for run in runs
        if "selection" in (artifacts := run.outcome.artifacts)
    ]
    if len(rows) > 1:
        note = "Likelihood, BIC and ICL count every item; the other indices, those that are kept."
        headers = [*params, "left out", "kept"]
        yield Exhibit("Items selected for each k", headers, rows, len(params) + 1, [note])

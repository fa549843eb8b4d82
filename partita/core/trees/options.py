"""The options of `partita tree`."""

from partita.core.options import kinds
from partita.core.options.analyses import AnalysisOptions, GridOptions
from partita.core.options.declaration import declare

MOST_LEAVES = 20_000
SCALES = ("global", "local", "raw")
_SAMPLES = kinds.Whole(0, 1_000_000)


class TreeOptions(AnalysisOptions, GridOptions):
    analysis = "tree"
    index_methods = "of_tree", "of_partition"

    coefficient: list[str] = declare(
        kinds.Names(plugins="coefficient"),
        "affinity, pearson, spearman, polychoric, mixed, jaccard…; for observations a distance: "
        "euclidean, gower, affinity…",
        default=[],
        otherwise="by the data",
    )
    criterion: list[str] = declare(
        kinds.Names(plugins="criterion"),
        "vl, ward, fisher, homogeneity…",
        default=[],
        otherwise="sl,avb,avl,average,complete",
    )
    scale: list[str] = declare(
        kinds.Names(*SCALES),
        "global, local, raw.",
        default=[],
        otherwise="raw for classical criteria, else global",
    )
    k: list[int] | None = declare(
        kinds.Wholes(1, MOST_LEAVES),
        "Cut into N clusters.",
        otherwise="the best level",
        metavar="N",
        basic=True,
    )
    choose_by: str | None = declare(
        kinds.PluginName("index"),
        "The index that chooses the cut and the tree. stat is the highest L.",
        otherwise="quality for items, modularity for counts, else stat",
        metavar="INDEX",
    )
    of: str = declare(
        kinds.Choice("variables", "observations"),
        "Cluster variables or observations.",
        default="variables",
        metavar="WHAT",
        basic=True,
    )
    matrix: bool = declare(
        kinds.Flag(), "The data are a similarity or correlation matrix.", default=False
    )
    n: int | None = declare(kinds.Whole(3, 10**12), "The number of rows behind a matrix.")
    bootstrap: int = declare(
        _SAMPLES, "Support for clusters, from N samples at 10 sizes.", default=0
    )
    permutations: int | None = declare(
        _SAMPLES, "Null tables for the p-value; 0 skips it.", otherwise="up to 199, where cheap"
    )
    groups: str | None = declare(kinds.Column(), "Show which of these groups favour each cluster.")
    truth: str | None = declare(kinds.File(), "A scoring key to compare with: item, scale.")

    @property
    def is_of_observations(self) -> bool:
        return self.of == "observations"


OPTIONS = TreeOptions

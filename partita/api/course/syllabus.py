"""The chapters of the course, and which topics each holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files

from partita.api.catalogue import defaults, summary, valid_values
from partita.core.plugins.base import Plugin
from partita.core.plugins.index import Index
from partita.core.plugins.registry import BUILT_IN, Registry
from partita.report.values import setting

IDEA = "idea"

_OTHER_WORDS = {
    "similarity": "dissimilarity distance",
    "validity-link": "gamma link",
    "distribution-equivalence": "distribution-equivalent",
    "scales": "scale raw local global",
    "agglomeration": "tree dendrogram linkage",
    "chaining": "symmetry",
    "cutting": "cut",
    "noise": "p-value permutations",
    "support": "au bp",
    "latent-classes": "lca posterior local-independence",
    "likelihood": "em loglik starts best-replicated unidentified unconverged degenerate",
    "fit-and-separation": "fit separation",
    "stability": "bootstrap ari",
    "blrt": "blrt-p",
    "missing-answers": "missing",
    "choosing-k": "k recommended choose choose-by close-call",
    "checking-fit": "bvr-p g2-p residuals check-samples",
    "evidence": "continuum rivals latent-trait rival-bic rival-margin",
    "covariates": "outcomes three-step",
    "trajectories": "growth lcga gmm random-effects",
    "invariance": "by free dif direct direct-effects invariance-p shares-p multigroup",
    "transitions": "lta panel waves",
    "multilevel": "schools group-classes group-covariates group-bic",
    "robustness": "sweep consensus",
    "log-linear": "table",
    "asw": "silhouette",
}
ALIASES = {word: name for name, words in _OTHER_WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Topic:
    kind: str
    name: str
    text: str
    """As a docstring: a summary, then paragraphs, of which indented ones keep their layout."""
    origin: str = BUILT_IN
    parameters: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return summary(self.text)


@dataclass(frozen=True)
class Chapter:
    number: int
    name: str
    title: str
    topics: tuple[Topic, ...]


def chapters(registry: Registry) -> list[Chapter]:
    indices = registry.offered(Index).values()
    plan: dict[str, tuple[str, str, Iterable[type[Plugin]]]] = {
        "introduction": ("What clustering asks", "clustering", ()),
        "coefficients": (
            "Coefficients: how alike are two variables?",
            "similarity monotone validity-link distribution-equivalence scales",
            registry.of_kind("coefficient").values(),
        ),
        "criteria": (
            "Criteria: which clusters merge next?",
            "agglomeration chaining",
            registry.of_kind("criterion").values(),
        ),
        "levels": (
            "Levels: where to cut a tree, and whether to believe it",
            "cutting noise one-scale support",
            [index for index in indices if index.writes("of_tree")],
        ),
        "models": (
            "Models: classes of respondents",
            "latent-classes likelihood",
            [*registry.of_kind("model").values(), *registry.of_kind("structure").values()],
        ),
        "indices": (
            "Indices: how many classes?",
            "fit-and-separation stability blrt choosing-k evidence checking-fit",
            [i for i in indices if i.writes("of_fit", "of_partition", "of_resamples")],
        ),
        "further": (
            "Going further",
            "missing-answers covariates transitions invariance trajectories multilevel robustness "
            "log-linear",
            registry.of_kind("design").values(),
        ),
    }
    return [
        Chapter(
            number,
            name,
            title,
            (*map(_idea, ideas.split()), *(_method(each, registry) for each in plugins)),
        )
        for number, (name, (title, ideas, plugins)) in enumerate(plan.items(), 1)
    ]


def _idea(name: str) -> Topic:
    lesson = files(__package__) / "lessons" / f"{name}.txt"
    return Topic(IDEA, name, lesson.read_text(encoding="utf-8").rstrip())


def _method(plugin: type[Plugin], registry: Registry) -> Topic:
    paragraphs = [plugin.description() or "Its author has written no docstring."]
    if issubclass(plugin, Index):
        better = f"{plugin.better.capitalize()} is better. " if plugin.better else ""
        how = "by default" if plugin.by_default else f"if you add --index {plugin.name}"
        paragraphs.append(f"{better}It is computed {how}.")
    elif plugin.kind == "design":
        paragraphs += ["To use it:", _indented([f"partita simulate {plugin.name}"])]
    elif f"option `{plugin.name}`" not in paragraphs[0]:  # it has an option of its own
        analysis = "classes" if plugin.kind in ("model", "structure") else "tree"
        lines = [f"partita {analysis} FILE --{plugin.kind} {plugin.name}"]
        paragraphs += ["To use it:", _indented(lines)]
    if plugin.fields():
        settings = [setting(*each) for each in defaults(plugin).items()]
        width = max(map(len, settings))
        ranges = map(valid_values, plugin.fields().values())
        lines = [f"--set {s:<{width}}  {r}".rstrip() for s, r in zip(settings, ranges, strict=True)]
        paragraphs += ["Its parameters, at their defaults:", _indented(lines)]
    text = "\n\n".join(paragraphs)
    return Topic(plugin.kind, plugin.name, text, registry.origin_of(plugin), tuple(plugin.fields()))


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)

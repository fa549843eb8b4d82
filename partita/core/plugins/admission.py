"""Validating a class before it is offered as a plugin."""

import dataclasses
import inspect
import re

from partita.core.plugins.base import Plugin

BASE_OF_KIND = {
    "coefficient": "Coefficient",
    "criterion": "Criterion",
    "model": "Mixture",
    "structure": "Structure",
    "index": "Index",
    "design": "Design",
}

# A run's parameters are one flat list, as are its metrics, so these would be overwritten.
OWN_PARAMETERS = {*BASE_OF_KIND, "k", "seed", "scale", "starts", "tol", "of", "distance"} - {
    "design"
}
_OF_SIMULATIONS = {"design", "run", "seed", "data_seed", "replication", "replications"}
_OWN_METRICS = {
    *("id", "seconds", "analysis", "status", "data", "tag", "k", "loglik", "n_params"),
    *("smallest_share", "best_replicated", "n_starts", "n_resamples", "p_value", "support"),
    *("unidentified", "unconverged", "degenerate", "blrt", "blrt_p", "vlmr", "vlmr_p", "lmr_p"),
    *("n_selected", "kept"),
    *("bvr_p", "bvr_failed", "g2_p", "n_checks", "stability_settled"),
    *("shares_p", "invariance_p", "partial_bic", "direct_p", "invariance", "group_shares"),
    *("n_groups", "group_bic", "group_entropy", "group_ari", "group_jaccard", "group_margin"),
    *("share", "shares", "partition", "profiles", "linkage"),
}
_RESERVED = {"coefficient": {"auto"}, "index": _OWN_METRICS}


def class_problem(kind: str, plugin: object) -> str:
    """Why that cannot serve as a plugin of the kind; empty if it can."""
    if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and plugin.kind == kind):
        return f"{plugin!r} is not a subclass of partita.{BASE_OF_KIND[kind]}"
    if not isinstance(getattr(plugin, "name", None), str) or "name" in plugin.fields():
        return f'{plugin.__name__} needs a line name = "…", with no annotation'
    return name_problem(kind, plugin.name) or _fields_problem(plugin)


def name_problem(kind: str, name: str) -> str:
    """Why the name is invalid, if so. An index's stands in filters, where a hyphen is a minus."""
    joiners, in_words = ("_", "_") if kind == "index" else ("_-", "_ or -")
    if not re.fullmatch(rf"[^\W\d_][\w{joiners}]*", name):
        return f"the {kind} name {name!r} must be a letter and then letters, digits, {in_words}"
    if name in _RESERVED.get(kind, ()):
        return f"the {kind} name {name!r} is taken by partita itself; rename it"
    return ""


def _fields_problem(plugin: type[Plugin]) -> str:
    options = getattr(plugin, "__dataclass_params__", None)
    annotated = inspect.get_annotations(plugin).values()
    is_undecorated = "__dataclass_params__" not in vars(plugin) and any(
        "ClassVar" not in str(annotation) for annotation in annotated
    )
    if is_undecorated or (options and not options.frozen):
        return f"{plugin.__name__} needs the line @dataclass(frozen=True) above it"
    for name, field in plugin.fields().items():
        place = f"the parameter {name!r} of {plugin.__name__}"
        if name in (_OF_SIMULATIONS if plugin.kind == "design" else OWN_PARAMETERS):
            return f"{place} has the name of one of partita's options; rename it"
        # By its type, since a class that has travelled to a worker has a copy of MISSING.
        missing = type(dataclasses.MISSING)
        is_plain = field.default == () or isinstance(
            field.default, (str, int, float, type(None), missing)
        )
        if not (is_plain and isinstance(field.default_factory, missing)):
            return f"{place} must be a number, a text or a bool, so that it can be set and stored"
    return ""

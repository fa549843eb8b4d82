"""A new plugin: an installable package that works as it is, for its author to change."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from partita.api.catalogue import kind_named
from partita.api.folders import claim_folder
from partita.core.errors import InputError
from partita.core.plugins.admission import BASE_OF_KIND, name_problem
from partita.core.plugins.registry import Registry

_USES = {
    "coefficient": "partita tree survey.csv --coefficient {}",
    "criterion": "partita tree survey.csv --criterion {}",
    "model": "partita classes survey.csv --model {} --k 1-4 --bootstrap 10",
    "structure": "partita classes survey.csv --structure {} --group group --k 2 --bootstrap 10",
    "index": "partita classes survey.csv --k 1-4 --index {}",
    "design": "partita simulate {} --n 50",
}


def write_package(kind: str, name: str, folder: Path | None = None) -> list[Path]:
    """Write into a new or empty folder, and return the files, the plugin's own first."""
    kind = kind_named(kind)
    _check_name(kind, name)
    words = re.split("[-_]", name)
    package, module = "-".join(["partita", *words]), "_".join(["partita", *words])
    blanks = {
        "name": name,
        "kind": kind,
        "package": package,
        "module": module,
        "Class": "".join(map(str.capitalize, words)) + BASE_OF_KIND[kind],
        "use": _USES[kind].format(name),
    }
    home = folder or Path(package)
    templates = {
        home / "src" / module / "__init__.py": f"{kind}.txt",
        home / "tests" / f"test_{module}.py": f"test_{kind}.txt",
        home / "pyproject.toml": "pyproject.txt",
        home / "README.md": "readme.txt",
    }
    claim_folder(home)
    for path, template in templates.items():
        text = (files(__name__) / "templates" / template).read_text(encoding="utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(text).substitute(blanks), encoding="utf-8")
    return list(templates)


def _check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a package. Use small letters a to z and digits, as in my_{kind}."
        )
    if fault := name_problem(kind, name):
        raise InputError(f"{fault[0].upper()}{fault[1:]}.")
    if name in Registry().of_kind(kind):
        raise InputError(f"The {kind} name {name!r} is taken. Choose another.")

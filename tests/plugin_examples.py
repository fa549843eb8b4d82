"""The example plugins, read from the manual so that what is tested is what is shown."""

from pathlib import Path

from tests.test_docs import ROOT, steps

EXAMPLES = {title: code for _, title, code in steps(ROOT / "docs" / "plugins.md") if title}
SURVEY, SUBJECTS = ROOT / "examples" / "survey.csv", ROOT / "examples" / "subjects.csv"


def written(title, *edits, to=None):
    """The example as a file in the current folder, after each (old, new) replacement."""
    code = EXAMPLES[title]
    for old, new in edits:
        assert old in code
        code = code.replace(old, new)
    Path(to or title).write_text(code, encoding="utf-8")
    return to or title

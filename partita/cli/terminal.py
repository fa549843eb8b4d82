"""Single lines on the terminal. Results are documents, which `report.render.terminal` prints."""

from partita.report.render.terminal import console, text


def say(content: object = "") -> None:
    console().print(text(content))


def note(content: object) -> None:
    """A remark on stderr, which leaves stdout to the results."""
    console(stderr=True).print(text(content), soft_wrap=True)

"""`partita explain`."""

import click

from partita.cli.options import plugin_option


@click.command("explain")
@click.argument("topic", nargs=-1)
@plugin_option
def command(topic: tuple[str, ...], plugin: tuple[str, ...]) -> None:
    """Learn the methods: a short course in chapters.

    TOPIC is an idea such as chaining, a coefficient, criterion, model or index such as avb, or a
    chapter's number. With none, the contents are shown.
    """
    from partita.api.course import explain
    from partita.api.course.text import WIDTH
    from partita.report.render.terminal import console, text

    screen = console()
    explanation = explain(" ".join(topic) or None, plugin=plugin)
    for line, is_heading in explanation.lines(min(screen.width, WIDTH)):
        screen.print(text(line, "bold" if is_heading else ""), soft_wrap=True)

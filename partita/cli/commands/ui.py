"""`partita ui`."""

import click

from partita.cli.options import plugin_option, store_option


@click.command("ui")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port; 0 takes any.  [default: 8642, or any if that is taken]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@store_option
@plugin_option
def command(port: int | None, no_browser: bool, store: str | None, plugin: tuple[str, ...]) -> None:
    """Analyse files and browse the store in a browser.

    It serves this computer only, to whoever has the address that it prints. It reads uploads and
    the files under the current folder.
    """
    import webbrowser
    from pathlib import Path
    from threading import Thread

    from partita.cli.main import summary
    from partita.cli.terminal import note
    from partita.core.options.analyses import analyses
    from partita.web.server import Server
    from partita.web.workspace import Workspace

    workspace = Workspace(Path.cwd(), store, plugin, {name: summary(name) for name in analyses()})
    server = Server(workspace, port)
    click.echo(server.address)
    note(f"Runs are kept in {workspace.store.name}, and uploads in {workspace.folder.uploads}.")
    note("Open the address above in a browser. Ctrl+C stops partita.")
    if not no_browser:
        Thread(target=webbrowser.open, args=[server.address_for_one_use], daemon=True).start()
    server.run()

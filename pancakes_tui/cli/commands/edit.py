"""`edit`."""

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.screens import open_app
from pancakes_tui.engine.errors import InputError
from pancakes_tui.game.edit.document import Document, editable
from pancakes_tui.game.session import Session


@click.command("edit")
@click.argument("file")
@options.ascii_option
def command(file: str, plain: bool) -> int:
    """Open the editor on a new or existing level."""
    document = Document.new_or_old(file)
    if not editable(document.level):
        raise InputError(f"{file}: the editor paints grids only; a table reloads when it changes")
    return open_app(Session(document), "Edit", plain)

"""`levels`."""

from itertools import groupby

import click

from pancakes_tui.display.printing import aligned
from pancakes_tui.formats.levels.loading import own_folder
from pancakes_tui.game.catalogue import catalogue


@click.command("levels")
def command() -> None:
    """List the levels."""
    entries = catalogue()
    lines = aligned([[entry.name, entry.title, entry.summary] for entry in entries], left=(0, 1, 2))
    for group, members in groupby(zip(entries, lines, strict=True), lambda pair: pair[0].group):
        click.echo("\n".join([group, *(f"  {line}" for _, line in members), ""]))
    click.echo(f"Files in {own_folder()} are listed too.")

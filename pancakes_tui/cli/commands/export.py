"""`export`."""

from pathlib import Path

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.output import print_pieces
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels.exporting import table_csv, table_pieces
from pancakes_tui.formats.registry import able_to
from pancakes_tui.world.level import Level


@click.command("export")
@options.output_option("-o", "--output", help="Write to a file.")
@options.takes_level
def command(level: Level, output: Path | None) -> None:
    """Print a level's table of transitions, which is itself a level."""
    if output is None:
        print_pieces(table_pieces(level.mdp()))
    else:
        export = able_to("export", output) if output.suffix else table_csv
        write_atomically(output, export(level))

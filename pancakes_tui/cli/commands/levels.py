"""`levels`, `export` and `generate`."""

import re
from pathlib import Path

import click

from pancakes_tui.cli import options
from pancakes_tui.display.printing import aligned, say
from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats import results as data
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels.exporting import as_rows
from pancakes_tui.formats.levels.loading import own_folder
from pancakes_tui.formats.levels.saving import level_text, table_text
from pancakes_tui.formats.sheet import csv_text
from pancakes_tui.game.catalogue import catalogue
from pancakes_tui.world.generating import KINDS, generate
from pancakes_tui.world.level import Level

output_option = click.option(
    "-o", "--output", metavar="FILE", callback=options.output_path, help="Write to a file."
)


@click.command("levels")
def levels_command() -> None:
    """List the levels."""
    entries = catalogue()
    lines = aligned([[entry.name, entry.title, entry.summary] for entry in entries], left=(0, 1, 2))
    for index, (entry, line) in enumerate(zip(entries, lines, strict=True)):
        if index == 0 or entry.group != entries[index - 1].group:
            say("\n" * (index > 0) + entry.group)
        say(f"  {line}")
    say("", f"Files in {own_folder()} are listed too.")


@click.command("export")
@output_option
@options.takes_level
def export_command(level: Level, output: Path | None) -> None:
    """Print a level's table of transitions, which is itself a level."""
    header, rows = as_rows(level.mdp())
    if output is None:
        data.print_csv(header, rows)
        return
    if output.suffix.lower() not in ("", ".csv", ".toml"):
        raise InputError(f"{output}: the name must end in .csv or .toml")
    text = csv_text(header, rows)
    write_atomically(output, table_text(level, text) if output.suffix.lower() == ".toml" else text)


@click.command("generate")
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.option("--size", default="21x11", metavar="WxH", help="Width and height (21x11).")
@options.seed_option
@output_option
def generate_command(kind: str, size: str, seed: int, output: Path | None) -> None:
    """Print a new maze or field."""
    if not (sides := re.fullmatch(r"(\d{1,9})(?:\s*[xX×]\s*(\d{1,9}))?", size.strip())):
        raise InputError(f"--size is a width and a height, such as 41x21, not {size!r}")
    text = level_text(generate(kind, int(sides[1]), int(sides[2] or sides[1]), seed))
    if output is None:
        click.echo(text, nl=False)
    elif output.is_file():
        raise InputError(f"{output}: a file of that name already exists")
    else:
        write_atomically(output, text)

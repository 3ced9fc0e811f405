"""`generate`."""

import re
from pathlib import Path

import click

from pancakes_tui.cli import options
from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels.saving import level_text
from pancakes_tui.world.generating import KINDS, generate


@click.command("generate")
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.option("--size", default="21x11", metavar="WxH", help="Width and height (21x11).")
@options.seed_option
@options.output_option("-o", "--output", help="Write to a file.")
def command(kind: str, size: str, seed: int, output: Path | None) -> None:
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

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import commands, learning, screen, solving
from benchmarks.models import cases

PARTS = ("discounted", "undiscounted", "other", "learning", "screen", "commands")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", "sizes", multiple=True, default=(101, 301, 1001), help="Cells a side.")
@click.option("--cap", default=60.0, help="Seconds that a peer may take.")
@click.option("--seed", default=2, help="Of the levels. The solver was tuned on seed 1.")
def main(parts, sizes, cap, seed):
    """Prints Markdown tables for the parts named, by default all."""
    sys.path.insert(0, str(Path(__file__).parents[1]))  # for the peers' processes
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PANCAKES_TUI_DATA"] = os.environ["PANCAKES_TUI_CACHE"] = folder
        others = {
            "learning": learning.run,
            "screen": screen.run,
            "commands": lambda: commands.run(seed),
        }
        for part in parts or PARTS:
            if part in others:
                others[part]()
            else:
                solving.run(part, cases(sizes, seed)[part], cap)


if __name__ == "__main__":
    main()

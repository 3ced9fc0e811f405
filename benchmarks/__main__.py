import contextlib
import os
import tempfile
from pathlib import Path

import click

from benchmarks import commands, learning, screen, solving
from benchmarks.models import classics, grids
from benchmarks.protocols import questions

RACES = ("classic", "prism", "grids")
PARTS = (*RACES, "undiscounted", "growth", "learning", "sampling", "screen", "commands")
FILE = click.Path(resolve_path=True, path_type=Path)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", "sizes", multiple=True, default=(31, 99, 317, 1001), help="Cells a side.")
@click.option("--cap", default=15.0, help="Seconds that a peer may take.")
@click.option("--seed", default=2, help="Of the models. The solver was tuned on seed 1.")
@click.option("--prism", type=FILE, help="A folder with models of the PRISM Benchmark Suite.")
@click.option("--plot", type=FILE, help="Where to draw the ratios.")
def main(parts, sizes, cap, seed, prism, plot):
    """Prints Markdown tables for the parts named, by default all."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PANCAKES_TUI_DATA"] = os.environ["PANCAKES_TUI_CACHE"] = folder
        races = {}
        work = {
            "classic": lambda: solving.run(classics(seed), cap),
            "prism": lambda: prism and solving.run({"PRISM, γ 1": questions(prism)}, cap),
            "grids": lambda: solving.run(grids(sizes, seed), cap),
            "undiscounted": lambda: solving.undiscounted(max(sizes), seed, cap),
            "growth": lambda: solving.growth(seed),
            "learning": learning.run,
            "sampling": learning.sampling,
            "screen": screen.run,
            "commands": lambda: commands.run(seed),
        }
        if {*RACES, "undiscounted", "growth"} & {*(parts or PARTS)}:
            solving.warm_up()
        for part in parts or PARTS:
            races |= work[part]() or {}
        if plot:
            solving.plot(races, plot)


if __name__ == "__main__":
    main()

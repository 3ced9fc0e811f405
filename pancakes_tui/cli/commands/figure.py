"""`figure`."""

from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.output import write_figure
from pancakes_tui.engine.solver.solving import sharpened, solve
from pancakes_tui.world.level import Level


@click.command("figure")
@options.output_option("-o", "--output", help="A .png, .svg or .pdf.", needs="draw", required=True)
@click.option("--show", type=click.Choice(["values", "q", "policy", "graph"]), default="values")
@options.sweep_options
@options.time_option
@options.takes_level
def command(level: Level, output: Path, show: str, time: int | None, **sweeping: Any) -> None:
    """Draw values, Q-values, the policy or a diagram, for a slide."""
    from pancakes_tui.display.figures import solution_figure

    solution = sharpened(solve(level.mdp(), **sweeping)).at(time or 0)
    write_figure(solution_figure(level, solution, show, sweeping["sweeps"]), output)

"""`solve`."""

from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.display.values_report import ValuesReport
from pancakes_tui.engine.solver.solving import METHODS, sharpened, solve
from pancakes_tui.world.level import Level


@click.command("solve")
@click.option("--method", type=click.Choice(METHODS), default="auto")
@options.sweep_options
@options.time_option
@options.takes_level
@options.reports
def command(level: Level, method: str, time: int | None, **sweeping: Any) -> ValuesReport:
    """Print the optimal values and policy."""
    solution = sharpened(solve(level.mdp(), method, **sweeping))
    return ValuesReport(level, solution, time, sweeping["sweeps"])

"""`check`."""

from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.display.check_report import CheckReport
from pancakes_tui.study.checking import Question, check
from pancakes_tui.world.level import Level


@click.command("check")
@options.takes_level
@click.argument("file")
@options.sweep_options
@click.option("--policy", help="Mark values against this policy's values.")
@click.option("--digits", type=click.IntRange(0, 12), help="Demand this many decimals of V.")
@click.option("--tolerance", type=float, help="Hold every value of V and Q to within this.")
@options.reports
def command(level: Level, file: str, **question: Any) -> CheckReport:
    """Mark a policy, a Q-table or a table of V. Exit 0 if it is right, 1 if not."""
    return CheckReport(level, check(level, Path(file), Question(**question)))

"""`rollout`."""

from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.display.rollout_report import RolloutReport
from pancakes_tui.engine.errors import MAX_ENTRIES
from pancakes_tui.study.rollouts import follower, roll_out
from pancakes_tui.world.level import Level

SIZE = click.IntRange(1, MAX_ENTRIES)


@click.command("rollout")
@click.option("--moves", help="Actions to take in order, such as north,north.")
@click.option("--policy", help="optimal (the default), random, a list of actions, or a file.")
@options.epsilon_option
@click.option("--episodes", type=SIZE, default=1)
@click.option("--max-steps", type=SIZE, default=10_000, help="Cut longer episodes.")
@options.seed_option
@options.takes_level
@options.reports
def command(level: Level, episodes: int, max_steps: int, seed: int, **who: Any) -> RolloutReport:
    """Print trajectories, from a list of moves or a policy."""
    drawn = roll_out(follower(level, **who), episodes, max_steps, seed)
    return RolloutReport(level, list(drawn), max_steps)

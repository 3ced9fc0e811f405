"""`train`."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.output import write_figure
from pancakes_tui.display.training_report import TrainingReport
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.own_agent import load_learner
from pancakes_tui.formats.recorded import read_episodes
from pancakes_tui.formats.registry import format_of
from pancakes_tui.formats.results import q_table_text
from pancakes_tui.study.comparison import Entrant
from pancakes_tui.world.level import Level


@click.command("train")
@options.agent_option("q-learning", f"{', '.join(LEARNERS)}, or FILE.py:Class.")
@click.option("--episodes", type=options.COUNT, help="For each run (500).")
@click.option("--steps", type=options.COUNT, help="Stop each run after this many steps.")
@click.option("--runs", type=options.POSITIVE, default=1, help="Repeat with fresh random numbers.")
@options.learner_options
@click.option("--policy", help="For prediction, the policy to evaluate (random).")
@click.option("--replay", "recording", metavar="FILE", help="Learn from recorded episodes.")
@options.output_option("--save-q", help="Save the first run's table.")
@options.output_option("--plot", help="Draw the learning curves.", needs="draw")
@options.seed_option
@options.takes_level
@options.reports
def command(
    level: Level,
    agent: str,
    settings: dict[str, Any],
    policy: str | None,
    recording: str | None,
    save_q: Path | None,
    plot: Path | None,
    seed: int,
    **size: Any,
) -> TrainingReport:
    """Run a learner and measure it against the exact answer."""
    if save_q and not format_of(save_q).may_be_csv:
        raise InputError(f"{save_q}: the table is written as CSV, so end its name in .csv")
    if recording and size != {"episodes": None, "steps": None, "runs": 1}:
        raise InputError("--replay reads the file once; it takes no --episodes, --steps or --runs")
    if plot:
        from pancakes_tui.display.figures import learning_figure
    mdp, entrant = level.mdp(), Entrant(load_learner(agent), settings)
    given = None if policy is None else read_policy(level, policy)
    with redirect_stdout(sys.stderr):  # so that a print in the user's agent spoils no JSON
        if recording is None:
            result = entrant.compete(mdp, seed=seed, policy=given, **size)
        else:
            result = entrant.replay(mdp, read_episodes(level, Path(recording)), seed, given)
    if save_q and not result.first.has_values:
        raise InputError(f"{agent} has no table q to save")
    if save_q:
        write_atomically(save_q, q_table_text(mdp, result.first.q))
    if plot:
        write_figure(learning_figure(level, result), plot)
    width = min(shutil.get_terminal_size().columns, 100)
    return TrainingReport(level, result, recording is not None, width)

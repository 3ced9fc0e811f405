"""`evaluate`."""

from functools import partial
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.display.values_report import ValuesReport
from pancakes_tui.engine.evaluation import EVALUATION_METHODS, SAMPLED, evaluate
from pancakes_tui.engine.model.policies import with_noise
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.world.level import Level


@click.command("evaluate")
@click.option("--policy", required=True, help="optimal, random, a list of actions, or a file.")
@options.epsilon_option
@click.option("--method", type=click.Choice(EVALUATION_METHODS), default="exact")
@options.sweep_options
@click.option("--episodes", type=options.POSITIVE, help="For monte-carlo and td (10000).")
@click.option("--alpha", metavar="X", help="A fixed step size, in place of one that decays.")
@options.seed_option
@options.time_option
@options.takes_level
@options.reports
def command(
    level: Level, policy: str, epsilon: float, seed: int, time: int | None, **how: Any
) -> ValuesReport:
    """Print the values of a policy."""
    mdp, given = level.mdp(), {name: value for name, value in how.items() if value is not None}
    values_of = partial(evaluate, mdp, with_noise(mdp, read_policy(level, policy), epsilon))
    if how["method"] in SAMPLED:
        return ValuesReport(level, values_of(seed=seed, **given), time, None, values_of)
    return ValuesReport(level, values_of(**given), time, how["sweeps"])

"""`watch`."""

from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.screens import open_app, open_session, screen_options
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch.methods import Algorithm


@click.command("watch")
@options.agent_option("value-iteration", "A planner, a learner or FILE.py:Class.")
@click.option("--policy", default="random", help="For evaluation and prediction.")
@options.learner_options
@screen_options
def command(
    level: str | None,
    agent: str,
    policy: str,
    settings: dict[str, Any],
    seed: int | None,
    plain: bool,
    **overrides: Any,
) -> int:
    """Watch a planner or a learner at work."""
    session = open_session(level, overrides, seed)
    Algorithm(agent).settings(settings)
    session.method = Method(agent, settings, policy)
    return open_app(session, "Watch", plain)

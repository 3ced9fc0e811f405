"""`watch`. It is apart from `play`, whose first frame should not wait for the learners."""

from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.cli.commands.play import open_session, screen_options, show
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch.methods import Algorithm


@click.command("watch")
@options.agent_option("value-iteration", "A planner, a learner or FILE.py:Class.")
@click.option("--policy", default="random", help="For evaluation and prediction.")
@options.learner_options
@screen_options
def watch_command(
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
    return show(session, "Watch", plain)

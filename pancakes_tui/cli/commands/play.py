"""`play`."""

from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli.screens import open_app, open_session, screen_options


@click.command("play")
@click.option("--solver", is_flag=True, help="Show the solver on every level, unscored.")
@click.option("--episode", metavar="FILE", help="Review an episode that was played on this level.")
@screen_options
def command(
    level: str | None,
    seed: int | None,
    plain: bool,
    solver: bool,
    episode: str | None,
    **overrides: Any,
) -> int:
    """Play a level. This is the default command."""
    session = open_session(level, overrides, seed, solver)
    if episode:
        from pancakes_tui.game.play.recording import recorded_episode

        session.review(recorded_episode(session.level, Path(episode), session.rng))
    return open_app(session, "Play", plain)

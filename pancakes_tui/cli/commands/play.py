"""`play`."""

from typing import Any

import click

from pancakes_tui.cli.screens import open_app, open_session, screen_options


@click.command("play")
@screen_options
def command(level: str | None, seed: int | None, plain: bool, **overrides: Any) -> int:
    """Play a level. This is the default command."""
    return open_app(open_session(level, overrides, seed), "Play", plain)

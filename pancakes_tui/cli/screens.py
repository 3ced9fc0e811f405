"""What the commands that open the app share."""

import os
import sys
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.formats.levels.loading import CAMPAIGN, shipped_levels
from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.progress import Progress
from pancakes_tui.game.session import Session

screen_options = options.together(
    click.argument("level", required=False),
    options.override_options,
    click.option("--seed", type=options.COUNT, help="The same seed gives the same luck."),
    options.ascii_option,
)


def open_session(
    level: str | None, overrides: dict[str, Any], seed: int | None, solver: bool = False
) -> Session:
    if level is None:
        shipped = shipped_levels()
        level = str(shipped.get(Progress().saved.level, shipped[CAMPAIGN[0]]))
    document = Document.open(level)
    with inside(document.shipped_name or document.path or level):
        session = Session(document, overrides, seed, solver)
        session.level.mdp()
    return session


def open_app(session: Session, mode: str, plain: bool) -> int:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the game needs a terminal; for scripts, see pancakes-tui --help")
    from pancakes_tui.ui.background import unfinished
    from pancakes_tui.ui.launching import launch

    status = launch(session, mode, plain)
    if unfinished:
        # A compiler or a factorisation cannot be interrupted, and nobody needs its result.
        sys.stdout.flush()
        os._exit(status)
    return status

"""`play` and `edit`, and opening the app."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli import options
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.formats.levels.loading import CAMPAIGN, shipped_levels
from pancakes_tui.game.edit.document import Document, editable
from pancakes_tui.game.progress import Progress
from pancakes_tui.game.session import Session
from pancakes_tui.world.gym_level import PREFIX

screen_options = options.together(
    click.argument("level", required=False),
    options.override_options,
    click.option("--seed", type=options.COUNT, help="The same seed gives the same luck."),
    options.ascii_option,
)


@click.command("play")
@screen_options
def play_command(level: str | None, seed: int | None, plain: bool, **overrides: Any) -> int:
    """Play a level. This is the default command."""
    return show(open_session(level, overrides, seed), "Play", plain)


@click.command("edit")
@click.argument("file")
@options.ascii_option
def edit_command(file: str, plain: bool) -> int:
    """Open the editor on a new or existing level."""
    path = Path(file)
    with inside(file):
        is_named = file.lower() in shipped_levels() or file.lower().startswith(PREFIX)
        is_new = not (is_named or path.exists())
    if is_new and path.suffix.lower() not in ("", ".toml", ".txt"):
        raise InputError(f"{file}: the name of a new level must end in .toml")
    if is_new and not path.suffix:
        path = path.with_suffix(".toml")
        file, is_new = str(path), not path.exists()
    document = Document.blank(path) if is_new else Document.open(file)
    if not editable(document.level):
        raise InputError(
            f"{file}: the editor paints grids only; a table reloads when its file changes"
        )
    return show(Session(document), "Edit", plain)


def open_session(level: str | None, overrides: dict[str, Any], seed: int | None) -> Session:
    if level is None:
        shipped = shipped_levels()
        level = str(shipped.get(Progress().saved.level, shipped[CAMPAIGN[0]]))
    document = Document.open(level)
    with inside(document.shipped_name or document.path or level):
        session = Session(document, overrides, seed)
        session.level.mdp()
    return session


def show(session: Session, mode: str, plain: bool) -> int:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the game needs a terminal; for scripts, see pancakes-tui --help")
    from pancakes_tui.ui.background import is_anything_running
    from pancakes_tui.ui.launching import launch

    status = launch(session, mode, plain)
    if is_anything_running():
        # A compiler or a factorisation cannot be interrupted, and nobody needs its result.
        sys.stdout.flush()
        os._exit(status)
    return status

"""Finding a level by name or path."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pancakes_tui.engine.errors import InputError, inside, unknown
from pancakes_tui.formats.files import data_folder
from pancakes_tui.formats.levels.gym_level import gym_level
from pancakes_tui.formats.registry import format_of, level_in, read_text
from pancakes_tui.world.level import Level

LEVEL_MEBIBYTES = 64
# Worlds that are code, opened as `kind:argument`.
WORLDS: dict[str, Callable[[str], Level]] = {"gym": gym_level}
ACTS = {
    "Plan": (
        "pancakes", "many-ways", "short-stack", "toll-road", "buttered-floor", "dumbwaiter",
        "crosswind", "last-orders", "berry-picking", "pantry-key", "lucky-dip", "grand-brunch",
    ),
    "Think like the solver": (
        "missing-numbers", "patience", "hundred-robots", "breadcrumbs", "half-price",
        "rising-rent", "weighing-odds", "thin-ice", "every-door", "sweet-tooth",
    ),
    "Learn": (
        "hundred-pulls", "lights-out", "first-lessons", "the-ledge", "trapdoors", "daydreams",
        "head-chef",
    ),
}  # fmt: skip
CAMPAIGN = tuple(name for names in ACTS.values() for name in names)


def shipped_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "levels" if (package / "levels").is_dir() else package.parent / "levels"


def own_folder() -> Path:
    return data_folder() / "levels"


def _levels_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
        return [path for path in paths if format_of(path).read and path.is_file()]
    except OSError:
        return []


def shipped_levels() -> dict[str, Path]:
    """By name: the campaign in its order, then the classics."""
    paths = {path.stem: path for path in _levels_in(shipped_folder())}
    return {name: paths[name] for name in (*CAMPAIGN, *paths) if name in paths}


def own_levels() -> list[Path]:
    return _levels_in(own_folder())


def find_level(source: str | PathLike[str]) -> Path:
    """A file wins over a shipped level of that name, and that over one in the user's folder."""
    path = Path(source)
    with inside(source):
        if path.exists() and not path.is_dir():
            return path
        named = {own.stem.lower(): own for own in own_levels()} | shipped_levels()
        if (name := str(source).lower()) in named:
            return named[name]
        if path.exists() or path.suffix or len(path.parts) > 1:
            return path
    raise InputError(f"{unknown('level', str(source), named)} (`pancakes-tui levels` lists them)")


class Opened(NamedTuple):
    level: Level  # not yet checked against the rules
    path: Path | None
    text: str  # of its file; with no file, the name that it was opened by


def open_level(source: str | PathLike[str]) -> Opened:
    kind, colon, argument = str(source).partition(":")
    if colon and kind.lower() in WORLDS:
        with inside(source):
            return Opened(WORLDS[kind.lower()](argument), None, str(source))
    with inside(path := find_level(source)):
        text = read_text(path, LEVEL_MEBIBYTES)
        return Opened(level_in(path, text), path, text)


def ready(opened: Opened, source: object, **overrides: Any) -> Level:
    """With its overrides, and checked."""
    path = opened.path
    with inside(path if path and path.parent != shipped_folder() else source):
        level = opened.level.overridden(**overrides)
        level.mdp()
    return level


def load_level(source: str | PathLike[str], **overrides: Any) -> Level:
    """A shipped level by name, a level file, or `gym:` and the ID of an environment.

    Overrides: `gamma`, `horizon`, `step_reward`, `start`, `noise` and `origin`.
    """
    return ready(open_level(source), source, **overrides)

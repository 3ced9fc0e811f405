"""Every kind of file, by the ending of its name. Nothing else looks at that ending."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from pancakes_tui.engine.errors import InputError, printable
from pancakes_tui.formats.files import MEBIBYTE, decoded, read_bytes
from pancakes_tui.formats.levels.parsing import parse_level, parse_map_or_table, parse_table
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.level import Level


class Format(NamedTuple):
    """What can be done with one kind of file. Answers are told apart by their content."""

    read: Callable[[str, str], Level] | None = None  # from its text and its stem
    # From the editor, given the TOML that it came from and the stem; None if it cannot hold it.
    save: Callable[[GridLevel, str | None, str], str | None] | None = None
    export: Callable[[Level], str] | None = None
    unpack: Callable[[bytes, int], str] | None = None  # to text, within so many bytes
    draw: bool = False
    may_be_csv: bool = True


def _later(module: str, name: str) -> Callable[..., Any]:
    """A function whose libraries the first frame should not wait for."""
    return lambda *args: getattr(import_module(f"pancakes_tui.formats.{module}"), name)(*args)


_saving = partial(_later, "levels.saving")
TOML = Format(parse_level, _saving("level_text"), _saving("table_text"))
CSV = Format(parse_table, export=_later("levels.exporting", "table_csv"))
FORMATS = {
    ".csv": CSV,
    ".toml": TOML,
    ".txt": Format(parse_map_or_table, _saving("map_text")),
    ".tsv": Format(parse_table),
    ".xlsx": Format(parse_table, unpack=_later("workbook", "workbook_text"), may_be_csv=False),
    **dict.fromkeys([".png", ".svg", ".pdf"], Format(draw=True, may_be_csv=False)),
    **dict.fromkeys([".npy", ".npz", ".json", ".pkl"], Format(may_be_csv=False)),
}


def format_of(path: Path) -> Format:
    return FORMATS.get(path.suffix.lower(), Format())


def able_to(action: str, path: Path) -> Any:
    """That field of the file's `Format`. The message names the endings that have one."""
    if not (ability := getattr(format_of(path), action)):
        *others, last = (suffix for suffix, one in FORMATS.items() if getattr(one, action))
        raise InputError(f"{path}: the name must end in {', '.join(others)} or {last}")
    return ability


def text_in(path: Path, data: bytes, most_mebibytes: int) -> str:
    unpack = format_of(path).unpack
    return unpack(data, most_mebibytes * MEBIBYTE) if unpack else decoded(data)


def read_text(path: Path, most_mebibytes: int) -> str:
    return text_in(path, read_bytes(path, most_mebibytes), most_mebibytes)


def level_in(path: Path, text: str) -> Level:
    """Well-formed, but not yet checked against the rules. Any other ending is read as TOML."""
    return (format_of(path).read or parse_level)(text, printable(path.stem))


def saved_text(level: GridLevel, path: Path, original: str | None) -> str:
    """What to write so that the file reads back as this level, but for a name from its stem."""
    save = format_of(path).save
    if (text := save and save(level, original, printable(path.stem))) is None:
        raise InputError("the name must end in .toml")
    with suppress(InputError):
        if level_in(path, decoded(text.encode())) in (level, replace(level, name=path.stem)):
            return text
    raise InputError("not saved, as it would not read back as this level")

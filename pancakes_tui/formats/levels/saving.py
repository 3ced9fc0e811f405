"""From a level back to the text of its file."""

import re
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import asdict, fields, replace
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.exceptions import TOMLKitError

from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.levels.exporting import table_csv
from pancakes_tui.formats.levels.parsing import FORMAT, parse_level, tile_symbol
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.tiles import BUILT_IN, Tile


def _changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value != defaults[key]}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def document_of(level: GridLevel) -> dict[str, Any]:
    """The keys that a file needs to give this level: those that differ from their defaults."""
    keys = _changed(asdict(level), asdict(GridLevel(map=())))
    keys.pop("start_state", None)
    keys["map"] = "".join(" ".join(row) + "\n" for row in level.map)
    if level.puzzle:
        usual = {one.name: one.default for one in fields(level.puzzle)} | {"kind": "walk"}
        keys["puzzle"] = _changed(keys["puzzle"], usual)
    if "slip" in keys:
        keys["slip"] = {kind: chance for kind, chance in keys["slip"].items() if chance}
    if "tiles" in keys:
        keys["tiles"] = {
            symbol: _changed(tile, asdict(BUILT_IN.get(symbol, Tile())))
            for symbol, tile in keys["tiles"].items()
            if level.tiles[symbol] != BUILT_IN.get(symbol)
        }
    document: dict[str, Any] = _plain(keys)
    return document


def level_text(level: GridLevel, original: str | None = None, stem: str = "") -> str:
    """TOML for a level. Given the file it came from, only the keys that changed are rewritten.

    Where that would not read back as the level, it is written afresh, under the old comments.
    """
    new = {"name": level.name} | document_of(level)
    if original is not None:
        before, file = parse_level(original, stem), tomlkit.parse(original)
        assert isinstance(before, GridLevel)
        with suppress(LookupError, TOMLKitError, InputError):  # implied keys, or scattered tables
            _update(file, {"name": before.name} | document_of(before), new, ())
            if parse_level(text := tomlkit.dumps(file), stem) == level:
                return text
    file = tomlkit.parse(f"{_comments(original or '')}format = {FORMAT}\n")
    _update(file, {}, new, ())
    return tomlkit.dumps(file)


def map_text(level: GridLevel, original: str | None, stem: str) -> str | None:
    is_bare = replace(level, name="") == GridLevel(map=level.map)
    return document_of(level)["map"] if is_bare else None


def _comments(toml: str) -> str:
    outside_blocks = re.sub(r"(?s)(\"{3}|'{3}).*?\1", "", toml)
    return "".join(f"{line}\n" for line in re.findall(r"(?m)(?:^|\s)(#.*)$", outside_blocks))


def _update(
    table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any], path: tuple[str, ...]
) -> None:
    def meaning(key: str) -> str:
        return tile_symbol(key) if path == ("tiles",) else key.lower().replace("-", "_")

    spelled = {meaning(key): key for key in table}
    for key in old | new:
        written, value = spelled.get(key, key), new.get(key)
        if value == old.get(key):
            continue
        if isinstance(value, dict):
            if written not in table:
                is_slip = not path and key == "slip"
                table[written] = tomlkit.inline_table() if is_slip else _new_table(table, key, path)
            _update(table[written], old.get(key, {}), value, (*path, key))
        elif value is None:
            del table[written]
        elif isinstance(value, str) and "\n" in value:
            table[written] = _block(value)
        else:
            table[written] = value


def _new_table(parent: MutableMapping[str, Any], key: str, path: tuple[str, ...]) -> Any:
    if isinstance(parent, items.InlineTable):
        return tomlkit.inline_table()
    return tomlkit.table(is_super_table=not path)


def _block(text: str) -> Any:
    """A multi-line string that starts on a line of its own."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return items.String(items.StringType.MLB, text, f"\n{escaped}", items.Trivia())


def table_text(level: Level) -> str:
    """TOML for a table level with this one's name and description."""
    keys = {"format": FORMAT, "name": level.name, "about": level.about}
    keys |= {"credit": level.credit} if level.credit else {}
    return tomlkit.dumps(keys | {"transitions": _block(table_csv(level))})

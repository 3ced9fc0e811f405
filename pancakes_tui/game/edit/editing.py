"""Edits of a grid level. Each gives a new level, which may break a rule for the moment."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import MAX_STATES, InputError, check_limit, inside
from pancakes_tui.engine.parameters import Parameter
from pancakes_tui.formats.levels.parsing import tile_symbol
from pancakes_tui.formats.numerals import parse_number, parse_truth
from pancakes_tui.world.directions import MOVES, find_action
from pancakes_tui.world.generating import SYRUP
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.schema import KeyKind, check_text, keys_of
from pancakes_tui.world.tiles import Slip, Tile

# On offer in every level, and defined in it when first painted.
PRESETS = {
    "~": SYRUP,
    "b": Tile("berry", "🍓", reward=5.0, once=True),
    "1": Tile("breeze", "💨", wind=(0, 1)),
    "k": Tile("key", "🔑", once=True),
    "D": Tile("door", "🚪", needs="k"),
}


def brushes(level: GridLevel) -> dict[str, Tile]:
    return dict(level.tiles) | {s: tile for s, tile in PRESETS.items() if s not in level.tiles}


def painted(level: GridLevel, cell: int, symbol: str) -> GridLevel:
    row, column = level.row_column(cell)
    line = level.map[row][:column] + symbol + level.map[row][column + 1 :]
    on_offer = brushes(level)
    used = {s: on_offer[s] for s in (symbol, on_offer[symbol].needs) if s in on_offer}
    rows = (*level.map[:row], line, *level.map[row + 1 :])
    return replace(level, map=rows, tiles={**level.tiles, **used})


def fenced(level: GridLevel, cell: int, other: int) -> GridLevel:
    """Puts a fence between two cells, or takes it away."""
    kept = tuple(pair for pair in level.fences if set(pair) != {cell, other})
    added = ((min(cell, other), max(cell, other)),) if kept == level.fences else ()
    return replace(level, fences=kept + added)


def path(level: GridLevel, cell: int, goal: int) -> Iterator[tuple[int, int]]:
    """The steps from one cell to another. A quick mouse skips the cells between them."""
    while cell != goal:
        down, right = np.subtract(level.row_column(goal), level.row_column(cell)).tolist()
        way = (1 if right > 0 else -1, 0) if abs(right) > abs(down) else (0, 1 if down > 0 else -1)
        yield cell, (cell := level.neighbour(cell, *way))


def reshaped(level: GridLevel, width: int, height: int, origin: Any = None) -> GridLevel:
    """The bottom left stays put, and fences stay where they are on the map."""
    if min(width, height) < 1:
        raise InputError("a map needs at least one row and one column")
    check_limit("states", width * height, MAX_STATES)
    rows = (*[""] * (height - level.height), *level.map[-height:])
    rows = tuple(row[:width].ljust(width, ".") for row in rows)
    new = replace(level, map=rows, origin=origin or level.origin)
    fences = []
    for pair in level.fences:
        places = [(y + height - level.height, x) for y, x in map(level.row_column, pair)]
        if all(row >= 0 and column < width for row, column in places):
            fences.append((new.cell_at(*places[0]), new.cell_at(*places[1])))
    return replace(new, fences=tuple(fences))


RULES = ["name", "about", "width", "height", "gamma", "horizon", "step_reward", "bump_reward"]
RULES += ["actions", "blocked", "tiles_act", "origin"]
KEYS = keys_of(GridLevel) | {f"slip.{name}": key for name, key in keys_of(Slip).items()}
KEYS |= keys_of(Tile) | dict.fromkeys(["width", "height"], KeyKind(int, "", ()))
KEYS["symbol"] = KeyKind(str | None, "its character in the map", ())


def _form(values: Mapping[str, Any]) -> dict[str, Parameter]:
    def shown(value: Any) -> Any:
        if isinstance(value, tuple):
            return ", ".join(map(str, value))
        if isinstance(value, float):
            return str(value).removesuffix(".0")
        return "" if value is None else value

    return {
        key: Parameter(shown(value), key, KEYS[key].note, choices=KEYS[key].choices)
        for key, value in values.items()
    }


def rules_form(level: GridLevel) -> dict[str, Parameter]:
    slips = {f"slip.{kind}": chance for kind, chance in asdict(level.slip).items()}
    return _form({key: getattr(level, key) for key in RULES} | slips)


def tile_form(symbol: str, tile: Tile) -> dict[str, Parameter]:
    return _form({"symbol": symbol} | asdict(tile))


def _number(text: str) -> float:
    return parse_number(text, {".", ","} if "," not in text else set())


def _whole(text: str) -> int:
    if not (value := _number(text)).is_integer():
        raise InputError(f"{text!r} is not a whole number")
    return int(value)


def _optional(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: parse(text) if text else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]\"]+", text)


def _wind(text: str) -> tuple[int, ...]:
    cells = tuple(map(_whole, _words(text) or ["0", "0"]))
    if len(cells) != 2:
        raise InputError("give two numbers: cells east, cells north")
    return cells


BLANK_IS_ZERO = ["reward_sd", *(key for key in KEYS if key.startswith("slip."))]
# By a key's type.
READERS: dict[Any, Callable[[str], Any]] = {
    int: _whole,
    int | None: _optional(_whole),
    float: _number,
    float | None: _optional(_number),
    bool: parse_truth,
    str | None: _optional(tile_symbol),
    tuple[int, int]: _wind,
    tuple[str, ...]: lambda text: tuple([*MOVES][find_action([*MOVES], w)] for w in _words(text)),
}


def _read(texts: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for key, text in texts.items():
        check_text(key, text)
        with inside(key):
            read, blank = READERS.get(KEYS[key].type), "0" if key in BLANK_IS_ZERO else ""
            values[key] = read(text.strip() or blank) if read else text
    return values


def with_rules(level: GridLevel, texts: Mapping[str, str]) -> GridLevel:
    values = _read(texts)
    slip = Slip(**{kind: values.pop(f"slip.{kind}") for kind in asdict(Slip())})
    level = reshaped(level, values.pop("width"), values.pop("height"), values.pop("origin"))
    return replace(level, slip=slip, **values)


def with_tile(level: GridLevel, texts: Mapping[str, str]) -> tuple[GridLevel, str]:
    """Defines or changes a tile. Also gives its symbol."""
    values = _read(texts)
    symbol = values.pop("symbol") or ""
    if len(symbol) != 1:
        raise InputError("symbol: a tile is one character")
    if symbol in "PM" and values["reward"] is None:
        raise InputError(f"reward: {symbol} always has a reward of its own")
    return replace(level, tiles={**level.tiles, symbol: Tile(**values)}), symbol

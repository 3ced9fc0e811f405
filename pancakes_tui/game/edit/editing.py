"""Edits of a grid level. Each gives a new level, which may break a rule for the moment."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import MAX_STATES, InputError, check_limit, inside
from pancakes_tui.formats.levels.parsing import tile_symbol
from pancakes_tui.formats.numerals import parse_number
from pancakes_tui.world.directions import MOVES, find_action
from pancakes_tui.world.generating import SYRUP
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.schema import check_text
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
    return replace(
        level, map=(*level.map[:row], line, *level.map[row + 1 :]), tiles={**level.tiles, **used}
    )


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
    new = replace(
        level,
        map=tuple(row[:width].ljust(width, ".") for row in rows),
        origin=origin or level.origin,
    )
    fences = []
    for pair in level.fences:
        places = [
            (row + height - level.height, column) for row, column in map(level.row_column, pair)
        ]
        if all(row >= 0 and column < width for row, column in places):
            fences.append((new.cell_at(*places[0]), new.cell_at(*places[1])))
    return replace(new, fences=tuple(fences))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return (
        ""
        if value is None
        else str(value).removesuffix(".0")
        if isinstance(value, float)
        else value
    )


def rule_texts(level: GridLevel) -> dict[str, str]:
    """Every rule, as the text of a form."""
    keys = ("name", "about", "width", "height", "gamma", "horizon", "step_reward", "bump_reward")
    values = {
        key: getattr(level, key) for key in (*keys, "actions", "blocked", "tiles_act", "origin")
    }
    values |= {f"slip.{kind}": chance for kind, chance in asdict(level.slip).items()}
    return {key: str(_text(value)) for key, value in values.items()}


def tile_texts(symbol: str, tile: Tile) -> dict[str, str]:
    return {"symbol": symbol} | {key: str(_text(value)) for key, value in asdict(tile).items()}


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


READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["width", "height"], _whole),
    **dict.fromkeys(["gamma", "step_reward"], _number),
    **dict.fromkeys(["bump_reward", "reward"], _optional(_number)),
    **dict.fromkeys(
        ["reward_sd", *(f"slip.{k}" for k in asdict(Slip()))], lambda t: _number(t or "0")
    ),
    **dict.fromkeys(["terminal", "wall", "start", "once"], lambda text: text == "yes"),
    **dict.fromkeys(["goto", "needs", "symbol"], _optional(tile_symbol)),
    "horizon": _optional(_whole),
    "actions": lambda text: tuple(
        list(MOVES)[find_action(list(MOVES), word)] for word in _words(text)
    ),
    "wind": _wind,
}


def _read(texts: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for key, text in texts.items():
        check_text(key, text)
        with inside(key):
            values[key] = READERS[key](text.strip()) if key in READERS else text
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

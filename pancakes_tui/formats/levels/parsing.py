"""From the text of a level file to a `Level`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, asdict, fields, replace
from textwrap import dedent
from typing import Any, TypeVar

import msgspec
import tomli  # the standard library's parser, compiled: three times as fast on a large map

from pancakes_tui.engine.errors import MAX_STATES, InputError, check_limit, inside, unknown
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.puzzles import PUZZLES, Puzzle, Round
from pancakes_tui.world.schema import check_text, keys_of
from pancakes_tui.world.tiles import BUILT_IN, EMOJI, Slip, Tile

FORMAT = 1
T = TypeVar("T")
# A map in Gymnasium's letters is a FrozenLake, with these keys unless it gives its own.
LAKE = {
    "origin": "top-left",
    "actions": ["west", "south", "east", "north"],
    "step_reward": 0,
    "slip": {"left": 1 / 3, "right": 1 / 3},
    "tiles": {
        "F": {"name": "ice"},
        "H": {"name": "hole", "glyph": "🌊", "terminal": True},
        "G": {"name": "goal", "glyph": "🥞", "reward": 1, "terminal": True},
    },
}

# Variation selectors and zero-width spaces come along when emoji are pasted.
INVISIBLE = re.compile("[\ufe00-\ufe0f\u200b\u2060\ufeff]")
TYPE_WORDS = {
    "str": "text in quotes",
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def parse_table(text: str, name: str) -> Level:
    return _table_from({"name": name, "transitions": text}, 1)


def parse_map_or_table(text: str, name: str) -> Level:
    """A map never has a row of words, even when they are the wrong ones."""
    is_table = re.search(r"(?i)\b(state|probability|reward)\b", text[:5000])
    return parse_table(text, name) if is_table else grid_from({"name": name, "map": text})


def parse_level(text: str, name: str = "") -> Level:
    """From TOML."""
    try:
        document = {"name": name} | _lowered(tomli.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
    version = document.pop("format", FORMAT)
    if type(version) is not int or version < 1:
        raise InputError(f"format: must be a whole number from 1, not {version!r}")
    if version > FORMAT:
        raise InputError(f"format: {version} is newer than this pancakes-tui reads; upgrade it")
    puzzle = _puzzle(document.pop("puzzle")) if "puzzle" in document else None
    if "transitions" not in document:
        return replace(grid_from(document, text), puzzle=puzzle)
    if "map" in document:
        raise InputError("a level has a map or transitions, not both")
    return replace(_table_from(document, _line_of(text, document["transitions"])), puzzle=puzzle)


def _puzzle(table: Any) -> Puzzle:
    keys = _lowered(table, "puzzle")
    kind = keys["kind"] = str(keys.get("kind", "walk")).lower()
    if kind not in PUZZLES:
        raise InputError(f"puzzle.kind: {unknown('kind', kind, PUZZLES)}")
    _check_choices(keys, PUZZLES[kind], "puzzle.")
    for one in fields(PUZZLES[kind]):
        if one.default is one.default_factory is MISSING and one.name not in keys:
            _check_keys(keys, _keys(PUZZLES[kind]), "puzzle")
            raise InputError(f"puzzle: one of the kind {kind} needs the key {one.name}")
    if isinstance(keys.get("rounds"), list):
        rounds = enumerate(keys["rounds"], 1)
        keys["rounds"] = [_round(one, f"puzzle, round {number}") for number, one in rounds]
    return _convert(keys, PUZZLES[kind], "puzzle")


def _round(table: Any, place: str) -> Round:
    _check_choices(keys := _lowered(table, place), Round, f"{place}: ")
    return _convert(keys, Round, place)


def _check_choices(keys: dict[str, Any], kind: type, place: str = "") -> None:
    """Spells each word that is one of a few choices as the choice is spelled."""
    for key, (_, _, choices) in keys_of(kind).items():
        if choices and isinstance(word := keys.get(key), str):
            spelled = {re.sub("[_ ]", "-", choice): choice for choice in choices}
            if (plain := re.sub("[_ ]", "-", word.lower())) not in spelled:
                raise InputError(f"{place}{key}: {unknown('value', plain, choices)}")
            keys[key] = spelled[plain]


def _line_of(text: str, value: Any) -> int:
    """The line of the file where a multi-line string begins."""
    return text.count("\n", 0, max(0, text.find(str(value)[:2000]))) + 1


def _lowered(table: Any, place: str = "") -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{place}: must be a table of keys")
    lowered = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{place or 'the level'}: a key is given twice, in different spellings")
    return lowered


def _check_keys(table: Mapping[str, Any], known: Iterable[str], place: str = "") -> None:
    for key in table:
        if key not in known:
            raise InputError((f"{place}: " if place else "") + unknown("key", key, known))


def _keys(kind: type) -> list[str]:
    return [key for key in keys_of(kind) if key != "start_state"]


def _convert(table: Mapping[str, Any], kind: type[T], place: str = "") -> T:
    """Checks the keys and their types."""
    _check_keys(table, _keys(kind), place)
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).replace(" | null", "").partition(" - at `$.")
        cause = re.sub(r"`(\w+)`", lambda word: TYPE_WORDS.get(word[1], word[1]), cause)
        where = ".".join(filter(None, [place, path.rstrip("`")]))
        raise InputError(f"{where}: {cause[0].lower()}{cause[1:]}") from None


def _table_from(document: dict[str, Any], first_line: int) -> Level:
    from pancakes_tui.formats.levels.table import TableLevel, keys_in, read_sheet

    _check_keys(document, _keys(TableLevel))
    if not isinstance(text := document.pop("transitions"), str):
        raise InputError('transitions: must be text between """ and """')
    sheet = read_sheet(text, first_line)
    document = keys_in(sheet) | document
    start = document.get("start", [])
    document["start"] = [str(name) for name in (start if isinstance(start, list) else [start])]
    return _convert({**document, "transitions": sheet}, TableLevel)


def grid_from(document: Mapping[str, Any], text: str = "") -> GridLevel:
    """From the keys of a level file. `text` is the file, for line numbers."""
    hint = _keys(GridLevel) if "map" in document else [*_keys(GridLevel), "transitions"]
    _check_keys(document, ["format", *hint])
    if not isinstance(document.get("map"), str):
        raise InputError('map: a level needs its map, as text between """ and """')
    letters = set("".join(document["map"].split()).upper())
    is_lake = "tiles" not in document and "G" in letters and letters <= set("SFHG")
    keys = {**LAKE, **document} if is_lake else dict(document)
    _check_choices(keys, GridLevel)
    if isinstance(keys.get("actions"), list):
        keys["actions"] = [a.lower() if isinstance(a, str) else a for a in keys["actions"]]
    keys["slip"] = _convert(_lowered(keys.get("slip", {}), "slip"), Slip, "slip")
    keys["tiles"] = _tiles(keys.get("tiles", {}))
    keys["map"] = _rows(keys["map"], keys["tiles"], _line_of(text, keys["map"]))
    return _convert(keys, GridLevel)


def _tiles(tables: Any) -> dict[str, Tile]:
    if not isinstance(tables, dict):
        raise InputError("tiles: must be tables such as [tiles.X]")
    tiles = dict(BUILT_IN)
    for written, table in tables.items():
        check_text("tiles", written)
        symbol, place = tile_symbol(written), f"tiles.{written}"
        if len(symbol) != 1 or symbol.isspace():
            raise InputError(f"{place}: a tile is one character, and not a space")
        keys = asdict(tiles.get(symbol, Tile())) | _lowered(table, place)
        for link in ("goto", "needs"):
            keys[link] = tile_symbol(keys[link]) if isinstance(keys[link], str) else keys[link]
        tiles[symbol] = _convert(keys, Tile, place)
    return tiles


def tile_symbol(written: str) -> str:
    bare = INVISIBLE.sub("", written)
    return EMOJI.get(bare, bare)


def _rows(text: str, tiles: Mapping[str, Tile], first_line: int) -> tuple[str, ...]:
    glyphs = [INVISIBLE.sub("", tile.glyph) for tile in tiles.values()]
    aliases = {
        **{g: s for g, s in zip(glyphs, tiles, strict=True) if len(g) == glyphs.count(g) == 1},
        **{symbol.lower(): symbol for symbol in tiles if len(symbol.lower()) == 1},
        **EMOJI,
    }
    spelling = str.maketrans({alias: s for alias, s in aliases.items() if alias not in tiles})
    visible = text if text.isascii() else INVISIBLE.sub("", text)
    visible = visible.translate(spelling)
    lines = ("".join(line.split()) for line in visible.split("\n"))
    rows = [(number, row) for number, row in enumerate(lines, first_line) if row]
    if not rows:
        raise InputError("map: it is empty")
    check_limit("map: states", sum(len(row) for _, row in rows), MAX_STATES)
    if _has_spaces_for_floor(visible, tiles, text.isascii()):
        raise InputError(f"line {rows[0][0]}, map: spaces are not floor; write . for those cells")
    stranger, width = re.compile(f"[^{re.escape(''.join(tiles))}]"), len(rows[0][1])
    for index, (number, row) in enumerate(rows, 1):
        if (found := stranger.search(row)) or len(row) != width:
            with inside(f"line {number}, map row {index}"):
                if not found:
                    raise InputError(f"{len(row)} cells, but the first row has {width}")
                raise InputError(f"column {found.start() + 1}: {unknown('tile', found[0], tiles)}")
    return tuple(row for _, row in rows)


def _has_spaces_for_floor(text: str, tiles: Mapping[str, Tile], is_narrow: bool) -> bool:
    """Spaces only set cells apart. Uneven ones are suspect where nothing else could be the floor,
    or where they would make an exact rectangle if they were cells.
    """
    lines = [line.rstrip() for line in dedent(text).split("\n") if line.strip()]
    if any(re.search(r"\S\t\t+\S", line) for line in lines):  # a spreadsheet's empty cell
        return True
    floors = [s for s, tile in tiles.items() if not (tile.wall or tile.terminal or tile.start)]
    if not any(symbol in text for symbol in floors):
        return any(" " in line and not re.fullmatch(r"\S( \S)*", line) for line in lines)
    is_rectangle = is_narrow and len(set(map(len, lines))) == 1
    if not (is_rectangle and any(" " in line and re.search(r"\S\S", line) for line in lines)):
        return False
    return len({re.sub(r"\S", ".", line) for line in lines}) > 1

"""The characters that stand for tiles."""

from rich.cells import cell_len, set_cell_size

from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.level import Level
from pancakes_tui.world.tiles import Tile


def glyph_of(symbol: str, tile: Tile, room: int = 2, is_ascii: bool = False) -> str:
    """Joined emoji and variation selectors shift a terminal's row, so only plain ones are kept."""
    glyph = "".join(c for c in tile.glyph.split("\u200d")[0] if cell_len(c) > 0 and c.isprintable())
    glyph = set_cell_size(glyph, 2).strip()
    if not glyph or cell_len(glyph) > room or (is_ascii and not glyph.isascii()):
        glyph = "" if symbol == "." else symbol
    if glyph.isdigit() and tile.name[:1].isalpha():
        glyph = tile.name[0]  # a digit would be read as part of the value beside it
    return glyph if cell_len(glyph) in range(1, room + 1) or not glyph else "?"


def about_text(level: Level, is_ascii: bool, text: str | None = None) -> str:
    """Its description, or other text. In ASCII, each glyph becomes what the board shows."""
    about = level.about if text is None else text
    for symbol, tile in level.geometry.legend.items():
        if is_ascii and not tile.glyph.isascii():
            about = about.replace(tile.glyph, glyph_of(symbol, tile, is_ascii=True))
    return about


GUSTS = dict(zip(MOVES.values(), "⇈⇉⇊⇇⇗⇘⇙⇖", strict=False))


def gust_of(wind: tuple[int, int]) -> str:
    east, north = ((cells > 0) - (cells < 0) for cells in wind)
    return GUSTS.get((east, north), "")

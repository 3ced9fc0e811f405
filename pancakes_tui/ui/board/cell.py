"""One cell of a grid, at any size from 1×1 characters up."""

from functools import lru_cache, partial
from itertools import groupby, product
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from pancakes_tui.notation import squeezed
from pancakes_tui.ui.widgets.palette import Palette
from pancakes_tui.world.directions import ARROWS, MOVES, SMALL_ARROWS

COMPASS = ("north", "east", "south", "west")
# Ties in a single character, indexed by one bit for each point of the compass.
JUNCTIONS = " ↑→└↓│┌├←┘─┴┐┤┬┼"


class Look(NamedTuple):
    """All that a cell shows. Equal looks are painted once."""

    ground: int
    is_odd: bool
    glyph: str = ""
    value: float | None = None
    label: str = ""  # in place of a value: a state number, or a tile's reward
    arrows: tuple[str, ...] = ()
    q: tuple[tuple[str, float], ...] = ()
    advice: tuple[str, ...] = ()
    badge: str = ""
    mark: str = ""
    fences: tuple[bool, bool] = (False, False)  # east, south
    has_cursor: bool = False
    layout: str = "plain"

    @property
    def arrows_first(self) -> bool:
        return self.layout == "arrows"


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.rows = [[(" ", "text")] * width for _ in range(height)]

    def is_free(self, x: int, y: int, size: int) -> bool:
        return x >= 0 and [c for c, _ in self.rows[y][x : x + size]] == [" "] * size

    def put(self, x: int, y: int, text: str, role: str = "text") -> bool:
        """Writes only if all of it fits on free space."""
        if not text or not self.is_free(x, y, cell_len(text)):
            return False
        for character in text:
            size = cell_len(character)
            self.rows[y][x : x + size] = [(character, role), ("", role)][:size]
            x += size
        return True

    def centre(self, y: int, text: str, role: str = "text") -> bool:
        spare = self.width - cell_len(text) + (cell_len(text) == len(text))
        return self.put(spare // 2, y, text, role)

    def in_a_corner(self, glyph: str) -> None:
        """In the first that has room. Failing that, it covers the top left."""
        corners = product((0, self.height - 1), (1, 0, self.width - 3, self.width - 2))
        if glyph and not any(self.put(x, y, glyph) for y, x in corners) and self.height > 2:
            self.rows[0][:2] = [(" ", "text")] * 2
            self.put(0, 0, glyph)

    def beside(self, move: str, text: str, role: str, inset: int) -> None:
        """Writes on the side or corner that a move goes to."""
        east, north = MOVES[move]
        y = (0 if north > 0 else self.height - 1) if north else (self.height - 1) // 2
        if east:
            x = inset if east < 0 else self.width - inset - cell_len(text)
            if not self.put(x, y, text, role):
                self.put(x - east, 0, text, role)  # a long number has its place
        else:
            self.centre(y, text, role)


def arrow_text(moves: tuple[str, ...], room: int, signs: dict[str, str] = SMALL_ARROWS) -> str:
    if len(moves) <= room:
        return "".join(signs[move] for move in sorted(moves, key=lambda move: MOVES[move][0]))
    if set(moves) <= set(COMPASS):
        return JUNCTIONS[sum(1 << COMPASS.index(move) for move in moves)] if room > 0 else ""
    return "*" if room > 0 else ""


def _number(look: Look, room: int) -> str:
    """The value or the label, or nothing if it cannot be made to fit."""
    text = look.label if look.value is None else squeezed(look.value, min(room, 6))
    return text if len(text) <= room and not text.endswith("…") else ""


def _together(look: Look, room: int) -> str:
    """The glyph and the number on one line; nothing if they do not both fit."""
    glyph = f"{look.glyph} " if look.glyph else ""
    number = _number(look, room - cell_len(glyph))
    return glyph + number if number else ""


def _q_values(canvas: Canvas, look: Look) -> None:
    width, values = canvas.width, dict(look.q)

    def role(move: str) -> str:
        return "lit" if move in look.advice else "strong" if move in look.arrows else "faint"

    if canvas.height == 2:
        # North and south on the right, west and east on the left; the best have a long arrow.
        half = (width + 1) // 2
        for index, move in enumerate(("west", "north", "east", "south")):
            if move in values:
                sign = ARROWS[move] if move in look.arrows else SMALL_ARROWS[move]
                text = sign + squeezed(values[move], (width - half if index % 2 else half) - 1)
                canvas.put(index % 2 * half, index // 2, text, role(move))
        return
    inset = int(width >= 14)
    inner = width - 2 * inset
    room = (inner - 1) // 2 if values.keys() <= set(COMPASS) else (inner - 2) // 3
    for move, value in values.items():
        text, sign = squeezed(value, min(5, room)), SMALL_ARROWS[move]
        if move in look.arrows and (len(text) < room or (move in COMPASS and not MOVES[move][0])):
            text = sign + text if MOVES[move][0] < 0 else text + sign
        canvas.beside(move, text, role(move), inset)
    if not canvas.centre((canvas.height - 1) // 2, look.glyph):
        canvas.in_a_corner(look.glyph)


def _large(canvas: Canvas, look: Look) -> None:
    width, height = canvas.width, canvas.height
    middle = (height - 1) // 2
    room, cornered = width - (4 if width >= 9 else 2), ""
    if look.value is not None and (both := _together(look, room)):
        canvas.centre(middle, both, "strong")
    elif not look.glyph:
        role = "text" if look.value is None else "strong"
        canvas.centre(middle, _number(look, room) or _number(look, width), role)
    elif look.value is None:
        canvas.centre(middle, look.glyph)
        canvas.centre(middle + 1, _number(look, width), "faint")
    else:
        canvas.centre(middle, _number(look, room), "strong")
        cornered = look.glyph
    for move in dict.fromkeys((*look.advice, *look.arrows)):
        role = "lit" if move in look.advice else "strong" if look.arrows_first else "text"
        if move == "stay":
            canvas.put(width // 2 + 1 + (width > 8), height - 1, ARROWS[move], role)
        else:
            canvas.beside(move, ARROWS[move], role, int(width >= 9 or all(MOVES[move])))
    canvas.in_a_corner(cornered)


def _small(canvas: Canvas, look: Look) -> None:
    width, moves = canvas.width, look.advice or look.arrows
    role = "lit" if look.advice else "strong" if look.arrows_first else "text"
    signs = ARROWS if look.arrows_first or look.advice else SMALL_ARROWS
    room, number_role = width - (width > 3), "text" if look.value is None else "strong"
    if canvas.height == 2 and look.value is None:
        below = arrow_text(moves, room, signs)
        canvas.centre(0, look.glyph or _number(look, room))
        label = _number(look, width) if look.glyph else ""
        canvas.centre(1, below or label, role if below else "faint")
    elif canvas.height == 2:
        arrows = arrow_text(moves, min(2, width - cell_len(look.glyph)), signs)
        canvas.centre(0, _number(look, room) or _number(look, width), number_role)
        canvas.centre(1, look.glyph + arrows, role)
    elif look.arrows_first or width < 3:
        arrows = arrow_text(moves, min(2, width - cell_len(look.glyph)), signs)
        canvas.centre(0, look.glyph + arrows or _number(look, width), role if arrows else "text")
    else:
        spare = (width >= 5) + (width >= 7)
        canvas.put(width - spare, 0, arrow_text(moves, spare, signs), role)
        canvas.width -= spare
        room = canvas.width - (canvas.width > 3)
        text = _together(look, room) or look.glyph or _number(look, canvas.width)
        canvas.centre(0, text, number_role)


@lru_cache(maxsize=20_000)
def paint(look: Look, width: int, height: int, palette: Palette) -> tuple[tuple[Segment, ...], ...]:
    """The segments of each line."""
    canvas = Canvas(width, height)
    is_large = height >= 3 and width >= 5
    # Large cells are ruled off. So are Q-values, which would run into their neighbour's.
    is_ruled = is_large or (look.layout == "q" and width > 8)
    if is_ruled or (look.fences[0] and width > 1):
        for row in canvas.rows:
            row[-1] = ("▐", "fence") if look.fences[0] else ("▕", "rule")
        canvas.width -= 1
    if look.badge and not is_large and (height < 2 or width < 4) and not look.badge.isalpha():
        look = look._replace(glyph=look.badge, badge="")
    if look.has_cursor and is_large:
        corners = product((0, height - 1), (0, canvas.width - 1))
        for (y, x), corner in zip(corners, "┏┓┗┛", strict=True):
            canvas.put(x, y, corner, "strong")
    if look.q:
        _q_values(canvas, look)
        if height == 2 and look.glyph:
            canvas.rows[0][: (canvas.width + 1) // 2] = [(" ", "text")] * ((canvas.width + 1) // 2)
            canvas.put(0, 0, look.glyph)
    elif is_large:
        _large(canvas, look)
    else:
        _small(canvas, look)
    if not (is_large and look.q and look.glyph):
        canvas.in_a_corner(look.badge)
    is_marked = any(canvas.put(canvas.width - inset, 0, look.mark, "lit") for inset in (2, 1))

    def role_of(place: tuple[str, str]) -> str:
        if place[1] in ("rule", "fence"):
            return place[1]
        if look.has_cursor and not is_large:
            return "cursor"
        return "lit" if look.mark and not is_marked else place[1]

    lines = []
    for y, row in enumerate(canvas.rows):
        is_fenced = look.fences[1] and y == height - 1
        if y == height - 1 and (is_large or (is_fenced and height > 1)):
            line = ("▄", "fence") if is_fenced else ("▁", "rule")
            row = [line if character == " " else (character, role) for character, role in row]
        runs = [("".join(c for c, _ in run), role) for role, run in groupby(row, role_of)]
        style = partial(palette.cell, look.ground, look.is_odd, is_fenced=is_fenced)
        lines.append(tuple(Segment(text, style(role)) for text, role in runs))
    return tuple(lines)

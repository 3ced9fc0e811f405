"""Routes, drawn from the middle of a cell towards its neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pancakes_tui.game.scene import Route
from pancakes_tui.ui.board.canvas import Canvas, Pen
from pancakes_tui.ui.board.cells.look import Offset
from pancakes_tui.ui.widgets.palette import Palette
from pancakes_tui.world.geometry import Mapped

Strokes = tuple[tuple[Offset, str], ...]
SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))
JOINTS = "━╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"  # by one bit for each of the sides


def strokes_by_place(geometry: Mapped, routes: Sequence[Route]) -> dict[int, Strokes]:
    found = defaultdict[int, dict[tuple[Offset, str], None]](dict)
    for steps, kind, _ in routes:
        for here, there in {pair for step in steps for pair in pairwise(geometry.crossing(step))}:
            (y, x), (to_y, to_x) = geometry.row_column(here), geometry.row_column(there)
            if max(abs(to_x - x), abs(to_y - y)) == 1:
                found[here][(to_x - x, to_y - y), kind] = None
                found[there][(x - to_x, y - to_y), kind] = None
    return {place: tuple(strokes) for place, strokes in found.items()}


def _ray(middle: Offset, way: Offset, width: int, height: int) -> Iterator[Offset]:
    """The points from the middle to a side or a corner."""
    ends = [(size - 1) * (sign > 0) for size, sign in zip((width, height), way, strict=True)]
    (x, y), (to_x, to_y) = middle, ends
    across, down = (to_x - x) * abs(way[0]), (to_y - y) * abs(way[1])
    count = max(abs(across), abs(down), 1)
    return ((x + round(across * i / count), y + round(down * i / count)) for i in range(count + 1))


def stroke_pixels(canvas: Canvas, strokes: Strokes, palette: Palette) -> None:
    middle = canvas.width // 2, canvas.height
    for way, kind in strokes:
        for i, (x, y) in enumerate(_ray(middle, way, canvas.width, 2 * canvas.height)):
            if kind != "best" or i % 2 == 0:
                canvas.fill(x, y, 1, 1, palette[kind])


def stroke_letters(canvas: Canvas, strokes: Strokes, palette: Palette) -> None:
    """On whatever space is still free."""
    middle = canvas.width // 2, canvas.height // 2
    solid = {way for way, kind in strokes if kind != "best"}
    joint = JOINTS[sum(1 << bit for bit, side in enumerate(SIDES) if side in solid)]
    for way, kind in reversed(strokes):
        line = "━" if not way[1] else "┃" if not way[0] else "╲" if way[0] == way[1] else "╱"
        for x, y in _ray(middle, way, canvas.width, canvas.height):
            pen = Pen(palette[kind], bold=True)
            if kind != "best":
                is_joint = (x, y) == middle and not solid.isdisjoint(SIDES)
                canvas.put(x, y, joint if is_joint else line, pen)
            elif ((x - middle[0]) % 2 == 0 or all(way)) and ((x, y) != middle or not solid):
                canvas.put(x, y, "•", pen)

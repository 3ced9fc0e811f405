"""A cell's Q-values, each on the side or corner that its move goes to."""

from functools import cache
from math import hypot

from pancakes_tui.ui.board.canvas import FAINT, STRONG, Canvas, Pen
from pancakes_tui.ui.board.cells.look import Look
from pancakes_tui.ui.widgets.palette import Palette
from pancakes_tui.world.directions import ARROWS, COMPASS, MOVES, SMALL_ARROWS

WANTED_DIGITS = 5
WEDGED_HEIGHT = 6


def q_room(width: int, height: int, is_compass: bool) -> int:
    """The characters for each number, so that it touches no other."""
    if not is_compass:
        room = width // 3 - 1
    elif height == 2:
        room = (width - 3) // 2 - 1
    else:
        room = width - 3 if _is_stepped(width, height) else (width - 2) // 2
    return min(room, WANTED_DIGITS + 1)


def _is_stepped(width: int, height: int) -> bool:
    """In a narrow cell, east goes on the line below west."""
    return height >= 4 and (width - 2) // 2 < WANTED_DIGITS


@cache
def _wedges(width: int, height: int, moves: tuple[str, ...]) -> list[list[int]]:
    """By pixel, the index of the move that points nearest to it."""

    def nearest(east: float, north: float) -> int:
        if "stay" in moves and max(abs(east), abs(north)) < 1 / 3:
            return moves.index("stay")
        ways = [MOVES[move] for move in moves]
        facing = [(x * east + y * north) / hypot(x, y) if x or y else -1 for x, y in ways]
        return facing.index(max(facing)) if max(facing) >= 0.7 * hypot(east, north) else -1

    return [
        [nearest((2 * x + 1) / width - 1, 1 - (2 * y + 1) / height) for x in range(width)]
        for y in range(height)
    ]


def rule_q(canvas: Canvas, look: Look, palette: Palette, has_wedges: bool) -> None:
    """Sets the cell apart from its neighbours, and if it is large, colours each move's wedge."""
    is_large = canvas.height >= WEDGED_HEIGHT
    if look.q and is_large and has_wedges:
        moves, _, colours = zip(*look.q, strict=True)
        wedges = _wedges(canvas.width - 1, 2 * canvas.height - 1, moves)
        canvas.stamp(0, 0, ([(*colours, look.ground)[wedge] for wedge in row] for row in wedges))
    canvas.fill(canvas.width - 1, 0, 1, 2 * canvas.height, palette["paper"])
    canvas.fill(0, 2 * canvas.height - 1, canvas.width, int(is_large), palette["paper"])


def write_q(canvas: Canvas, look: Look, advice_pen: Pen) -> None:
    """The best are bold, and have an arrow where there is room for one."""
    width, height = canvas.width - 1, canvas.height - (canvas.height >= WEDGED_HEIGHT)
    is_compass = all(move in COMPASS for move, _, _ in look.q)
    is_stepped = is_compass and _is_stepped(canvas.width, canvas.height)
    longest = max(len(text) for _, text, _ in look.q)
    for move, text, _ in look.q:
        (east, north), is_best = MOVES[move], move in look.arrows
        pen = advice_pen if move in look.advice else STRONG if is_best else FAINT
        if height == 2:
            sign = ARROWS[move] if is_best else SMALL_ARROWS[move]
            x = 0 if east else width - 1 - longest
            canvas.put(x, int(move in ("east", "south")), sign + text, pen)
            continue
        y = (height - 1) * (north < 0) if north else height // 2
        if is_stepped and not north:
            y = 1 if east < 0 else height - 2
        spare = width - longest if is_stepped or not east else (width - 1) // 2 - longest
        if is_best and is_compass and spare > 0:
            text = SMALL_ARROWS[move] + text if east < 0 else text + SMALL_ARROWS[move]
        if east:
            margin = int(is_compass and spare > 3)
            canvas.put(margin if east < 0 else width - margin - len(text), y, text, pen)
        elif not canvas.centre(width / 2, y, text, pen):
            canvas.put(2, y, text[: canvas.width - 2], pen)  # beside the robot

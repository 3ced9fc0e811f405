"""What one cell of a board shows."""

from typing import NamedTuple

from pancakes_tui.game.scene import Note

Offset = tuple[int, int]  # right and down


class Look(NamedTuple):
    """Equal looks are painted once."""

    ground: str
    glyph: str = ""
    number: str = ""  # its value, or the number of its state
    label: str = ""  # what its tile pays
    choice: str = ""  # its best actions, where they have no arrows
    arrows: tuple[str, ...] = ()
    q: tuple[tuple[str, str, str], ...] = ()  # each move, its value and its colour
    advice: tuple[str, ...] = ()
    badge: str = ""
    mark: str = ""
    note: Note | None = None
    strokes: tuple[tuple[Offset, str], ...] = ()  # from its middle, each of a kind of route
    fences: tuple[bool, bool] = (False, False)  # east, south
    wind: tuple[int, int] = (0, 0)
    robot: Offset | None = None  # in pixels from its middle; it may be on its way past
    is_robots: bool = False
    is_wall: bool = False
    is_dim: bool = False
    has_cursor: bool = False
    layout: str = "plain"

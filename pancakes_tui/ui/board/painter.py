"""What a painter is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.strip import Strip

from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.canvas import Canvas, Pen
from pancakes_tui.ui.widgets.palette import Palette


class Easel(NamedTuple):
    width: int
    height: int
    palette: Palette
    is_ascii: bool

    def canvas(self) -> Canvas:
        return Canvas(self.width, self.height, self.palette["paper"])

    def strips(self, canvas: Canvas) -> list[Strip]:
        return [Strip(line, canvas.width) for line in canvas.lines(is_ascii=self.is_ascii)]


class Spot(NamedTuple):
    """What is under the mouse."""

    state: int
    action: int | None = None


class Drawing(NamedTuple):
    lines: list[Strip]  # no more than the easel has
    spot_at: Callable[[int, int], Spot | None] = lambda x, y: None
    unit: str = ""  # of its numbers
    is_partial: bool = False
    key: Sequence[Text] = ()  # what its signs mean, the most needed first


class Painter(ABC):
    """Draws one kind of geometry. It may remember how far it has scrolled."""

    zoom = 0  # how often the user has asked for the next size

    @abstractmethod
    def draw(self, scene: Scene, easel: Easel) -> Drawing: ...

    def suits(self, scene: Scene, easel: Easel) -> bool:
        """If not, the scene is drawn as a table."""
        return True

    def shows_all(self, scene: Scene, easel: Easel) -> bool:
        """At ease, and without scrolling."""
        return self.suits(scene, easel)

    def width_used(self, scene: Scene, easel: Easel) -> int | None:
        """None if it can use any."""
        return None


def scrolled(first: int, wanted: int, visible: int, total: int) -> int:
    """Stays put until `wanted` nears an edge, then centres on it."""
    margin = visible // 6
    if not first + margin <= wanted < first + visible - margin:
        first = wanted - visible // 2
    return max(0, min(first, total - visible))


def clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def draw_y_axis(
    canvas: Canvas, gutter: int, rows: range, labels: Mapping[int, str], palette: Palette
) -> None:
    for row in rows:
        text = clipped(labels[row], gutter - 1) + "┤" if row in labels else "│"
        canvas.put(gutter - cell_len(text), row, text, Pen(palette["dim"]))

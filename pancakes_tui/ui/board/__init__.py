"""The one board of every mode. It draws a `Scene`, with the painter of its geometry."""

from typing import Protocol

from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import squeezed
from pancakes_tui.ui.board.grid_painter import ZOOMS, GridPainter
from pancakes_tui.ui.board.list_painter import ListPainter
from pancakes_tui.ui.widgets.palette import HEAT_STEPS, Palette
from pancakes_tui.ui.widgets.panel import Panel


class Painter(Protocol):
    """Draws one kind of geometry."""

    def lines(self, scene: Scene, palette: Palette, width: int, height: int) -> list[Strip]: ...
    def is_partial(self, scene: Scene, width: int, height: int) -> bool: ...
    def state_at(self, x: int, y: int) -> int | None: ...


class Board(Panel):
    class Pointed(Message):
        """The mouse is on a state: hovering, pressing, or dragging with the button down."""

        def __init__(self, state: int, gesture: str) -> None:
            super().__init__()
            self.state, self.gesture = state, gesture

    def __init__(self, id: str | None = "board", prefers_overview: bool = False) -> None:
        super().__init__(id)
        self._grid = GridPainter(prefers_overview)
        self._painters: dict[str, Painter] = {"grid": self._grid, "list": ListPainter()}
        self.scene: Scene | None = None
        self._pointed: int | None = None
        self._is_held = False

    @property
    def painter(self) -> Painter:
        return self._painters[self.scene.geometry.kind if self.scene else "list"]

    def next_zoom(self) -> None:
        self._grid.zoom = (self._grid.zoom + 1) % len(ZOOMS)

    def draw(self, scene: Scene, title: str) -> None:
        self.scene, self._grid.is_ascii = scene, self.is_ascii

        def lines(width: int, height: int) -> list[Strip]:
            return self.painter.lines(scene, self.palette, width, height)

        self.show(lines, title, legend(scene, self.painter.is_partial(scene, *self.size)))

    def on_resize(self) -> None:
        if self.scene:
            self.draw(self.scene, self._titles[0])

    def _point(self, event: events.MouseEvent, gesture: str) -> None:
        offset = event.get_content_offset(self)
        state = None if offset is None or self.scene is None else self.painter.state_at(*offset)
        if state is not None and (state != self._pointed or gesture == "press"):
            self.post_message(self.Pointed(state, gesture))
        self._pointed = state

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._is_held &= event.button == 1
        self._point(event, "drag" if self._is_held else "hover")

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._is_held = event.button == 1
        self._point(event, "press" if self._is_held else "hover")


def legend(scene: Scene, is_partial: bool) -> Text:
    more = Text("scrolls" if is_partial else "", "dim")
    if scene.picture is None or scene.layout not in ("values", "q"):
        return more
    low, high = scene.picture.span
    ramp = [("█", f"heat{step}") for step in range(0, HEAT_STEPS, 7)]
    more.append(" · " if is_partial else "")
    return Text.assemble(more, f"{squeezed(low, 6)} ", *ramp, f" {squeezed(high, 6)}")

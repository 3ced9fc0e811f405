"""The one board of every mode. It draws a `Scene`, with the painter of its geometry."""

from functools import cache
from typing import Any, cast

from rich.text import Text
from textual import events, work
from textual.message import Message
from textual.strip import Strip

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import squeezed
from pancakes_tui.ui.board.motion import FRAME_TIME, frames_of, staged
from pancakes_tui.ui.board.painter import Drawing, Easel, Spot
from pancakes_tui.ui.board.painters import Painters
from pancakes_tui.ui.widgets.panel import Lines, Panel, flowed

ROOMY = 36  # lines; from here up, one is kept for the key
ROUTE_SIGNS = {"trail": "━━", "mistake": "━✗", "best": "••"}


class Board(Panel):
    class Pointed(Message):
        """The mouse is on a spot: hovering, pressing, or dragging with the button down."""

        def __init__(self, spot: Spot, gesture: str) -> None:
            super().__init__()
            self.spot, self.gesture = spot, gesture

    class Left(Message):
        """The mouse has left it."""

    def __init__(self, id: str | None = "board", prefers_overview: bool = False) -> None:
        super().__init__(id)
        self.painters = Painters(prefers_overview)
        self.scene: Scene | None = None
        self.drawing = Drawing([])
        self._title = ""
        self._motion: tuple[Step, int] | None = None  # a step, and the frame of its animation
        self._pointed: Spot | None = None
        self._is_held = False

    def _easel(self, width: int, height: int) -> Easel:
        return Easel(width, height - (height >= ROOMY), self.palette, self.is_ascii)

    def width_used(self, scene: Scene, width: int, height: int) -> int | None:
        easel = self._easel(max(1, width), max(1, height))
        return self.painters.choose(scene, easel).width_used(scene, easel)

    def shows_all(self, scene: Scene, width: int, height: int) -> bool:
        easel = self._easel(max(1, width), max(1, height))
        return self.painters.of_kind(scene.geometry.kind).shows_all(scene, easel)

    def draw(self, scene: Scene, title: str) -> None:
        self.scene, self._title = scene, title
        shown = staged(scene, *self._motion) if self._motion else scene

        @cache
        def lines(width: int, height: int) -> list[Strip | Text]:
            easel = self._easel(width, height)
            self.drawing = drawing = self.painters.choose(shown, easel).draw(shown, easel)
            key = flowed([*_route_key(scene), *drawing.key], width)[: height - len(drawing.lines)]
            return [*drawing.lines, *[Text()] * (height - len(drawing.lines) - len(key)), *key]

        if self.size.area:
            lines(*self.size)
        self.show(lines, f"{title} {self.drawing.unit}".strip(), self._scale(scene))

    def draw_other(self, scene: Scene, lines: Lines, title: str) -> None:
        """In place of the scene."""
        self.scene, self._title, self.drawing = scene, "", Drawing([])
        self.show(lines, title)

    def _redraw(self) -> None:
        if self.scene and self._title:
            self.draw(self.scene, self._title)

    on_resize = _redraw

    def act_out(self, step: Step | None) -> None:
        """Animates the robot's step from the next `draw` on. It cuts short any earlier one."""
        self.workers.cancel_group(self, "motion")
        self._motion = (step, 0) if step and self.app.animation_level != "none" else None
        if step and self._motion:
            self._animate_step(step)

    @work(group="motion")
    async def _animate_step(self, step: Step) -> None:
        frames = frames_of(self.scene, step) if self.scene else 0
        for frame in range(1, frames + 1):
            await cast(Any, self.app).sleep(FRAME_TIME)
            self._motion = (step, frame) if frame < frames else None
            self._redraw()
        self._motion = None

    def _scale(self, scene: Scene) -> Text:
        more = Text("scrolls" if self.drawing.is_partial else "", "dim")
        if (
            scene.picture is None
            or scene.layout not in ("values", "q")
            or scene.geometry.kind == "arms"
        ):
            return more
        low, high = scene.picture.span
        if low == high:
            return more
        ramp = [("█", colour) for colour in self.palette.heat[::3]]
        more.append(" · " if more else "")
        return Text.assemble(more, f"{squeezed(low, 6)} ", *ramp, f" {squeezed(high, 6)}")

    def _point(self, event: events.MouseEvent, gesture: str) -> None:
        offset = event.get_content_offset(self)
        spot = None if offset is None or self.scene is None else self.drawing.spot_at(*offset)
        if spot is not None and (spot != self._pointed or gesture == "press"):
            self.post_message(self.Pointed(spot, gesture))
        self._pointed = spot

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._is_held &= event.button == 1
        self._point(event, "drag" if self._is_held else "hover")

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._is_held = event.button == 1
        self._point(event, "press" if self._is_held else "hover")

    def on_leave(self) -> None:
        self._pointed = None
        self.post_message(self.Left())


def _route_key(scene: Scene) -> list[Text]:
    named = [
        route
        for route in scene.routes
        if route.name and route.steps and all(scene.geometry.extends)
    ]
    key = [Text.assemble((ROUTE_SIGNS[kind], kind), (f" {name}", "dim")) for _, kind, name in named]
    picture = scene.numbers
    if picture and picture.glow_name:
        key.insert(0, Text.assemble(("██", "glow"), (f" {picture.glow_name}", "dim")))
    return key

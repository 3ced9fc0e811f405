"""A strip that shows where a policy flips as a rule is turned, and the editor's dialog for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip

from pancakes_tui.engine.errors import PancakesError, printable
from pancakes_tui.game.routes import best_route
from pancakes_tui.game.scene import Route, Scene, picture_of
from pancakes_tui.study.thresholds import (
    KNOBS,
    Stretch,
    knob_value,
    stretches_of,
    threshold_text,
    turned,
)
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.board.canvas import PLAIN, STRONG, Pen
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.widgets.dialogs import Dialog
from pancakes_tui.ui.widgets.panel import Panel, cycled
from pancakes_tui.world.grid_level import GridLevel


def strip_lines(
    easel: Easel,
    edges: Sequence[float],
    labels: Sequence[str],
    marks: Mapping[float, str],
    pointer: float,
    caption: str,
) -> list[Strip]:
    """`edges` has both ends and the thresholds between. Each stretch has a label, or none has."""
    canvas = easel._replace(height=4).canvas()
    palette = easel.palette
    low, high = (edges[0], edges[-1])

    def column(value: float) -> int:
        return round((value - low) / (high - low) * (easel.width - 1))

    x = column(pointer)
    canvas.put(x, 0, "▼", Pen(palette["accent"], bold=True))
    canvas.put_first(
        [(x + 2, 0), (x - len(caption) - 1, 0)], caption, Pen(palette["accent"], bold=True)
    )
    for value, mark in marks.items():
        canvas.put(column(value), 1, mark, STRONG)
    for edge in edges[1:-1]:
        canvas.put(column(edge), 1, "┃", STRONG)
    for i, (left, right) in enumerate(pairwise(map(column, edges))):
        canvas.fill(
            left, 2, right - left + 1, 2, palette.heat[-1 if i % 2 else len(palette.heat) // 3]
        )
        if labels and cell_len(labels[i]) < right - left:
            canvas.centre((left + right + 1) / 2, 1, labels[i], STRONG)
    # The thresholds nearest to the pointer are the first to get room for their numbers.
    for edge in (*sorted(edges[1:-1], key=lambda edge: abs(edge - pointer)), low, high):
        pen = Pen(palette["dim"]) if edge in (low, high) else PLAIN
        text = threshold_text(edge)
        at = max(0, min(column(edge) - len(text) // 2, easel.width - len(text)))
        if y := next(
            (y for y in (2, 3)[: 1 if edge in (low, high) else 2] if canvas.put(at, y, text, pen)),
            None,
        ):
            canvas.reserve(at - 1, y, len(text) + 2, 1)
    return easel.strips(canvas)


class Flips(Dialog[GridLevel]):
    """Gives the level with the value that was chosen."""

    BINDINGS = [
        Binding("left,h", "go(-1)"),
        Binding("right,l", "go(1)"),
        Binding("tab,down", "knob(1)", priority=True),
        Binding("shift+tab,up", "knob(-1)", priority=True),
        Binding("enter", "apply"),
    ]

    def __init__(self, level: GridLevel) -> None:
        super().__init__()
        self._level, self._board, self._strip = level, Board("preview", True), Panel("flips", "")
        self.knob = "gamma" if level.step_reward == 0 else "step_reward"
        self.stretches: list[Stretch] = []
        self._at = self._before = 0

    def compose(self) -> ComposeResult:
        hint = "←→ cross a threshold · Tab another rule · Enter use it · Esc close"
        with self.frame("Where the policy flips", hint, "tall wide"):
            yield self._board
            yield self._strip

    def on_mount(self) -> None:
        self._find()

    @work(exclusive=True)
    async def _find(self) -> None:
        level, knob, self.stretches = self._level, self.knob, []
        self._board.draw(Scene(level), KNOBS[knob])
        self._strip.show_text("Finding thresholds…")
        top = max(abs(tile.reward or level.step_reward) for tile in level.standing.values())
        span = (-2 * (top or 1), 0) if knob == "step_reward" else (0, 1)
        job = partial(
            stretches_of, level, knob, *span, lambda optimum: optimum.by_row("best").tobytes()
        )
        try:
            self.stretches = await in_background(job, lambda words: self._strip.show_text(words))
        except PancakesError as error:
            self._strip.show_text(Text(printable(str(error)), "bad"))
            return
        self._at = self._before = sum(
            one.high < knob_value(level, knob) for one in self.stretches[:-1]
        )
        self.action_go(0)

    def action_go(self, direction: int) -> None:
        """The cells whose best moves have just changed are marked."""
        if not self.stretches:
            return
        if 0 <= self._at + direction < len(self.stretches) and direction:
            self._before, self._at = self._at, self._at + direction
        low, high, optimum = self.stretches[self._at]
        before = self.stretches[self._before].optimum
        title = f"{KNOBS[self.knob]} from {threshold_text(low)} to {threshold_text(high)}"
        scene = Scene(self._level, "arrows", shown=self._level.mdp().first_start)
        if optimum:
            changed = (optimum.best != before.best).any(axis=1) if before else None
            scene = replace(
                scene,
                picture=picture_of(optimum),
                marked=changed,
                routes=[Route(best_route(optimum))],
            )
        self._board.draw(scene, title if optimum else f"{title}: no optimum")
        edges = [self.stretches[0].low, *(one.high for one in self.stretches)]
        caption = f"{self._at + 1} of {len(self.stretches)}"

        def lines(width: int, height: int) -> list[Strip]:
            easel = Easel(width, height, self._strip.palette, self._strip.is_ascii)
            return strip_lines(easel, edges, (), {}, (low + high) / 2, caption)

        self._strip.show(lines)

    def action_knob(self, direction: int) -> None:
        self.knob = cycled([*KNOBS], self.knob, direction)
        self._find()

    def action_apply(self) -> None:
        """The roundest value in the stretch."""
        if self.stretches:
            low, high, _ = self.stretches[self._at]
            values = (round((low + high) / 2, digits) for digits in range(16))
            self.finish(turned(self._level, self.knob, next(v for v in values if low < v < high)))

"""States along a line: the curve of their values, and under it the policy."""

from math import ceil
from typing import Any

import numpy as np
from rich.text import Text

from pancakes_tui.display.scales import GUTTER, Scale, round_ticks
from pancakes_tui.engine.arrays import Bools
from pancakes_tui.game.scene import Picture, Scene
from pancakes_tui.notation import notation_for
from pancakes_tui.ui.board.canvas import FAINT, PLAIN, STRONG, Pen, mark_pen, pill
from pancakes_tui.ui.board.cells.looks import chance_note
from pancakes_tui.ui.board.painter import Drawing, Easel, Painter, Spot, clipped, draw_y_axis
from pancakes_tui.ui.board.sprites import ROBOT, SMALL_SPRITE, sprite
from pancakes_tui.ui.widgets.palette import blend
from pancakes_tui.world.shapes import StateLine

BAR_WIDTH = 5  # with so many columns for each state, it gets a bar and a number
SPRITE_HEIGHT = 28  # lines


class LinePainter(Painter):
    def suits(self, scene: Scene, easel: Easel) -> bool:
        return scene.layout not in ("q", "states") and easel.height >= 6 and easel.width >= 20

    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        return _Line(scene, easel).drawing()


class _Line:
    def __init__(self, scene: Scene, easel: Easel) -> None:
        self.scene, self.easel = scene, easel
        self.palette, self.canvas = easel.palette, easel.canvas()
        line: StateLine = scene.geometry
        self.order, self.positions, self.mdp = line.order, line.positions, line.mdp
        columns = easel.width - GUTTER
        self.has_bars = columns >= BAR_WIDTH * len(self.order)
        self.pitch = columns // len(self.order) if self.has_bars else columns / len(self.order)
        # No more states than a line of dots can tell apart.
        picked = np.linspace(0, len(self.order) - 1, min(len(self.order), 2 * columns))
        self.sampled = self.order[picked.round().astype(int)]

    def _x(self, states: Any) -> Any:
        return GUTTER + (self.positions[states] + 0.5) * self.pitch - 0.5 * self.has_bars

    def _spot_at(self, x: int, y: int) -> Spot | None:
        position = int((x - GUTTER + 0.5) // self.pitch)
        return Spot(int(self.order[position])) if 0 <= position < len(self.order) else None

    def drawing(self) -> Drawing:
        picture, height = self.scene.numbers, self.easel.height - (self.easel.height > 20)
        has_sprite = height >= SPRITE_HEIGHT and not self.easel.is_ascii
        room, unit = height - (6 if has_sprite else 3), ""
        self._track(room if picture else room // 2, has_sprite)
        if picture:
            has_policy = picture.best is not None and self.mdp.n_actions > 1
            has_values = self.scene.layout != "arrows" or not has_policy
            policy_rows = has_policy * (
                min(room * 2 // 5, 2 * self.mdp.n_actions) if has_values else room
            )
            if (value_rows := room - policy_rows - has_policy) > 1:
                unit = self._values(picture, value_rows)
            if policy_rows and picture.best is not None:
                self._policy(
                    picture.best & picture.coloured[:, None], range(room - policy_rows, room)
                )
        key = [Text.assemble(("╌", "good"), (" exact", "dim"))] * (self.scene.truth is not None)
        return Drawing(self.easel.strips(self.canvas)[:height], self._spot_at, unit, key=key)

    def _values(self, picture: Picture, rows: int) -> str:
        canvas, palette, truth = self.canvas, self.palette, self.scene.truth
        states = self.sampled[picture.acts[self.sampled]]
        v, exact = picture.v[states], truth.v[states] if truth else np.zeros(0)
        every = np.concatenate([v, exact, [0] * self.has_bars])
        scale = Scale.of(every[np.isfinite(every)], self.has_bars, rows)
        draw_y_axis(canvas, GUTTER, range(rows), scale.labels(), palette)
        xs = self._x(states)
        ys = scale.y(np.nan_to_num(v))
        write = notation_for(v, int(self.pitch) - 1)
        base = float(scale.y(np.array(0.0))) if self.has_bars else rows
        width = ceil(self.pitch) - self.has_bars
        for state, x, y, colour in zip(
            states, xs, ys, palette.heat_of(v, picture.span), strict=True
        ):
            colour = colour if picture.coloured[state] else palette["floor"]
            colour = blend(colour, palette["cursor"], 0.35 * (state == self.scene.cursor))
            top, bottom = sorted([min(round(2 * y), 2 * rows - 1), round(2 * base)])
            if self.has_bars:
                canvas.centre(x, max(0, top // 2 - 1), write(picture.v[state]), STRONG)
            if not self.easel.is_ascii:
                canvas.fill(int(x - width / 2 + 0.5), top, width, max(1, bottom - top), colour)
            elif self.has_bars:
                for row in range(top // 2, (bottom + 1) // 2):
                    canvas.centre(x, row, "#" * width)
        if not self.has_bars:
            canvas.curve(np.column_stack([xs, scale.y(exact)]) if truth else [], palette["good"])
            canvas.curve(np.column_stack([xs, ys]), palette["ink"], is_thick=True)
            return ""
        for x, y in zip(xs, scale.y(exact), strict=False):
            for dash in range(width):
                canvas.put(int(x - width / 2 + 0.5) + dash, int(y), "╌", Pen(palette["good"]))
        return write.unit

    def _policy(self, best: Bools, rows: range) -> None:
        """A dot for each best action, of which the first is brightest."""
        canvas, actions = self.canvas, self.mdp.actions
        ys = rows.start + len(rows) * (1 - (np.arange(len(actions)) + 0.5) / len(actions))
        has_rows = len(actions) <= len(rows)
        named = range(len(actions)) if has_rows else np.linspace(0, len(actions) - 1, 3).astype(int)
        draw_y_axis(canvas, GUTTER, rows, {int(ys[a]): actions[a] for a in named}, self.palette)
        canvas.put(GUTTER + 1, rows.start, "" if has_rows else "best action", FAINT)
        marks, xs = best[self.sampled], self._x(self.sampled)
        for shown, ink in ((marks, "dim"), (marks & (marks.cumsum(axis=1) == 1), "good")):
            for i, action in np.argwhere(shown):
                if has_rows and self.pitch >= 1:
                    canvas.put(int(xs[i]), int(ys[action]), "★", Pen(self.palette["good"]))
                else:
                    canvas.dot(xs[i], ys[action], self.palette[ink])

    def _write(self, state: int, y: int, text: str, pen: Pen = PLAIN) -> None:
        """At a state, or just to one side if that is taken."""
        if self.positions[state] >= 0 and not self.canvas.centre(self._x(state), y, text, pen):
            is_right = self.positions[state] > self.positions[self.scene.cursor or 0]
            aside = (len(text) + 1) * (1 if is_right else -1)
            if pen.ground:
                self.canvas.centre(self._x(state) + aside, y, text, pen)

    def _track(self, top: int, has_sprite: bool) -> None:
        """The line itself, with names under it, and the robot under those."""
        canvas, scene = self.canvas, self.scene
        palette, dim = self.palette, Pen(self.palette["dim"])
        chances = {state: chance_note(chance) for state, chance in scene.chances.items()}
        for state, note in (chances | dict(scene.notes)).items():
            self._write(state, top, note.short or note.text, pill(palette[note.tone]))
        for state in () if scene.marked is None else self.sampled[scene.marked[self.sampled]]:
            self._write(state, top, scene.mark, Pen(mark_pen(scene.mark, palette).ground))
        trail = [
            s
            for route in scene.routes[:1]
            for step in route.steps
            for s in (step.state, step.next_state)
        ]
        been = [int(self._x(state)) for state in trail if self.positions[state] >= 0]
        for x in range(GUTTER, canvas.width):
            is_walked = been and min(been) <= x <= max(been)
            canvas.put(
                x, top, "━" if is_walked else "─", Pen(palette["trail"]) if is_walked else dim
            )
        self._names(top + 1)
        self._robot(top + 2, has_sprite)

    def _names(self, y: int) -> None:
        canvas, scene, palette = self.canvas, self.scene, self.palette
        longest, count = max(6, int(self.pitch) - 1), len(self.order)
        if scene.cursor is not None:
            name = clipped(self.mdp.name(scene.cursor), longest)
            is_tight = self.has_bars and len(name) + 2 > self.pitch
            self._write(scene.cursor, y, name if is_tight else f"[{name}]", pill(palette["cursor"]))
        named = range(count) if self.has_bars else round_ticks(0, count - 1, canvas.width // 7, 1)
        for position in named:
            name = clipped(self.mdp.name(state := int(self.order[int(position)])), longest)
            self._write(state, y, name if self.has_bars else f" {name}", Pen(palette["dim"]))

    def _robot(self, y: int, has_sprite: bool) -> None:
        canvas, scene, palette = self.canvas, self.scene, self.palette
        if scene.robot is not None and self.positions[scene.robot] >= 0:
            at = self._x(scene.robot)
            if scene.travel:
                at += (self._x(scene.travel[0].state) - at) * (1 - scene.travel[1])
            if has_sprite:
                robot = sprite(ROBOT, SMALL_SPRITE, palette.is_dark)
                canvas.stamp(min(int(at) - 3, canvas.width - SMALL_SPRITE), 2 * y, robot)
            else:
                canvas.centre(at, y, f" {ROBOT} ", pill(palette["robot"]))
        for state, badge in scene.badges.items():
            self._write(state, y, badge)

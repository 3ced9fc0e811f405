"""A small level as the textbooks draw it: states, a dot for each action, and arrows of chance."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import product

import numpy as np
from rich.cells import cell_len

from pancakes_tui.display.diagram import Arrow, Branching, Diagram, lay_out
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import notation_for
from pancakes_tui.ui.board.canvas import FAINT, PLAIN, STRONG, Pen, mark_pen, pill, points_along
from pancakes_tui.ui.board.cells.look import Offset
from pancakes_tui.ui.board.painter import Drawing, Easel, Painter, Spot, clipped
from pancakes_tui.ui.board.sprites import ROBOT, SMALL_SPRITE, sprite
from pancakes_tui.ui.widgets.palette import blend
from pancakes_tui.world.shapes import StateList, fits_a_diagram

LONGEST_NAME = 12
ASPECT = np.array([1, 2])  # a character is twice as tall as it is wide
ROOM_PER_STATE = 45  # characters
SPRITE_NODE = 6  # lines
CHOSEN, AT_CURSOR, BEST, OTHER = range(4)  # how much a branching matters


def _node_size(geometry: StateList, easel: Easel) -> Offset:
    room = easel.width * easel.height / geometry.n_states
    longest = max(cell_len(geometry.label(state)) for state in range(geometry.n_states))
    width = max(6, min(longest, LONGEST_NAME if room > 80 else 6)) + 2 * (room > 80)
    return (max(14, width), SPRITE_NODE) if room > 700 else (width, 2 + (room > 300))


@lru_cache(maxsize=8)
def _diagram(geometry: StateList, width: int, height: int, node: Offset) -> Diagram:
    return lay_out(geometry.mdp, (width, 2 * height), (node[0] + 1, 2 * node[1] + 1))


def _character_at(point: Floats) -> Offset:
    return int(point[0]), int(point[1] / 2)


def _spots_along(arrow: Arrow) -> list[Offset]:
    """For its words, from its middle outwards."""
    along = (np.array([0.5, 0.6, 0.4, 0.7, 0.3, 0.8]) * len(arrow.points)).astype(int)
    return [(x - len(arrow.words) // 2, y) for x, y in map(_character_at, arrow.points[along])]


class GraphPainter(Painter):
    def suits(self, scene: Scene, easel: Easel) -> bool:
        mdp, (width, height, *_) = scene.geometry.mdp, easel
        has_room = width * height >= ROOM_PER_STATE * mdp.n_states and height >= 7 and width > 20
        return fits_a_diagram(mdp) and scene.layout != "states" and has_room

    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        return _Graph(scene, easel).drawing()


class _Graph:
    def __init__(self, scene: Scene, easel: Easel) -> None:
        self.scene, self.easel, self.palette = scene, easel, easel.palette
        self.mdp, self.picture, self.canvas = scene.geometry.mdp, scene.numbers, easel.canvas()
        self.node = _node_size(scene.geometry, easel)
        self.has_pixels = self.node[1] == SPRITE_NODE and not easel.is_ascii and easel.height > 40
        self.spots: dict[Offset, Spot] = {}
        self.q = self.picture.q if self.picture and scene.layout == "q" else None
        numbers = np.append(
            self.picture.v if self.picture else [], [] if self.q is None else self.q
        )
        self.write = notation_for(numbers, min(7, self.node[0] - 1))

    def drawing(self) -> Drawing:
        """Where it would be crowded, only the cursor's state shows all its actions."""
        width, height, *_ = self.easel
        nodes, branchings = _diagram(self.scene.geometry, width, height, self.node)
        shown = sorted(branchings, key=self._rank)
        # The room that arrows need grows with their crossings.
        arrows = sum(len(one.arrows) for one in shown)
        if width * height < max(40, 3 * arrows) * arrows:
            others = {one.state: one for one in reversed(shown) if self._rank(one) > AT_CURSOR}
            for one in others.values():
                self._lines(one, self.palette["frame"], is_thick=False)
            shown = [one for one in shown if self._rank(one) <= AT_CURSOR]
        for one in reversed(shown):
            self._lines(one, self._ink(one), self._rank(one) == CHOSEN or self._is_best(one))
        for state, middle in nodes.items():
            self._state(state, middle / ASPECT)
        for one in shown:
            self._signs(one)
        for one in shown:
            self._labels(one)
        lines = self.easel.strips(self.canvas)
        return Drawing(lines, lambda x, y: self.spots.get((x, y)), self.write.unit)

    def _is_best(self, one: Branching) -> bool:
        picture = self.picture
        if picture is None or picture.best is None or one.dot is None:
            return False
        return bool(picture.best[one.state, one.actions].any() and picture.coloured[one.state])

    def _rank(self, one: Branching) -> int:
        if one.state == self.scene.cursor:
            return CHOSEN if self.scene.action in one.actions else AT_CURSOR
        return BEST if self._is_best(one) else OTHER

    def _ink(self, one: Branching) -> str:
        is_chosen = self._rank(one) == CHOSEN
        return self.palette["accent" if is_chosen else "good" if self._is_best(one) else "dim"]

    def _lines(self, one: Branching, ink: str, is_thick: bool) -> None:
        canvas = self.canvas
        for points in (one.stem, *(arrow.points for arrow in one.arrows)):
            if not self.has_pixels:
                canvas.curve(points / ASPECT, ink, is_thick)
                continue
            colour = blend(self.palette["paper"], ink, 0.85 if is_thick else 0.45)
            for x, y in points_along(points):
                canvas.fill(int(x), int(y), 1, 1, colour)
            if points is not one.stem:
                back = points[-6:][0] - points[-1]
                canvas.triangle(points[-1], 2.6 * back / (np.hypot(*back) or 1) + 1e-9, colour)

    def _claim(self, x: int, y: int, width: int, spot: Spot) -> None:
        self.spots |= {(x + i, y): spot for i in range(width)}

    def _ground(self, state: int, has_sprite: bool) -> str:
        scene, picture, palette = self.scene, self.picture, self.palette
        ground = blend(palette["floor"], palette["ink"], 0.08)
        if state == scene.robot and not has_sprite:
            ground = palette["robot"]
        elif picture and picture.coloured[state] and scene.layout != "arrows":
            ground = palette.heat_of(picture.v[state], picture.span)[0]
        return palette.tinted(ground, scene.tints.get(state))

    def _state(self, state: int, middle: Floats) -> None:
        scene, picture, palette, canvas = self.scene, self.picture, self.palette, self.canvas
        (width, height), acts = self.node, self.mdp.has_actions[state]
        left = max(0, min(round(middle[0] - width / 2), canvas.width - width))
        top = max(0, min(round(middle[1] - height / 2), canvas.height - height))
        x, bottom = left + width / 2, top + height - 1
        is_here = state == scene.robot
        has_sprite = is_here and height == SPRITE_NODE and not self.easel.is_ascii
        canvas.fill(left, 2 * top, width, 2 * height, self._ground(state, has_sprite))
        if height == SPRITE_NODE and acts and not self.easel.is_ascii:  # an ending is square
            for corner in product((left, left + width - 1), (2 * top, 2 * bottom + 1)):
                canvas.fill(*corner, 1, 1, palette["paper"])
        upper, lower = (
            (top + 2, top + 3) if height == SPRITE_NODE and not is_here else (top, bottom)
        )
        name, has_cursor = clipped(self.mdp.name(state), width), state == scene.cursor
        name = f"[{name}]" if has_cursor and cell_len(name) + 2 <= width else name
        canvas.centre(x, upper, name, pill(palette["cursor"]) if has_cursor else STRONG)
        if not acts:
            canvas.centre(x, lower, "end", FAINT)
        elif picture and picture.acts[state] and scene.layout != "arrows":
            canvas.centre(
                x, lower, self.write(picture.v[state]), PLAIN if picture.coloured[state] else FAINT
            )
        beside = [(left - 2, lower), (left + width, lower), (left, top - 1), (left, bottom + 1)]
        if has_sprite:
            canvas.stamp(int(x) - 4, 2 * top + 2, sprite(ROBOT, SMALL_SPRITE, palette.is_dark))
        elif is_here:
            canvas.put_first([(int(x) - 1, top + 1), (left, lower), *beside], ROBOT)
        if scene.marked is not None and scene.marked[state]:
            canvas.put_first(
                [(left + width - 1, lower), *beside], scene.mark, mark_pen(scene.mark, palette)
            )
        if note := scene.notes.get(state):
            spots = [(int(x - len(note.text) / 2), y) for y in (top - 1, bottom + 1)]
            canvas.put_first(spots, note.text, pill(palette[note.tone]))
        canvas.put_first(beside[::-1], scene.badges.get(state, ""))
        canvas.reserve(left, top, width, height)
        for y in range(top, bottom + 1):
            self._claim(left, y, width, Spot(state))

    def _signs(self, one: Branching) -> None:
        """The dot, the heads of its arrows, and the robot if it is on its way along them."""
        canvas, pen = self.canvas, Pen(self._ink(one), self.palette["paper"], bold=True)
        if one.dot is not None:
            canvas.put(*_character_at(one.dot), "★" if self._is_best(one) else "●", pen)
            self._claim(*_character_at(one.dot), 1, Spot(one.state, one.actions[0]))
        step, progress = self.scene.travel or (None, 0)
        for arrow in one.arrows:
            right, down = arrow.points[-1] - arrow.points[-6:][0]
            head = "◀▶"[int(right > 0)] if abs(right) > abs(down) else "▲▼"[int(down > 0)]
            canvas.put_first(
                map(_character_at, arrow.points[::-1][:10]), head * (not self.has_pixels), pen
            )
            is_taken = step and (step.state, step.next_state) == (
                one.state,
                arrow.outcome.next_state,
            )
            if step and is_taken and step.action in one.actions:
                way = np.vstack([one.stem, arrow.points])
                x, y = _character_at(way[int(progress * (len(way) - 1))])
                canvas.put_first([(x - 1, y), (x, y), (x - 1, y - 1)], ROBOT)

    def _labels(self, one: Branching) -> None:
        scene = self.scene
        arrows = one.arrows
        pen = Pen(self._ink(one), self.palette["paper"], bold=self._rank(one) == CHOSEN)
        if one.dot is not None:
            words = clipped(one.name(self.mdp), LONGEST_NAME)
            if self.q is not None:
                words += f" = {self.write(self.q[one.state, one.actions[0]])}"
                arrows = arrows * (self._rank(one) == CHOSEN)
            elif len(arrows) == 1:
                words, arrows = f"{words} {arrows[0].words}".strip(), []
            advice = scene.advice if one.state == scene.robot else None
            is_advised = advice is not None and advice[one.actions].any()
            (x, y), size = _character_at(one.dot), cell_len(words)
            spots = (x - size // 2, y - 1), (x - size // 2, y + 1), (x + 2, y), (x - size - 1, y)
            if free := self._free(spots, words):
                self._write(*free[0], words, pill(self.palette["accent"]) if is_advised else pen)
                self._claim(*free[0], size, Spot(one.state, one.actions[0]))
        self._chances(arrows, pen, all_or_none=one.dot is not None)

    def _chances(self, arrows: list[Arrow], pen: Pen, all_or_none: bool) -> None:
        """At a fork, one chance without the others could be taken for the wrong arrow's."""
        placed: list[tuple[int, int, str]] = []
        for arrow in sorted((a for a in arrows if a.words), key=lambda a: -len(a.words)):
            spots = [
                (x, y)
                for x, y in self._free(_spots_along(arrow), arrow.words)
                if all(
                    y != row or not -len(arrow.words) <= x - at <= len(words)
                    for at, row, words in placed
                )
            ]
            if spots:
                placed.append((*spots[0], arrow.words))
            elif all_or_none:
                return
        for label in placed:
            self._write(*label, pen)

    def _free(self, spots: Iterable[Offset], words: str) -> list[Offset]:
        """The spots where the words touch no others, from those that hide the fewest lines."""
        canvas, size = self.canvas, cell_len(words)
        inside = [(max(0, min(x, canvas.width - size)), y) for x, y in spots]
        free = [(x, y) for x, y in inside if canvas.is_free(x, y, size)]
        return sorted(free, key=lambda spot: canvas.dots_under(spot[0], spot[1], size) // 3)

    def _write(self, x: int, y: int, words: str, pen: Pen) -> None:
        self.canvas.put(x, y, words, pen)
        self.canvas.reserve(x - 1, y, cell_len(words) + 2, 1)

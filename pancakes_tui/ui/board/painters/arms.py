"""A bandit: a row of arms, each with its pulls, its running mean and how sure that is."""

from itertools import takewhile

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from pancakes_tui.display.scales import GUTTER, Scale
from pancakes_tui.game.scene import Pulls, Scene
from pancakes_tui.notation import notation_for, squeezed
from pancakes_tui.ui.board.canvas import FAINT, STRONG, Pen, pill
from pancakes_tui.ui.board.painter import (
    Drawing,
    Easel,
    Painter,
    Spot,
    clipped,
    draw_y_axis,
    scrolled,
)
from pancakes_tui.ui.board.sprites import ROBOT, sprite, sprite_size
from pancakes_tui.ui.widgets.palette import blend

NARROWEST, WIDEST = 4, 16  # columns for an arm
MACHINE = "🎰"


class ArmsPainter(Painter):
    def __init__(self) -> None:
        self._first = 0

    def suits(self, scene: Scene, easel: Easel) -> bool:
        return scene.layout != "states" and easel.height >= 6 and easel.width >= 20

    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        mdp = scene.geometry.mdp
        arms = np.flatnonzero(mdp.offered[mdp.first_start]).tolist()
        gutter = GUTTER - 2 * (easel.width < GUTTER + NARROWEST * len(arms))
        width = max(NARROWEST, min(WIDEST, (easel.width - gutter) // len(arms)))
        visible = min(len(arms), (easel.width - gutter + 1) // width)
        if scene.scrolls and scene.action in arms:
            self._first = scrolled(self._first, arms.index(scene.action), visible, len(arms))
        shown = arms[min(self._first, len(arms) - visible) :][:visible]
        drawing = _Row(scene, easel, shown, gutter, width).drawing()
        return drawing._replace(is_partial=visible < len(arms))


def _short_names(names: list[str], width: int) -> list[str]:
    """Without the beginning that they share, if they are too long."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    shared = len([*alike]) if max(map(cell_len, names)) > width else 0
    return [clipped(name[min(shared, len(name) - 1) :], width) for name in names]


class _Row:
    """From the top: the plot, the machines, their names, and lines of figures."""

    def __init__(
        self, scene: Scene, easel: Easel, arms: list[int], gutter: int, width: int
    ) -> None:
        self.scene, self.easel = scene, easel
        self.palette, self.canvas = easel.palette, easel.canvas()
        self.arms, self.gutter, self.width, self.mdp = arms, gutter, width, scene.geometry.mdp
        self.state, picture = self.mdp.first_start, scene.numbers
        self.pulls = scene.pulls or Pulls(*np.zeros((3, self.mdp.n_actions)))
        has_means = scene.pulls is None or not np.isnan(self.pulls.sums).all()
        self.figures = {"mean": self.pulls.means} if has_means else {}
        self.exact = scene.truth.q[self.state] if scene.truth else None
        if picture and picture.q is not None:
            self.figures[picture.q_name] = picture.q[self.state]
            self.exact = picture.q[self.state] if picture.q_name == "q*" else self.exact
        # Under narrow arms, figures alternate between two lines so that they keep their decimals.
        self.leading = 1 + (width <= NARROWEST and easel.height > 12)
        self.art = 0 if easel.is_ascii or easel.height < 26 else sprite_size(width - 1, 7)
        self.height = easel.height - (easel.height > 10)
        self.names_row = self.height - 2 - self.leading * len(self.figures)
        self.plot_rows = max(1, self.names_row - max(1, self.art // 2))

    def _middle(self, index: int) -> int:
        return self.gutter + index * self.width + self.width // 2

    def _spot_at(self, x: int, y: int) -> Spot | None:
        index = (x - self.gutter) // self.width
        return Spot(self.state, self.arms[index]) if 0 <= index < len(self.arms) else None

    def drawing(self) -> Drawing:
        self._machines()
        self._plot()
        unit = self._figures()
        key = [Text.assemble(("●", "first"), (" mean ± 2 s.e.", "dim"))]
        if self.exact is not None:
            key.append(Text.assemble(("╌", "good"), (" true value", "dim")))
        return Drawing(self.easel.strips(self.canvas)[: self.height], self._spot_at, unit, key=key)

    def _machines(self) -> None:
        scene, canvas, palette, picture = self.scene, self.canvas, self.palette, self.scene.numbers
        names = _short_names([self.mdp.actions[arm] for arm in self.arms], self.width - 1)
        for i, (arm, name) in enumerate(zip(self.arms, names, strict=True)):
            x, is_chosen = self._middle(i), arm == scene.action
            ground = blend(palette["paper"], palette["floor"], 1 if is_chosen else 0.4 * (i % 2))
            canvas.fill(x - self.width // 2, 0, self.width, 2 * self.height, ground)
            glyph = ROBOT if is_chosen else MACHINE
            if self.art:
                canvas.stamp(
                    x - self.art // 2, 2 * self.plot_rows, sprite(glyph, self.art, palette.is_dark)
                )
            elif is_chosen or not self.easel.is_ascii:
                canvas.put(x - 1, self.plot_rows, glyph)
            is_advised = scene.advice is not None and scene.advice[arm]
            pen = pill(palette["accent" if is_advised else "cursor"])
            canvas.centre(x + 0.5, self.names_row, name, pen if is_chosen or is_advised else STRONG)
            if picture and picture.best is not None and picture.coloured[self.state]:
                canvas.put(
                    x - 1, 0, "★" * bool(picture.best[self.state, arm]), Pen(palette["good"])
                )
            if (last := scene.last_pull) and last.action == arm:
                paid = "+" * (last.reward > 0) + squeezed(last.reward, 4)
                canvas.centre(
                    x + 0.5,
                    self.plot_rows - 1,
                    paid,
                    pill(palette["good" if last.reward > 0 else "bad"]),
                )

    def _plot(self) -> None:
        canvas, palette, means = self.canvas, self.palette, self.pulls.means
        reach = 2 * np.nan_to_num(self.pulls.errors)
        ends = np.concatenate(
            [means - reach, means + reach, [0], [] if self.exact is None else self.exact]
        )
        scale = Scale.of(ends[np.isfinite(ends)], 0, self.plot_rows)
        draw_y_axis(canvas, self.gutter, range(self.plot_rows), scale.labels(), palette)
        for i, arm in enumerate(self.arms):
            x, pen = self._middle(i), Pen(palette["first"], bold=True)
            if not np.isnan(means[arm]):
                canvas.put(x, scale.row(means[arm]), "●", pen)
                top, bottom = (scale.row(means[arm] + way * reach[arm]) for way in (1, -1))
                for y in range(top, bottom + 1):
                    canvas.put(x, y, "┬" if y == top else "┴" if y == bottom else "│", pen)
            if self.exact is None:
                canvas.put(x, self.plot_rows // 2, "" if self.pulls.counts[arm] else "?", FAINT)
                continue
            for dash in range(1, self.width):
                canvas.put(
                    x - self.width // 2 + dash,
                    scale.row(self.exact[arm]),
                    "╌",
                    Pen(palette["good"]),
                )

    def _figures(self) -> str:
        canvas, y, dim = self.canvas, self.names_row + 1, Pen(self.palette["dim"])
        shown = np.array([figures[self.arms] for figures in self.figures.values()]).ravel()
        write = notation_for(shown, min(6, self.leading * self.width - 1 - self.leading // 2 * 2))
        canvas.put(0, y, "pulls", dim)
        for i, arm in enumerate(self.arms):
            canvas.centre(
                self._middle(i) + 0.5, y, squeezed(self.pulls.counts[arm], self.width - 1)
            )
        for line, (title, figures) in enumerate(self.figures.items()):
            top = y + 1 + line * self.leading
            canvas.put(0, top, title, dim)
            for i, arm in enumerate(self.arms):
                text = "" if np.isnan(figures[arm]) else write(figures[arm])
                canvas.centre(self._middle(i) + 0.25, top + i % self.leading, text)
        return write.unit

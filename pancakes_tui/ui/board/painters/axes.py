"""States on two named axes: a map with its axes labelled."""

from rich.cells import cell_len

from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.canvas import Canvas, Pen
from pancakes_tui.ui.board.painter import Drawing, Easel, clipped
from pancakes_tui.ui.board.painters.lattice import OVERVIEW, LatticePainter, placed
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.shapes import StateMap

LONGEST_TICK = 8


class AxesPainter(LatticePainter):
    def suits(self, scene: Scene, easel: Easel) -> bool:
        has_sides = scene.geometry.has_directions and set(scene.actions) <= set(MOVES)
        return (scene.layout != "q" or has_sides) and easel.height > 4 and easel.width > 14

    def width_used(self, scene: Scene, easel: Easel) -> int | None:
        return None

    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        geometry: StateMap = scene.geometry
        (x_name, x_ticks), (y_name, y_ticks) = geometry.drawn_axes
        inset = min(max(map(cell_len, y_ticks)), LONGEST_TICK) + 1
        inner = easel._replace(width=easel.width - inset, height=easel.height - 2)
        size = self.cell_size(scene, inner)
        window = self.window(scene, (1, 1) if size == OVERVIEW else size, inner)
        lines, unit = self.cells(scene, window, easel)
        (across, down), (width, height) = window.size, window.extent

        palette, (row, column) = easel.palette, geometry.row_column(scene.shown)
        here, other = Pen(palette["accent"], bold=True), Pen(palette["dim"])
        side = Canvas(inset, height, palette["paper"])
        foot = Canvas(inset + width, 2, palette["paper"])
        for i, tick in enumerate(y_ticks[window.top :][: len(window.states)]):
            tick = clipped(tick, inset - 1)
            side.put(
                inset - 1 - cell_len(tick),
                i * down + down // 2,
                tick,
                here if window.top + i == row else other,
            )
        shown = range(window.left, window.left + window.states.shape[1])
        every = -(-(min(max(map(cell_len, x_ticks)), LONGEST_TICK) + 1) // across)
        for i in [column] * (column in shown) + [i for i in shown if i % every == 0]:
            middle = inset + (i - window.left + 0.5) * across
            tick = clipped(x_ticks[i], LONGEST_TICK)
            foot.centre(middle - 0.5, 0, f" {tick}", here if i == column else other)
        names = f"→ {x_name}   {'↓' if geometry.runs_down else '↑'} {y_name}"
        foot.centre(inset + width / 2, 1, clipped(names, foot.width), Pen(palette["ink"]))
        labelled = [[*label, *line] for label, line in zip(side.lines(), lines, strict=True)]
        strips, spot_at = placed(labelled + foot.lines(), window, easel, inset)
        return Drawing(strips, spot_at, unit, window.states.shape != geometry.sides)

"""The figure of a map of tiles."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from pancakes_tui.display.figures.heat import INK, PAPER_COLOUR, WALL_COLOUR, Heat
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.world.directions import COMPASS, MOVES
from pancakes_tui.world.grid import Grid

MOST_LABELLED = 32  # cells a side; beyond that, only colours are drawn


class GridDrawing:
    """The slice that episodes start in. Cell (row, column) is centred on x = column, y = row."""

    def __init__(self, grid: Grid, solution: Solution) -> None:
        self.grid, self.solution, self.mdp = grid, solution, solution.mdp
        self.scale = min(1.0, 16 / max(grid.width, grid.height))
        size = grid.width * self.scale + 1.5, grid.height * self.scale + 0.8
        self.figure = Figure(size, layout="compressed")
        self.axes = self.figure.add_subplot()
        self.states = grid.beside(0, self.mdp.first_start) + grid.places
        self.acts = self.mdp.has_actions[self.states]

    def draw(self, show: str) -> Figure:
        axes, grid, solution = self.axes, self.grid, self.solution
        labelled = max(grid.width, grid.height) <= MOST_LABELLED
        if show != "values" and not labelled:
            raise InputError(f"--show {show} needs a map of at most {MOST_LABELLED} cells a side")
        heat = Heat((solution.q if show == "q" else solution.v)[self.states[self.acts]])
        walls = grid.by_cell(lambda tile: tile.wall)[grid.places]
        ground = colormaps["gray"].with_extremes(under=PAPER_COLOUR, over=WALL_COLOUR)
        axes.imshow(walls, cmap=ground, vmin=0.4, vmax=0.6)
        colours = heat.colours(solution.v[self.states])
        colours[..., 3] = self.acts & (show != "policy")
        axes.imshow(colours, interpolation="nearest")
        axes.set_axis_off()
        if show != "policy":
            axes.figure.colorbar(heat, ax=axes, shrink=0.8, fraction=0.05)
        if not labelled:
            return self.figure
        for (y, x), state in np.ndenumerate(self.states):
            if not walls[y, x]:
                self._cell(x, y, int(state), show, heat)
        edges: dict[str, Any] = {
            "colors": WALL_COLOUR if show == "q" else "white",
            "lw": 2 * self.scale,
        }
        axes.hlines(np.arange(grid.height + 1) - 0.5, -0.5, grid.width - 0.5, **edges)
        axes.vlines(np.arange(grid.width + 1) - 0.5, -0.5, grid.height - 0.5, **edges)
        for pair in grid.fences:
            a, b = (np.array(grid.row_column(cell)[::-1]) for cell in pair)
            middle, half = (a + b) / 2, (b - a)[::-1] / 2
            ends = [middle - half, middle + half]
            axes.add_collection(LineCollection([ends], colors="#d62728", linewidth=5 * self.scale))
        return self.figure

    def _cell(self, x: int, y: int, state: int, show: str, heat: Heat) -> None:
        axes, solution, size = self.axes, self.solution, 16 * self.scale
        symbol, tile = self.grid.symbol_at(state), self.grid.tile_at(state)
        offered = np.flatnonzero(self.mdp.offered[state]).tolist()
        moves = {a: MOVES[self.mdp.actions[a]] for a in offered if self.mdp.actions[a] in MOVES}
        ink = INK if show == "policy" or not offered else heat.ink(solution.v[state])
        if not offered or (show == "policy" and not moves):
            reward = self.grid.step_reward if tile.reward is None else tile.reward
            label = f"{symbol}\n{reward:+g}".replace("-", "−")
            axes.text(x, y, label, ha="center", va="center", size=size, weight="bold", color=ink)
            return
        if symbol != "." and show != "q":
            axes.text(x - 0.44, y - 0.42, symbol, va="top", size=0.65 * size, color=ink)
        if show == "q" and moves:
            self._q_values(x, y, state, moves, heat)
            return
        if show != "policy":
            heat.label(axes, x, y, solution.v[state], size, False)
        for action, (east, north) in moves.items():
            if solution.best[state, action]:
                self._arrow(x, y, east, -north, ink, small=show != "policy")

    def _arrow(self, x: int, y: int, dx: int, dy: int, ink: str, small: bool) -> None:
        begin, end, head, dot = (0.34, 0.44, 0.09, 5) if small else (0.0, 0.38, 0.16, 12)
        if not (dx or dy):
            self.axes.plot(x, y + 0.25 if small else y, "o", color=ink, markersize=dot * self.scale)
            return
        shape: dict[str, Any] = {"width": 0.035, "head_width": 1.1 * head, "head_length": head}
        line = x + begin * dx, y + begin * dy, (end - begin) * dx, (end - begin) * dy
        self.axes.arrow(*line, color=ink, linewidth=0, length_includes_head=True, **shape)

    def _q_values(self, x: int, y: int, state: int, moves: dict[int, Any], heat: Heat) -> None:
        """Four triangles, or with more moves than that, nine squares."""
        triangles = set(self.grid.actions) <= set(COMPASS)
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        shapes = [square / 2]
        for action, (east, north) in moves.items():
            way = np.array([east, -north])
            corners = [(0, 0), (way + way[::-1]) / 2, (way - way[::-1]) / 2]
            shapes.append(np.array(corners) if triangles else way / 3 + square / 6)
            dx, dy = way * ((0.3, 0.35) if triangles else 1 / 3)
            value, best = self.solution.q[state, action], self.solution.best[state, action]
            size = (9 if triangles else 7.5) * self.scale
            heat.label(self.axes, x + dx, y + dy, value, size, best)
        colours = [PAPER_COLOUR, *heat.colours(self.solution.q[state, list(moves)])]
        placed = [shape + np.array([x, y]) for shape in shapes]
        tiles = PolyCollection(placed, facecolors=colours, edgecolors="white", linewidths=0.5)
        self.axes.add_collection(tiles)

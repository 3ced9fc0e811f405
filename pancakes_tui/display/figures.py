"""Figures for slides, drawn with matplotlib."""

import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from pancakes_tui.display.charts import y_range
from pancakes_tui.engine.errors import InputError, PancakesError, missing_extra
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.notation import counted, fixed, shared_decimals
from pancakes_tui.study.comparison import Result
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.geometry import StateList
from pancakes_tui.world.grid import Grid
from pancakes_tui.world.level import Level

try:
    from matplotlib import colormaps, font_manager, style
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure
    from matplotlib.text import Text
    from matplotlib.ticker import LogLocator
except ImportError:
    raise PancakesError(missing_extra("figures", "matplotlib")) from None

WALL_COLOUR, PAPER_COLOUR, INK = "#3b3b44", "#f4f1ea", "#16161d"
MOST_LABELLED = 32  # cells a side; beyond that, only colours are drawn
MOST_NAMES = 30

LOOK = {"font.size": 13, "axes.spines.top": False, "axes.spines.right": False}
LOOK["text.parse_math"] = False  # a name may hold dollar signs
in_our_style = style.context(["default", LOOK])  # whatever the user's matplotlibrc says


def _find_fonts(figure: Figure) -> str:
    """Lets the text fall back on installed fonts. Gives the characters that none of them has."""
    texts, families = figure.findobj(Text), list[str]()
    missing = {character for text in texts for character in text.get_text()} - {"\n"}
    fonts = font_manager.fontManager.ttflist
    for font in sorted(fonts, key=lambda font: (font.name != "DejaVu Sans", font.name)):
        is_plain = (font.style, font.weight) == ("normal", 400) and "Last" not in font.name
        if missing and is_plain and Path(font.fname).exists():
            has = font_manager.get_font(font.fname).get_charmap()
            if found := {character for character in missing if ord(character) in has}:
                missing, families = missing - found, [*families, font.name]
    for text in texts:
        text.set_fontfamily(families)
    return "".join(sorted(missing))


@in_our_style
def save_figure(figure: Figure, path: Path) -> str:
    """Gives the characters that no font could draw."""
    missing, image = _find_fonts(figure), BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=path.suffix[1:].lower(), dpi=200, bbox_inches="tight")
    write_atomically(path, image.getvalue())
    return missing


class Heat(ScalarMappable):
    def __init__(self, values: Any) -> None:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
        super().__init__(Normalize(low, high if high > low else low + 1), colormaps["viridis"])
        self.decimals = min(2, shared_decimals(finite))

    def colours(self, values: Any) -> Any:
        return self.to_rgba(np.clip(values, self.norm.vmin, self.norm.vmax))

    def ink(self, value: float) -> str:
        return INK if np.asarray(self.norm(np.array(value))) > 0.55 else "white"

    def label(self, axes: Axes, x: float, y: float, value: float, size: float, bold: bool) -> None:
        text = fixed(value, self.decimals).replace("-", "−")
        look: dict[str, Any] = {"color": self.ink(value), "weight": "bold" if bold else "normal"}
        axes.text(x, y, text, ha="center", va="center", size=size * min(1, 5 / len(text)), **look)


@in_our_style
def solution_figure(level: Level, solution: Solution, show: str, sweeps: int | None) -> Figure:
    subject = {"values": "values", "q": "Q-values", "policy": "policy"}[show]
    after = f"after {counted(sweeps or 0, 'sweep')}"
    subject = f"optimal {subject}" if sweeps is None else f"{subject} {after}"
    when = f", t = {solution.time}" if len(solution.by_time) > 1 else ""
    figure = DRAWINGS[level.geometry.kind](level.geometry, solution, show)
    figure.axes[0].set_title(f"{level.name}: {subject} (γ = {level.gamma:g}{when})")
    return figure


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
        triangles = set(self.grid.actions) <= set(list(MOVES)[:4])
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


def _list_figure(geometry: StateList, solution: Solution, show: str) -> Figure:
    figure = Figure((8, 4.5), layout="constrained")
    mdp, axes = solution.mdp, figure.add_subplot()
    states = np.flatnonzero(mdp.has_actions)
    names, places = [mdp.name(state) for state in states.tolist()], np.arange(len(states))
    every = 1 + len(states) // (MOST_NAMES // 2)
    if show == "values":
        v = np.where(np.isfinite(solution.v[states]), solution.v[states], 0)
        heat = Heat(v)
        bars = axes.bar(places, v, color=heat.colours(v))
        if every == 1:
            axes.margins(y=0.1)
            axes.bar_label(bars, [fixed(value, heat.decimals) for value in solution.v[states]])
        axes.set_ylabel("value")
    else:
        q, offered, best = solution.q[states].T, mdp.offered[states].T, solution.best[states].T
        heat = Heat(q[offered])
        if show == "policy":
            action, place = np.nonzero(best)
            axes.scatter(place, action, color=INK, s=2000 / max(10, len(states)))
            axes.set(xlim=(-0.5, len(states) - 0.5), ylim=(-0.5, mdp.n_actions - 0.5))
        else:
            colours = heat.colours(q)
            colours[..., 3] = offered
            axes.imshow(colours, aspect="auto", origin="lower", interpolation="nearest")
            axes.figure.colorbar(heat, ax=axes)
            for action, place in np.argwhere(offered) if max(q.shape) <= 12 else ():
                heat.label(axes, place, action, q[action, place], 13, best[action, place])
        step = 1 + mdp.n_actions // 13
        axes.set_yticks(range(0, mdp.n_actions, step), mdp.actions[::step])
        axes.set_ylabel("action")
    axes.set_xticks(places[::every], names[::every])
    axes.set_xlabel("state")
    return figure


DRAWINGS: dict[str, Callable[[Any, Solution, str], Figure]] = {
    "grid": lambda grid, solution, show: GridDrawing(grid, solution).draw(show),
    "list": _list_figure,
}


@in_our_style
def learning_figure(level: Level, result: Result) -> Figure:
    figure = Figure((11, 4.2), layout="constrained")
    runs = len(result.logs)
    figure.suptitle(f"{level.name}: {result.entrant.label}, {counted(runs, 'run')}")
    fields = {"rewards": "reward"} if result.is_by_step else {"returns": "return", "steps": "steps"}
    for index, (field, label) in enumerate(fields.items(), 1):
        axes = figure.add_subplot(1, len(fields), index)
        band = result.band(250, field)
        axes.plot(band.x, band.mean, label="mean" if runs > 1 else "this run")
        if runs > 1:
            half = "middle half of the runs"
            axes.fill_between(band.x, band.low, band.high, alpha=0.25, linewidth=0, label=half)
        axes.set(xlabel="step" if result.is_by_step else "episode", ylabel=label)
    if result.is_by_step:
        axes.legend(frameon=False, loc="lower right")
        return figure
    returns, steps = figure.axes
    steps.set_yscale("log")
    ticks = LogLocator(subs=(1, 2, 5))
    steps.yaxis.set(major_locator=ticks, major_formatter="{x:g}", minor_formatter="")
    band, goal = result.band(250), result.goal
    low, high = y_range([band.mean, band.low, band.high], goal)
    returns.set_ylim(low, high + (high - low) / 20)
    if np.isfinite(goal):
        name = "exact value" if result.entrant.learner.takes_policy else "optimum"
        returns.axhline(goal, color=INK, linestyle="--", linewidth=1, label=name)
    returns.legend(frameon=False, loc="lower right")
    return figure

"""Figures for slides, drawn with matplotlib."""

import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from pancakes_tui.display.charts import y_range
from pancakes_tui.engine.errors import PancakesError, missing_extra
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.notation import counted
from pancakes_tui.study.comparison import Result
from pancakes_tui.world.level import Level

try:
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure
    from matplotlib.text import Text
    from matplotlib.ticker import LogLocator

    from pancakes_tui.display.figures.graph import graph_figure
    from pancakes_tui.display.figures.grid import GridDrawing
    from pancakes_tui.display.figures.heat import INK
    from pancakes_tui.display.figures.states import line_figure, list_figure, map_figure
except ImportError:
    raise PancakesError(missing_extra("figures", "matplotlib")) from None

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


@in_our_style
def solution_figure(level: Level, solution: Solution, show: str, sweeps: int | None) -> Figure:
    subject = {"values": "values", "q": "Q-values", "policy": "policy", "graph": "values"}[show]
    after = f"after {counted(sweeps or 0, 'sweep')}"
    subject = f"optimal {subject}" if sweeps is None else f"{subject} {after}"
    when = f", t = {solution.time}" if len(solution.by_time) > 1 else ""
    if show == "graph":
        figure = graph_figure(solution)
    else:
        figure = DRAWINGS.get(level.geometry.kind, list_figure)(level.geometry, solution, show)
    figure.axes[0].set_title(f"{level.name}: {subject} (γ = {level.gamma:g}{when})")
    return figure


DRAWINGS: dict[str, Callable[[Any, Solution, str], Figure]] = {
    "grid": lambda grid, solution, show: GridDrawing(grid, solution).draw(show),
    "line": line_figure,
    "map": map_figure,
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

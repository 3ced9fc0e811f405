"""Line charts in braille dots, with axes. Both the screen and the `train` command draw them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from plotille import Canvas
from rich.text import Text

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.game.notation import squeezed

LABEL = 6  # columns for the y axis's numbers
BLANK = " \u2800"


class Series(NamedTuple):
    x: Floats
    y: Floats
    style: str = ""
    mark: str = ""  # a character that tags the line, so that colour is not the only clue
    is_faint: bool = False  # dots in the background, which the axes make no room for


class Chart(NamedTuple):
    series: Sequence[Series] = ()
    x_label: str = ""
    level: float | None = None  # a dashed line, such as the optimum
    logarithmic: bool = False


def y_range(ys: Sequence[Floats], level: float | None, trims: bool = True) -> tuple[float, float]:
    values = np.concatenate([*ys, []])
    values = values[np.isfinite(values)]
    levels = [level] if level is not None and np.isfinite(level) else []
    low, high = min([*levels, *values], default=0.0), max([*levels, *values], default=1.0)
    # A few dreadful first episodes would flatten all the rest, so they run off the bottom.
    if trims and len(values) >= 10 and (usual := np.percentile(values, 15)) < high:
        low = min([*levels, max(low, high - 2.5 * (high - usual))])
    return float(low if high - low > 1e-9 * abs(high) else low - 1), float(high)


def _dots(x: Floats, y: Floats, width: int, height: int, joins: bool) -> list[str]:
    """x and y run from 0 to 1. Anything beyond, −∞ too, is drawn on the edge."""
    canvas = Canvas(width, height, 0, 0, 2 * width, 4 * height)
    known = ~np.isnan(y)
    across = np.rint(x[known] * (2 * width - 1)).astype(int)
    up = np.rint(np.clip(y[known], 0, 1) * (4 * height - 1)).astype(int)
    points = list(dict.fromkeys(zip(across.tolist(), up.tolist(), strict=True)))
    for start, end in zip(points, (points[1:] if joins else []) or points, strict=False):
        canvas.line(*start, *end)
    lines: list[str] = canvas.plot(linesep="\n").split("\n")
    return lines


def draw(chart: Chart, width: int, height: int) -> list[Text]:
    """`height` lines, the last of which is the x axis."""
    columns, rows = width - LABEL - 1, height - 1
    if columns < 4 or rows < 1:
        return []
    with np.errstate(divide="ignore"):
        ys = [np.log10(series.y) if chart.logarithmic else series.y for series in chart.series]
    scaling = [y for y, series in zip(ys, chart.series, strict=True) if not series.is_faint]
    low, high = y_range(scaling, chart.level, trims=not chart.logarithmic)
    last = max([1.0, *(series.x.max(initial=0) for series in chart.series)])
    cells = [[(" ", "")] * columns for _ in range(rows)]

    def row_of(value: float) -> int:
        return (
            rows
            - 1
            - int(np.rint(np.clip((value - low) / (high - low), 0, 1) * (4 * rows - 1))) // 4
        )

    labels = {rows - 1: low, 0: high} if any(len(y) for y in ys) else {}
    if chart.level is not None and np.isfinite(chart.level):
        cells[row_of(chart.level)] = [("╌", "dim")] * columns
        labels[row_of(chart.level)] = chart.level
    for series, y in zip(chart.series, ys, strict=True):
        for row, line in enumerate(
            _dots(series.x / last, (y - low) / (high - low), columns, rows, not series.is_faint)
        ):
            for column, dot in enumerate(line):
                if dot not in BLANK:
                    cells[row][column] = dot, series.style
    marked = [(s, y) for s, y in zip(chart.series, ys, strict=True) if s.mark and len(y)]
    for index, (series, y) in enumerate(marked):
        at = (len(y) - 1) * (9 - index) // 10
        if not np.isnan(y[at]):
            column = int(series.x[at] / last * (columns - 1))
            cells[row_of(y[at])][column] = series.mark, series.style

    lines = []
    for row, drawn in enumerate(cells):
        label = ""
        if row in labels:
            value = labels[row]
            label = (
                f"{10**value:.0e}".replace("e-0", "e-")
                if chart.logarithmic and value < -2
                else squeezed(10**value if chart.logarithmic else value, LABEL)
            )
        lines.append(Text.assemble((f"{label:>{LABEL}}{'┤' if label else '│'}", "dim"), *drawn))
    end = f" {chart.x_label} {last:,.0f}"[-columns:] * any(len(y) for y in ys)
    return [*lines, Text(f"{'└':>{LABEL + 1}}{end:─>{columns}}", "dim")]

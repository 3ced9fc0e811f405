"""Line charts in braille dots, with axes. Both the screen and the `train` command draw them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from plotille import Canvas
from rich.text import Text

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.notation import squeezed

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
    keeps_beginning: bool = False  # in a long run the x axis turns logarithmic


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


def _label(value: float, logarithmic: bool) -> str:
    if logarithmic and value < -2:
        return f"{10**value:.0e}".replace("e-0", "e-")
    return squeezed(10**value if logarithmic else value, LABEL - 1)


def draw(chart: Chart, width: int, height: int) -> list[Text]:
    """`height` lines, the last of which is the x axis."""
    columns, rows = width - LABEL - 1, height - 1
    if columns < 4 or rows < 1:
        return []
    with np.errstate(divide="ignore"):
        drawn = [s._replace(y=np.log10(s.y)) if chart.logarithmic else s for s in chart.series]
    drawn = [series for series in drawn if len(series.y)]
    main = [series.y for series in drawn if not series.is_faint]
    low, high = y_range(main, chart.level, trims=not chart.logarithmic)
    last = max([1.0, *(series.x.max() for series in drawn)])
    cells = [[(" ", "")] * columns for _ in range(rows)]

    is_long = chart.keeps_beginning and last > 3000

    def across(x: Floats) -> Floats:
        return np.asarray(np.log(x) / np.log(last) if is_long else x / last)

    def row_of(value: float) -> int:
        share = np.clip((value - low) / (high - low), 0, 1)
        return rows - 1 - int(np.rint(share * (4 * rows - 1))) // 4

    labels = {}
    if drawn:
        runs_off = any((y < low).any() for y in main)
        labels = {rows - 1: ("≤" if runs_off else "") + _label(low, chart.logarithmic)}
        labels[0] = _label(high, chart.logarithmic)
    if chart.level is not None and np.isfinite(chart.level):
        cells[row_of(chart.level)] = [("╌", "dim")] * columns
        labels[row_of(chart.level)] = _label(chart.level, chart.logarithmic)
    for series in drawn:
        x, y = across(series.x), (series.y - low) / (high - low)
        for row, line in enumerate(_dots(x, y, columns, rows, joins=not series.is_faint)):
            for column, dot in enumerate(line):
                if dot not in BLANK:
                    cells[row][column] = dot, series.style
    for index, series in enumerate(series for series in drawn if series.mark):
        at = (len(series.y) - 1) * (9 - index) // 10
        if not np.isnan(series.y[at]):
            column = int(across(series.x)[at] * (columns - 1))
            cells[row_of(series.y[at])][column] = series.mark, series.style

    axis = [f"{labels[y]}┤" if y in labels else "│" for y in range(rows)]
    lines = [Text.assemble((axis[y].rjust(LABEL + 1), "dim"), *cells[y]) for y in range(rows)]
    end = f" {'log ' if is_long else ''}{chart.x_label} {last:,.0f}"[-columns:] if drawn else ""
    return [*lines, Text(f"{'└':>{LABEL + 1}}{end:─>{columns}}", "dim")]

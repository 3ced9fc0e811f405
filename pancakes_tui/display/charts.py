"""Line charts in braille dots, with axes. Both the screen and the `train` command draw them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from plotille import Canvas
from rich.text import Text

from pancakes_tui.display.scales import GUTTER, Scale, round_ticks, tick_text
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.notation import squeezed

BLANK = " \u2800"


class Series(NamedTuple):
    x: Floats
    y: Floats
    style: str = ""
    mark: str = ""  # a character that tags the line, so that colour is not the only clue
    is_faint: bool = False  # dots in the background
    name: str = ""  # for the legend
    stretches: bool = True  # the y axis makes room for it


class Chart(NamedTuple):
    series: Sequence[Series] = ()
    x_label: str = ""
    level: float | None = None  # a dashed line, such as the optimum
    logarithmic: bool = False
    keeps_beginning: bool = False  # in a long run the x axis turns logarithmic
    level_name: str = "optimum"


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


def _y_labels(scale: Scale, logarithmic: bool) -> dict[int, str]:
    if not logarithmic:
        return scale.labels()
    most = max(2, (scale.rows + 1) // 2)
    powers = round_ticks(scale.low, scale.high, most, finest=1)
    if len(powers) > 1:
        return {scale.row(power): tick_text(10**power, 10**power) for power in powers}
    ticks = [tick for tick in round_ticks(10**scale.low, 10**scale.high, most + 1) if tick > 0]
    gap = min(np.diff(ticks), default=0)
    return {scale.row(np.log10(tick)): tick_text(tick, gap) for tick in ticks}


def _x_axis(last: float, is_long: bool, columns: int) -> str:
    """Each number ends at its tick."""
    end = np.log10(last) if is_long else last
    axis = "─" * columns
    for tick in round_ticks(0, end, max(3, columns // 8), finest=1)[1:]:
        label = f"{_count_text(10**tick if is_long else tick)}┴"
        at = round(tick / end * (columns - 1)) + 1
        if at > len(label) and set(axis[at - len(label) - 1 : at]) <= set("─┴"):
            axis = axis[: at - len(label)] + label + axis[at:]
    return axis


def _count_text(count: float) -> str:
    thousands = min(3, int(np.log10(count) + 1e-9) // 3)
    return f"{count / 1000**thousands:g}{' kMG'[thousands]}".strip()


def legend_of(chart: Chart) -> Text:
    entries = [
        Text.assemble((series.mark or "⠒⠒", series.style), (f" {series.name}", "dim"))
        for series in chart.series
        if series.name
    ]
    if chart.level is not None and np.isfinite(chart.level):
        entries.append(Text.assemble(("╌", "good"), (f" {chart.level_name}", "dim")))
    return Text(" ").join(entries)


def draw(chart: Chart, width: int, height: int) -> list[Text]:
    """`height` lines, the last of which is the x axis."""
    columns, rows = width - GUTTER, height - 1
    if columns < 4 or rows < 1:
        return []
    with np.errstate(divide="ignore"):
        drawn = [s._replace(y=np.log10(s.y)) if chart.logarithmic else s for s in chart.series]
    drawn = [series for series in drawn if len(series.y)]
    main = [series.y for series in drawn if series.stretches and not series.is_faint]
    scale = Scale(*y_range(main, chart.level, trims=not chart.logarithmic), 0, rows)
    last = max([1.0, *(series.x.max() for series in drawn)])
    is_long = chart.keeps_beginning and last > 3000

    def across(x: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(x, 1)) / np.log(last) if is_long else x / last)

    cells = [[(" ", "")] * columns for _ in range(rows)]
    labels = {
        row: (text, "dim") for row, text in _y_labels(scale, chart.logarithmic).items() if drawn
    }
    if any((y < scale.low).any() for _, y, *_ in drawn):
        labels[rows - 1] = "lower", "dim"
    for series in drawn:
        x, y = across(series.x), 1 - scale.y(series.y) / rows
        for row, line in enumerate(_dots(x, y, columns, rows, joins=not series.is_faint)):
            for column, dot in enumerate(line):
                if dot not in BLANK:
                    cells[row][column] = dot, series.style
    if chart.level is not None and np.isfinite(chart.level):
        row = scale.row(chart.level)
        labels[row] = squeezed(chart.level, GUTTER - 1), "good"
        # Some dashes go on top, as a curve that has reached the level would hide them all.
        cells[row] = [
            ("╌", "good") if cell[0] == " " or i % 5 == 0 else cell
            for i, cell in enumerate(cells[row])
        ]
    for index, series in enumerate(series for series in drawn if series.mark):
        at = (len(series.y) - 1) * (9 - index) // 10
        if not np.isnan(series.y[at]):
            column = int(across(series.x)[at] * (columns - 1))
            cells[scale.row(series.y[at])][column] = series.mark, series.style

    def y_axis(row: int) -> Text:
        text, style = labels.get(row, ("", "dim"))
        return Text.assemble((text.rjust(GUTTER - 1), style), ("┤" if text else "│", "dim"))

    name = f"{chart.x_label} ".rjust(GUTTER)
    foot = Text(name + _x_axis(last, is_long, columns)[len(name) - GUTTER :], "dim")
    return [*(Text.assemble(y_axis(row), *cells[row]) for row in range(rows)), foot]

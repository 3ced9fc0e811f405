"""Axes with round ticks."""

from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.notation import fixed, squeezed

GUTTER = 7  # columns for a tick's number and the axis


def round_ticks(low: float, high: float, most: int, finest: float = 0) -> list[float]:
    """At most so many multiples of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    power = 10.0 ** floor(log10((high - low) / max(1, most)))
    for gap in (power * times for times in (1, 2, 5, 10, 20, 50)):
        first, last = ceil(low / gap - 1e-9), floor(high / gap + 1e-9)
        if last - first < max(1, most) and gap >= finest:
            return [index * gap for index in range(first, last + 1)]
    return [low]


def tick_text(value: float, gap: float) -> str:
    """With just the digits that tell it from the next tick."""
    decimals = max(0, -floor(log10(gap) + 1e-9)) if gap > 0 else 2
    forms = fixed(round(value, decimals), decimals), f"{value:g}".replace("e-0", "e-")
    return next((text for text in forms if len(text) < GUTTER), squeezed(value, GUTTER - 1))


class Scale(NamedTuple):
    """From values to rows, which count down from the top."""

    low: float
    high: float
    top: int
    rows: int  # with those above `top`

    @classmethod
    def of(cls, values: Floats, top: int, rows: int) -> "Scale":
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        return cls(
            low, high if high - low > 1e-9 * abs(high) else low + max(1, abs(low)), top, rows
        )

    def y(self, values: Floats) -> Floats:
        """Anything beyond it, −∞ too, is on the edge."""
        share = np.clip((self.high - values) / (self.high - self.low), 0, 1)
        return np.asarray(self.top + 0.1 + share * (self.rows - self.top - 0.2))

    def row(self, value: float) -> int:
        return int(self.y(np.array(value)))

    def labels(self) -> dict[int, str]:
        ticks = round_ticks(self.low, self.high, min(7, max(3, (self.rows - self.top + 1) // 2)))
        gap = ticks[1] - ticks[0] if ticks[1:] else 0
        return {self.row(tick): tick_text(tick, gap) for tick in ticks}

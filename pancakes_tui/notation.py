"""How numbers and actions are written for people."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from math import isfinite, isnan
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats


def number(value: float, decimals: int = 2) -> str:
    """With no trailing zeros. A value too small for the decimals is never shown as 0."""
    if not isfinite(value):
        return "undefined" if isnan(value) else "∞" if value > 0 else "-∞"
    if value and abs(value) < 10.0 ** (1 - decimals):
        return f"{value:.2g}".replace("e-0", "e-")
    if abs(value) >= 1e10:
        return f"{value:.4g}"
    decimals = 0 if abs(value) >= 1e5 else decimals
    text = f"{value + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def signed(value: float, decimals: int = 2) -> str:
    return ("+" if value > 0 else "") + number(value, decimals)


def term(value: float, decimals: int = 2) -> str:
    """As part of a sum or a product, where a negative number needs brackets."""
    return f"({number(value, decimals)})" if value < 0 else number(value, decimals)


def discounted(later: str, gamma: float) -> str:
    return later if gamma == 1 else f"{number(gamma, 4)}×{later}"


def squeezed(value: float, width: int, decimals: int = 2) -> str:
    """As many digits as fit."""
    if not isfinite(value):
        return "?" if isnan(value) else number(value)
    plain = [number(value, decimals), *(number(round(value, d), d) for d in (2, 1)), f"{value:.0f}"]
    if abs(value) < 1:
        plain = [form for text in plain for form in (text, text.replace("0.", ".", 1))]
    short = [f"{value / 1e3:.0f}k", f"{value / 1e6:.0f}M"][: int(np.log10(max(abs(value), 1)) // 3)]
    forms = (*plain, *short, f"{value:.0e}".replace("e+0", "e").replace("e+", "e"))
    return next((form for form in forms if len(form) <= width), "-…" if value < 0 else "…")


def shared_decimals(values: Floats) -> int:
    """Enough decimals for a table of these values, and none if all are whole."""
    finite = values[np.isfinite(values)]
    top = np.abs(finite).max(initial=0)
    most = 3 if top < 2 else 2 if top < 1000 else 1
    exact = (d for d in range(most) if np.allclose(finite, finite.round(d), rtol=1e-9, atol=0))
    return next(exact, most)


class Notation(NamedTuple):
    """One way to write all the numbers of a board, so that they can be compared at a glance."""

    width: int
    decimals: int = 0
    power: int = 0  # of ten; numbers are written as multiples of it
    drops_zero: bool = False  # .59 for 0.59

    def __call__(self, value: float) -> str:
        if not isfinite(value):
            return "?" if isnan(value) else number(value)
        scaled = value / 10.0**self.power
        text = fixed(round(scaled, self.decimals), self.decimals)
        text = re.sub(r"\b0\.", ".", text) if self.drops_zero else text
        if len(text) > self.width and float(text).is_integer():
            text = f"{float(text):.0f}"
        return text if len(text) <= self.width else "-…" if value < 0 else "…"

    def fits_most(self, values: Floats) -> bool:
        finite = values[np.isfinite(values)]
        return not (len(finite) and self(float(np.median(finite))).endswith("…"))

    @property
    def unit(self) -> str:
        if 0 < self.power <= 6:
            return f"×{10**self.power:,}"
        return f"×1e{self.power}" * bool(self.power)


def notation_for(values: Floats, width: int) -> Notation:
    """With as many decimals as are of use and fit."""
    finite = np.unique(values[np.isfinite(values)])
    top, power = np.abs(finite).max(initial=0), 0
    if 1e-300 < top < 0.01:
        power = int(np.floor(np.log10(top)))
    while (
        width >= 3 and len(finite) and len(f"{np.median(finite) / 10.0**power:.0f}") > max(width, 4)
    ):
        power += 3
    scaled = finite / 10.0**power
    longest = scaled[scaled != scaled.round()]
    longest = longest[[0, -1]].tolist() if len(longest) else []
    most = min(shared_decimals(scaled), 3 if top < 0.1 and not power else 2)
    for decimals, drops_zero in product(range(most, 0, -1), (False, True)):
        notation = Notation(width, decimals, power, drops_zero)
        unlimited = notation._replace(width=400)
        if all(len(unlimited(value * 10.0**power)) <= width for value in longest):
            return notation
    return Notation(width, 0, power)


def fixed(value: float, decimals: int) -> str:
    return f"{value + 0.0:.{decimals}f}" if isfinite(value) else number(value)


def action_names(actions: Sequence[str], marked: Bools | Iterable[bool]) -> list[str]:
    return [name for name, is_marked in zip(actions, marked, strict=True) if is_marked]


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun))
    return f"{count:,} {stem}s"

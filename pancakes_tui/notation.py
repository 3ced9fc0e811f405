"""How numbers and actions are written for people."""

from collections.abc import Iterable, Sequence
from math import isfinite, isnan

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


def fixed(value: float, decimals: int) -> str:
    return f"{value + 0.0:.{decimals}f}" if isfinite(value) else number(value)


def action_names(actions: Sequence[str], marked: Bools | Iterable[bool]) -> list[str]:
    return [name for name, is_marked in zip(actions, marked, strict=True) if is_marked]


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"

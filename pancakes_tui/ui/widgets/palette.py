"""The two themes, and every style that we draw with. A Style is slow to make, so each is kept."""

from functools import cache

import numpy as np
from rich.console import Console
from rich.style import Style
from rich.theme import Theme as RichTheme
from textual.color import Color, Gradient
from textual.theme import Theme

HEAT_STEPS = 64
# Stops of viridis, by van der Walt and Smith. It reads in grey and on 256 colours.
VIRIDIS = Gradient.from_colors("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")

COLOURS = {
    "pancakes-dark": {
        "paper": "#17151c", "ink": "#ece7df", "dim": "#9a93a3", "frame": "#4c4658",
        "accent": "#f5b94a", "good": "#7fd88f", "bad": "#ff8378", "floor": "#2b2833",
        "wall": "#0c0b10", "first": "#6cb8ff", "second": "#f5b94a", "third": "#e58fe0",
        "fourth": "#7fd88f",
    },
    "pancakes-light": {
        "paper": "#fbf7ef", "ink": "#26222b", "dim": "#6c6573", "frame": "#bdb4a5",
        "accent": "#a15500", "good": "#17712f", "bad": "#b8271d", "floor": "#ece4d4",
        "wall": "#8d8577", "first": "#0f5fb3", "second": "#a15500", "third": "#9a2893",
        "fourth": "#17712f",
    },
}  # fmt: skip
SERIES = ("first", "second", "third", "fourth")
THEMES = [
    Theme(
        name=name,
        dark=name.endswith("dark"),
        primary=colours["accent"],
        accent=colours["accent"],
        foreground=colours["ink"],
        background=colours["paper"],
        surface=colours["floor"],
        panel=colours["floor"],
        error=colours["bad"],
        success=colours["good"],
        variables={"border-blurred": colours["frame"], "text-muted": colours["dim"]},
    )
    for name, colours in COLOURS.items()
]

# A cell's ground: a step of the heat scale, or one of these.
FLOOR, WALL, PAPER = HEAT_STEPS, HEAT_STEPS + 1, HEAT_STEPS + 2


def heat_steps(values: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    low, high = span
    share = (np.nan_to_num(values, nan=low, posinf=high, neginf=low) - low) / ((high - low) or 1)
    return np.asarray(np.rint(np.clip(share, 0, 1) * (HEAT_STEPS - 1)), dtype=int)


class Palette:
    def __init__(self, theme: str) -> None:
        self._colours = colours = COLOURS[theme]
        self.plain = Style(color=colours["ink"], bgcolor=colours["paper"])
        named = {name: Style(color=colour) for name, colour in colours.items()}
        for name in SERIES:
            faint = Color.parse(colours[name]).blend(Color.parse(colours["paper"]), 0.4)
            named[f"{name}-faint"] = Style(color=faint.hex)
        named["key"] = Style(color=colours["accent"], bold=True)
        named["current"] = Style(color=colours["paper"], bgcolor=colours["accent"], bold=True)
        named["chosen"] = Style(bgcolor=colours["floor"])
        named |= {f"heat{step}": Style(color=self.ground(step).hex) for step in range(HEAT_STEPS)}
        self.console = Console(theme=RichTheme(named))
        self.cell, self.pixels = cache(self._cell), cache(self._pixels)

    def ground(self, ground: int) -> Color:
        if ground < HEAT_STEPS:
            return VIRIDIS.get_color(ground / (HEAT_STEPS - 1))
        return Color.parse(self._colours[("floor", "wall", "paper")[ground - HEAT_STEPS]])

    def _cell(self, ground: int, is_odd: bool, role: str, is_fenced: bool = False) -> Style:
        """Odd cells are a shade darker, so that equal neighbours stay apart."""
        back = self.ground(ground).darken(0.035 * (is_odd and ground != WALL))
        ink = Color.parse("#14121a" if back.brightness > 0.48 else "#ffffff")
        if role == "cursor":
            back, ink = ink, back if abs(back.brightness - ink.brightness) > 0.55 else ink.inverse
        colours = {
            "faint": back.blend(ink, 0.68),
            "rule": self.ground(PAPER),
            "fence": Color.parse("#c21807" if back.brightness > 0.48 else "#ff8a70"),
        }
        if role == "lit":
            back, ink = Color.parse("#ff9f1c"), Color.parse("#14121a")
        is_bold = role in ("strong", "lit", "cursor", "fence")
        colour = colours.get(role, ink)
        return Style(color=colour.hex, bgcolor=back.hex, bold=is_bold, underline=is_fenced)

    def _pixels(self, upper: int, lower: int) -> Style:
        """A negative ground is a landmark."""
        marks = ("#ffffff", "#ff9f1c", "#ff4f4f", "#ff4fd8")
        top, bottom = (marks[-1 - g] if g < 0 else self.ground(g).hex for g in (upper, lower))
        return Style(color=top, bgcolor=bottom)


@cache
def palette_for(theme: str) -> Palette:
    return Palette(theme)

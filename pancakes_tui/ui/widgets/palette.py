"""The two themes, and every style that we draw with. A Style is slow to make, so each is kept."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console
from rich.style import Style
from rich.theme import Theme as RichTheme
from textual.color import Color, Gradient
from textual.theme import Theme

HEAT_STEPS = 24
BLACK, WHITE = "#14121a", "#ffffff"

COLOURS = {
    "pancakes-dark": {
        "paper": "#17151c", "ink": "#ece7df", "dim": "#9a93a3", "frame": "#4c4658",
        "accent": "#f5b94a", "good": "#7fd88f", "bad": "#ff8378", "floor": "#2b2a36",
        "first": "#6cb8ff", "second": "#f5b94a", "third": "#e58fe0", "fourth": "#7fd88f",
        "wall": "#6b5a57", "mortar": "#4a3d3e", "goal": "#ffec9e", "prize": "#6b5218",
        "cost": "#47302a", "danger": "#6a1c28", "robot": "#3d9bff", "cursor": "#c3bdd3",
        "glow": "#c04fe0", "fence": "#ff8a70", "trail": "#f5a53a", "mistake": "#ff5c5c",
        "best": "#b6f7c4",
    },
    "pancakes-light": {
        "paper": "#fbf7ef", "ink": "#26222b", "dim": "#6c6573", "frame": "#bdb4a5",
        "accent": "#a15500", "good": "#17712f", "bad": "#b8271d", "floor": "#ece4d4",
        "first": "#0f5fb3", "second": "#a15500", "third": "#9a2893", "fourth": "#17712f",
        "wall": "#8d7468", "mortar": "#6b564e", "goal": "#ffd23f", "prize": "#f7e2a6",
        "cost": "#e6c8b0", "danger": "#f0918a", "robot": "#1f6fd6", "cursor": "#3a3444",
        "glow": "#d060f0", "fence": "#c21807", "trail": "#d96c00", "mistake": "#d01f1f",
        "best": "#0b5c24",
    },
}  # fmt: skip
# Muted, which leaves the bright colours for the goal and the robot. Each changes steadily in
# lightness, so that it reads in grey.
RAMPS = {
    "pancakes-dark": ("#221f4d", "#24426b", "#22646f", "#2c8a72"),
    "pancakes-light": ("#efeafb", "#c6ddf0", "#97d2c8", "#62bd94"),
}
# A terminal with 256 colours would round those ramps to three, so it gets its own.
COARSE_RAMPS = {
    "pancakes-dark": ("#00005f", "#000087", "#005f5f", "#005f87", "#00875f", "#008787", "#00af87"),
    "pancakes-light": ("#d7d7ff", "#afd7ff", "#afd7d7", "#87d7d7", "#87d7af", "#5fd7af", "#5faf87"),
}
COARSE_COLOURS = {"pancakes-light": {"floor": "#e4e4e4", "wall": "#8a8a8a", "mortar": "#626262"}}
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


def heat_steps(values: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    low, high = span
    share = (np.nan_to_num(values, nan=low, posinf=high, neginf=low) - low) / ((high - low) or 1)
    return np.asarray(np.rint(np.clip(share, 0, 1) * (HEAT_STEPS - 1)), dtype=int)


@lru_cache(maxsize=10_000)
def blend(colour: str, other: str, share: float) -> str:
    return Color.parse(colour).blend(Color.parse(other), share).hex


@lru_cache(maxsize=10_000)
def ink_on(ground: str) -> str:
    return BLACK if Color.parse(ground).brightness > 0.5 else WHITE


@lru_cache(maxsize=20_000)
def style_of(ink: str, ground: str, bold: bool = False, underline: bool = False) -> Style:
    return Style(color=ink, bgcolor=ground, bold=bold, underline=underline)


@lru_cache(maxsize=1000)
def on_click(action: str) -> Style:
    """Kept, as two styles with the same action would differ, and their line be painted again."""
    return Style.from_meta({"@click": action})


class Palette:
    def __init__(self, theme: str, is_coarse: bool) -> None:
        self._colours = colours = COLOURS[theme] | (
            COARSE_COLOURS.get(theme, {}) if is_coarse else {}
        )
        self.is_dark = theme.endswith("dark")
        ramp = Gradient.from_colors(*RAMPS[theme])
        self.heat = [ramp.get_color(step / (HEAT_STEPS - 1)).hex for step in range(HEAT_STEPS)]
        if is_coarse:
            stops = COARSE_RAMPS[theme]
            self.heat = [stops[step * len(stops) // HEAT_STEPS] for step in range(HEAT_STEPS)]
        self.plain = Style(color=colours["ink"], bgcolor=colours["paper"])
        named = {name: Style(color=colour) for name, colour in colours.items()}
        for name in SERIES:
            named[f"{name}-faint"] = Style(color=blend(colours[name], colours["paper"], 0.4))
        named["key"] = Style(color=colours["accent"], bold=True)
        named["current"] = Style(color=colours["paper"], bgcolor=colours["accent"], bold=True)
        named["chosen"] = Style(bgcolor=colours["floor"])
        self.console = Console(theme=RichTheme(named))

    def __getitem__(self, name: str) -> str:
        return self._colours[name]

    def tinted(self, ground: str, tint: tuple[str, float] | None) -> str:
        """In a few strengths only, so that painted cells can be kept."""
        return blend(ground, self[tint[0]], round(tint[1], 1)) if tint else ground

    def heat_of(self, values: ArrayLike, span: tuple[float, float]) -> list[str]:
        return [self.heat[step] for step in heat_steps(np.ravel(values), span).tolist()]


@cache
def palette_for(theme: str, is_coarse: bool = False) -> Palette:
    return Palette(theme, is_coarse)

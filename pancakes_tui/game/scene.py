"""What a mode hands the board to draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.values import Solution, Values

Layout = Literal["plain", "states", "values", "q", "arrows"]
VIEWS: tuple[Layout, ...] = ("values", "q", "arrows", "plain", "states")


@dataclass(frozen=True, eq=False)
class Picture:
    """Numbers by state, at one time step."""

    v_name: str
    v: Floats
    acts: Bools  # the states whose `v` means something
    q_name: str = ""
    q: Floats | None = None
    best: Bools | None = None  # the actions to draw as arrows
    note: str = ""

    @cached_property
    def span(self) -> tuple[float, float]:
        """The ends of the heat scale."""
        shown = self.v[self.acts & np.isfinite(self.v)]
        return (float(shown.min()), float(shown.max())) if len(shown) else (0.0, 0.0)


_pictures: WeakKeyDictionary[Values, Picture] = WeakKeyDictionary()


def picture_of(values: Values) -> Picture:
    """Kept, as finding the span of a million values would hold up every key."""
    if values not in _pictures:
        of, best = ("*", values.best) if isinstance(values, Solution) else ("π", None)
        acts = values.mdp.has_actions
        _pictures[values] = Picture(f"v{of}", values.v, acts, f"q{of}", values.q, best)
    return _pictures[values]


@dataclass(frozen=True, eq=False)
class Scene:
    geometry: Any  # of the kind that its painter draws
    layout: Layout = "plain"
    picture: Picture | None = None
    shown: int = 0  # a state of the slice to show; the view keeps it in sight
    scrolls: bool = True
    robot: int | None = None
    cursor: int | None = None
    action: int | None = None  # the one that the cursor's panel explains
    marked: Bools | None = None
    mark: str = "•"
    badges: Mapping[int, str] = field(default_factory=dict)  # a glyph beside a state's own
    advice: Bools | None = None  # the actions to light up where the robot is

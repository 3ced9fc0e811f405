"""What a mode hands the board to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution, Values

MOST_LIT = 500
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
    known: Bools | None = None  # for a learner, the states that it has been in
    glow: Floats | None = None  # a second number to light cells up by, such as their traces
    glow_name: str = ""
    scale: tuple[float, float] | None = None  # for the heat, in place of its own span

    @cached_property
    def coloured(self) -> Bools:
        return self.acts if self.known is None else self.acts & self.known

    @cached_property
    def span(self) -> tuple[float, float]:
        """The ends of the heat scale."""
        if self.scale:
            return self.scale
        shown = self.v[self.coloured & np.isfinite(self.v)]
        return (float(shown.min()), float(shown.max())) if len(shown) else (0.0, 0.0)

    @cached_property
    def brightest(self) -> Ints:
        """The states that glow most."""
        glow = np.zeros(0) if self.glow is None else self.glow
        lit = np.flatnonzero(glow > 0.005)
        return lit[np.argpartition(-glow[lit], MOST_LIT)[:MOST_LIT]] if len(lit) > MOST_LIT else lit

    def swept(self, share: float) -> "Picture":
        """With only its highest values, as if they were spreading out from the goal."""
        low, high = self.span
        return replace(
            self, acts=self.acts & (self.v >= high - share * (high - low)), scale=self.span
        )

    @cached_property
    def q_digits(self) -> int:
        """The characters in the whole part of its longest Q-value."""
        q = np.zeros(0) if self.q is None else self.q[np.isfinite(self.q)]
        return max(len(f"{end:.0f}") for end in (q.min(initial=0), q.max(initial=0)))


_pictures: WeakKeyDictionary[Values, Picture] = WeakKeyDictionary()


def picture_of(values: Values) -> Picture:
    """Kept, as finding the span of a million values would hold up every key."""
    if values not in _pictures:
        of, best = ("*", values.best) if isinstance(values, Solution) else ("π", None)
        acts = values.mdp.has_actions
        _pictures[values] = Picture(f"v{of}", values.v, acts, f"q{of}", values.q, best)
    return _pictures[values]


class Route(NamedTuple):
    steps: Sequence[Step]
    kind: Literal["trail", "mistake", "best"] = "trail"
    name: str = ""  # for the legend


class Note(NamedTuple):
    text: str
    tone: str = "ink"  # a colour of the theme
    short: str = ""  # for where the text does not fit


class Pulls(NamedTuple):
    """What a bandit's arms have paid so far."""

    counts: Floats
    sums: Floats
    squares: Floats
    spread: float = np.nan  # of one pull, if that is known

    @property
    def means(self) -> Floats:
        """nan for an arm that has not been pulled."""
        return self.sums / np.where(self.counts > 0, self.counts, np.nan)

    @property
    def errors(self) -> Floats:
        """The standard error of each mean; nan before the second pull."""
        if self.spread > 0:
            return self.spread / np.sqrt(np.where(self.counts > 0, self.counts, np.nan))
        spread = np.maximum(self.squares - self.sums * self.means, 0)
        return np.sqrt(spread / np.where(self.counts > 1, self.counts * (self.counts - 1), np.nan))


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
    routes: Sequence[Route] = ()
    chances: Mapping[int, float] = field(default_factory=dict)  # of where `action` lands
    notes: Mapping[int, Note] = field(default_factory=dict)
    tints: Mapping[int, tuple[str, float]] = field(default_factory=dict)  # a colour, and how much
    travel: tuple[Step, float] | None = None  # the robot is only so far through its last step
    truth: Values | None = None  # what a learner's picture should become
    pulls: Pulls | None = None
    last_pull: Step | None = None

    @property
    def actions(self) -> tuple[str, ...]:
        actions: tuple[str, ...] = self.geometry.action_names
        return actions

    @property
    def numbers(self) -> Picture | None:
        """The picture, if the layout shows one."""
        return None if self.layout in ("plain", "states") else self.picture

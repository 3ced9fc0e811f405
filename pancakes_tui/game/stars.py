"""What a finished level comes to."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.scene import picture_of

MOST_STARS = 3
TRIFLE, SMALL, LARGE = 0.03, 0.35, 0.9  # shares of what is at stake


class Award(NamedTuple):
    stars: int
    headline: str
    detail: str = ""
    is_flawless: bool = False
    is_unaided: bool = False  # as well as flawless


def stars(count: int) -> str:
    return "★" * count + "☆" * (MOST_STARS - count)


def stake_of(optimum: Solution, par: float) -> float:
    """The larger of par and the spread of the level's values."""
    low, high = picture_of(optimum).span
    return max(high - low, abs(par) if np.isfinite(par) else 0)


def stars_for_loss(loss: float, stake: float) -> int:
    return sum(loss <= share * stake for share in (TRIFLE, SMALL, LARGE))


def stars_for_tries(tries: int, par: int) -> int:
    return 1 + (tries <= par) + (tries <= 2 * par + 1)


def after_hints(stars: int, hints: int) -> int:
    """Each hint costs a star, but never the last."""
    return min(stars, max(1, MOST_STARS - hints))

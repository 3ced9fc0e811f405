"""Where a level stands in the campaign."""

from itertools import pairwise

from pancakes_tui.formats.levels.loading import ACTS, CAMPAIGN

NUMERALS = ("I", "II", "III")


def following(name: str | None) -> str | None:
    return dict(pairwise(CAMPAIGN)).get(name or "")


def place_of(name: str | None) -> str:
    """Such as `II·3`; empty outside the campaign."""
    for numeral, names in zip(NUMERALS, ACTS.values(), strict=True):
        if name in names:
            return f"{numeral}·{names.index(name) + 1}"
    return ""


def title_of_level(name: str) -> str:
    return name.replace("-", " ").capitalize()

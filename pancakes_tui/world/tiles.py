"""What stands on a cell, and how moves slip."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated

from pancakes_tui.engine.errors import MAX_REWARD, InputError
from pancakes_tui.notation import number, signed
from pancakes_tui.world.schema import check_range, check_reward, check_text

MAX_WIND = 100


@dataclass(frozen=True)
class Tile:
    name: str = ""
    glyph: str = ""
    reward: Annotated[float | None, "empty for the step reward"] = None
    reward_sd: Annotated[float, "noise on the reward"] = 0.0
    terminal: bool = False
    wall: bool = False
    start: bool = False
    goto: Annotated[str | None, "the tile that it sends you to"] = None
    wind: Annotated[tuple[int, int], "cells east, cells north"] = (0, 0)
    once: Annotated[bool, "pays only the first time"] = False
    needs: Annotated[str | None, "the once tile that opens it"] = None

    def check(self) -> None:
        check_text("name", self.name)
        check_text("glyph", self.glyph)
        check_reward("reward", self.reward)
        check_range("reward_sd", self.reward_sd, 0, MAX_REWARD)
        for cells in self.wind:
            check_range("wind", cells, -MAX_WIND, MAX_WIND)
        if self.start and self.obstacle:
            raise InputError(f"a start cannot be {self.obstacle}")

    def called(self, symbol: str) -> str:
        """Its name on one line, or its symbol if it has none."""
        return " ".join(self.name.split()) or symbol

    def words(self, symbol: str, is_spent: bool) -> str:
        """Its name, and what it does."""
        kinds = {"start": self.start, "wall": self.wall}
        said = [f"a {kind}" for kind, applies in kinds.items() if applies and self.name != kind]
        effect = self.effect_words({}, is_spent)
        return ", ".join([self.called(symbol), *said, *filter(None, [effect])])

    def effect_words(self, glyphs: Mapping[str, str], is_spent: bool = False) -> str:
        """`glyphs` stand in for the symbols of other tiles."""
        ways = zip(self.wind, (("west", "east"), ("south", "north")), strict=True)
        winds = [f"{abs(cells)} {names[cells > 0]}" for cells, names in ways if cells]
        goto, needs = (glyphs.get(symbol or "") or symbol for symbol in (self.goto, self.needs))
        words = {
            f"pays {signed(self.reward or 0)}": self.reward is not None and not self.wall,
            f"± {number(self.reward_sd)}": self.reward_sd,
            "taken" if is_spent else "once": self.once,
            "the end": self.terminal,
            f"leads to {goto}": goto,
            f"wind {' '.join(winds)}": winds,
            "open" if is_spent else f"needs {needs}": needs,
        }
        return ", ".join(word for word, applies in words.items() if applies).replace(", ±", " ±")

    @property
    def obstacle(self) -> str | None:
        """Why the agent cannot simply be put here, if it cannot."""
        kinds = {
            "a wall": self.wall,
            "terminal": self.terminal,
            "a door": self.needs is not None,
            "a goto": self.goto is not None,
        }
        return next((kind for kind, applies in kinds.items() if applies), None)


BUILT_IN = {
    ".": Tile(name="floor"),
    "#": Tile(name="wall", glyph="🧱", wall=True),
    "S": Tile(name="start", start=True),
    "P": Tile(name="pancakes", glyph="🥞", reward=10.0, terminal=True),
    "M": Tile(name="mushroom", glyph="🍄", reward=-10.0, terminal=True),
}
EMOJI = {"🧱": "#", "🤖": "S", "🥞": "P", "🍄": "M"}


@dataclass(frozen=True)
class Slip:
    left: Annotated[float, "chance of turning 90° left"] = 0.0
    right: float = 0.0
    back: float = 0.0
    stay: float = 0.0
    overshoot: Annotated[float, "chance of going twice as far"] = 0.0

    def check(self) -> None:
        for kind, chance in asdict(self).items():
            check_range(f"slip.{kind}", chance, 0, 1)
        if (total := sum(asdict(self).values())) > 1 + 1e-9:
            raise InputError(f"slip: the probabilities sum to {total:.10g}, which is above 1")

    def chances(self) -> dict[str, float]:
        """Each way that a move can go, in the order of its outcomes in the MDP."""
        slips = {kind: chance for kind, chance in asdict(self).items() if chance > 0}
        total = sum(slips.values())
        if total > 1 - 1e-9:
            return {kind: chance / total for kind, chance in slips.items()}
        return {"none": 1.0 - total, **slips}

"""The `[puzzle]` table of a level file. Each kind is a class, whose fields are its keys.

These are only the data. The rules of each kind, and whether it can be won, are in `game/puzzles/`.
"""

from collections.abc import Sized
from dataclasses import dataclass, field
from math import prod
from typing import Literal

from pancakes_tui.engine.errors import MAX_REWARD, InputError, check_limit, unknown
from pancakes_tui.world.schema import check_range, check_reward, check_text

SYMBOLS = ("v", "γ", "q", "Σ", "S", "G")
Knob = Literal["gamma", "slip", "step_reward"]
Setting = int | float | str


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    """The plain kind: walk the level well."""

    kind: str = "walk"
    lesson: str = ""  # told at the end
    solver: bool = False  # it is in sight from the start
    symbols: tuple[str, ...] = SYMBOLS  # the rest are put in words

    def check(self) -> None:
        check_text("lesson", self.lesson)
        for symbol in self.symbols:
            if symbol not in SYMBOLS:
                raise InputError(f"symbols: {unknown('symbol', symbol, SYMBOLS)}")


@dataclass(frozen=True, kw_only=True)
class _WithTries(Puzzle):
    tries: int = 2  # that still earn three stars

    def check(self) -> None:
        super().check()
        check_range("tries", self.tries, 1, 100)


def _check_count(key: str, items: Sized, least: int, most: int) -> None:
    if not least <= len(items) <= most:
        raise InputError(f"{key}: give from {least} to {most}, not {len(items)}")


@dataclass(frozen=True, kw_only=True)
class ValuesPuzzle(Puzzle):
    kind: str = "values"
    blanks: tuple[int | str, ...]
    tolerance: float = 0.05

    def check(self) -> None:
        super().check()
        _check_count("blanks", self.blanks, 1, 100)
        check_range("tolerance", self.tolerance, 0, MAX_REWARD)


@dataclass(frozen=True, kw_only=True)
class DialPuzzle(_WithTries):
    kind: str = "dial"
    knob: Knob
    low: float
    high: float
    step: float
    route: str  # actions from the start

    def check(self) -> None:
        super().check()
        least, most = (-MAX_REWARD, MAX_REWARD) if self.knob == "step_reward" else (0, 1)
        check_range("low", self.low, least, most)
        check_range("high", self.high, self.low, most)
        if not (self.step > 0 and 2 <= (self.high - self.low) / self.step <= 1000):
            raise InputError("step: it must cut the range from low to high into 2 to 1,000 parts")


@dataclass(frozen=True, kw_only=True)
class PaintPuzzle(Puzzle):
    kind: str = "paint"


@dataclass(frozen=True, kw_only=True)
class RewardsPuzzle(_WithTries):
    kind: str = "rewards"
    place: tuple[str, ...]  # the tiles on offer
    visit: tuple[str, ...]  # the tiles that the robot must come to, of which the last is its ending
    answer: dict[str, tuple[int, ...]]  # by tile, its cells; it also sets how many may be placed
    given: dict[str, tuple[int, ...]] = field(default_factory=dict)  # where they lie at first

    def check(self) -> None:
        super().check()
        _check_count("place", self.place, 1, 9)
        _check_count("visit", self.visit, 1, 9)
        _check_count("answer", [cell for cells in self.answer.values() for cell in cells], 1, 6)
        for key, placed in (("answer", self.answer), ("given", self.given)):
            for symbol in placed.keys() - set(self.place):
                raise InputError(f"{key}: {unknown('tile', symbol, self.place)}")


@dataclass(frozen=True, kw_only=True)
class BanditPuzzle(Puzzle):
    kind: str = "bandit"
    pulls: int = 100

    def check(self) -> None:
        super().check()
        check_range("pulls", self.pulls, 10, 1000)


@dataclass(frozen=True, kw_only=True)
class FogPuzzle(Puzzle):
    kind: str = "fog"
    episodes: int = 4

    def check(self) -> None:
        super().check()
        check_range("episodes", self.episodes, 2, 20)


@dataclass(frozen=True, kw_only=True)
class _Training(Puzzle):
    episodes: int = 100
    runs: int = 30

    def check(self) -> None:
        super().check()
        check_range("episodes", self.episodes, 5, 10_000)
        check_range("runs", self.runs, 10, 200)


@dataclass(frozen=True, kw_only=True)
class CoachPuzzle(_Training, _WithTries):
    kind: str = "coach"
    learner: str = "q-learning"
    settings: dict[str, tuple[Setting, ...]]  # the values on offer; it starts at the first of each
    par: float

    def check(self) -> None:
        super().check()
        _check_count("settings", self.settings, 1, 4)
        for name, values in self.settings.items():
            _check_count(f"settings.{name}", values, 2, 8)
        check_limit("settings: combinations", prod(map(len, self.settings.values())), 200)
        check_reward("par", self.par)


@dataclass(frozen=True, kw_only=True)
class Round:
    ask: str
    learners: tuple[str, str]
    judged: Literal["returns", "policy"] = "returns"
    why: str = ""


@dataclass(frozen=True, kw_only=True)
class ChoicePuzzle(_Training):
    kind: str = "choice"
    rounds: tuple[Round, ...] = ()

    def check(self) -> None:
        super().check()
        _check_count("rounds", self.rounds, 1, 9)
        for one in self.rounds:
            for text in (one.ask, one.why, *one.learners):
                check_text("rounds", text)


PUZZLES: dict[str, type[Puzzle]] = {
    kind.kind: kind
    for kind in (
        Puzzle, ValuesPuzzle, DialPuzzle, PaintPuzzle, RewardsPuzzle,
        BanditPuzzle, FogPuzzle, CoachPuzzle, ChoicePuzzle,
    )
}  # fmt: skip

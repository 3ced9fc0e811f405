"""What the attempt at any puzzle has."""

from abc import ABC, abstractmethod
from math import isfinite
from typing import ClassVar, Generic, TypeVar

from numpy.random import Generator

from pancakes_tui.engine.errors import InputError, check_limit, inside
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.edit.document import editable
from pancakes_tui.game.stars import MOST_STARS, Award, after_hints, stars_for_tries
from pancakes_tui.notation import counted
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.puzzles import Puzzle

MOST_PUZZLE_STATES = 2500  # some solve at every key
Kind = TypeVar("Kind", bound=Puzzle)


class Attempt(ABC, Generic[Kind]):
    """Making one may take seconds. It raises `InputError` if the puzzle is bad or cannot be won."""

    COUNTS_MISSES: ClassVar[bool] = True  # so that starting again half way would wipe them out

    def __init__(self, level: Level, puzzle: Kind, rng: Generator) -> None:
        self.level, self.mdp, self.puzzle, self.rng = level, level.mdp(), puzzle, rng
        with inside("puzzle"):
            check_limit("states", self.mdp.n_rows, MOST_PUZZLE_STATES)
            self.prepare()
        self.is_spoiled = False  # the player has seen something of it before
        self.restart()

    @abstractmethod
    def prepare(self) -> None:
        """Works out what every try will need."""

    @abstractmethod
    def clear(self) -> None:
        """Sets up the player's side of it."""

    @abstractmethod
    def hint(self) -> str:
        """Helps the player on, and says how."""

    @abstractmethod
    def answer(self) -> str:
        """What the solver would do, in words."""

    def restart(self) -> None:
        self.award: Award | None = None
        self.said = ""  # about the last try
        self.hints, self.tries, self.saw_solver = 0, 0, False
        self.clear()

    def take_hint(self) -> None:
        """Hearing the same one again is free."""
        if (hint := f"💡 {self.hint()}") != self.said:
            self.hints, self.said = self.hints + 1, hint

    def finish(self, stars: int, headline: str, detail: str = "") -> None:
        is_unaided = stars == MOST_STARS and not (self.hints or self.saw_solver or self.is_spoiled)
        self.award = Award(after_hints(stars, self.hints), headline, detail, is_unaided=is_unaided)
        self.said = ""

    def finish_by_tries(self, par: int, detail: str) -> None:
        headline = f"Solved in {counted(self.tries, 'try')}; par is {par}."
        self.finish(stars_for_tries(self.tries, par), headline, detail)

    def grid(self) -> GridLevel:
        if (grid := editable(self.level)) is None:
            raise InputError(f"one of the kind {self.puzzle.kind} needs a map")
        return grid

    def solve(self) -> Solution:
        optimum = optimum_of(self.mdp)
        if optimum is None or not isfinite(optimum.start_value):
            raise InputError("it cannot be won, as the start has no finite optimal value")
        return optimum

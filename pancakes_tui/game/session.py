"""All that outlasts a change of mode."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pancakes_tui.engine.errors import PancakesError
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.solving import sharpened, solve
from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import advised
from pancakes_tui.game.progress import Progress
from pancakes_tui.world.level import Level

if TYPE_CHECKING:
    from pancakes_tui.game.edit.painting import Sketch
    from pancakes_tui.game.puzzles.attempt import Attempt


@dataclass
class Method:
    """The algorithm to watch."""

    name: str = "value-iteration"
    settings: dict[str, Any] = field(default_factory=dict)
    policy: str = "random"  # for one that evaluates a policy


@dataclass
class Lineup:
    """The learners to compare. Each entrant is a name and its settings: `sarsa alpha=0.5`."""

    entrants: tuple[str, ...] = ("q-learning", "sarsa")
    runs: int = 30
    episodes: int = 500


QUICK_OUTCOMES = 500


class Session:
    def __init__(
        self,
        document: Document,
        overrides: dict[str, Any] | None = None,
        seed: int | None = None,
        always_solves: bool = False,
    ) -> None:
        self.progress, self.method, self.lineup = Progress(), Method(), Lineup()
        self.seed, self.rng = seed or 0, np.random.default_rng(seed)
        self.tuned: dict[str, Method] = {}  # by title, as the user last set it
        self.spoiled: set[Path | None] = set()  # the levels whose answer has been seen
        self.view, self.always_solves = "values", always_solves
        self.open(document, overrides)

    def open(self, document: Document, overrides: dict[str, Any] | None = None) -> None:
        self.document = document
        self.sketches: dict[object, Sketch] = {}
        self.override(overrides or {})
        self.saw_solver = False  # since the level was last begun
        self.hides_solver = self.is_blind and not self.always_solves

    def override(self, overrides: dict[str, Any]) -> None:
        """Plays the document's level with these changes, which are no edit of it."""
        self.overrides = {key: value for key, value in overrides.items() if value is not None}
        self._episode: Episode | None = None
        self.pulls: list[Step] = []  # of a bandit, over all its episodes
        self._use(self.document.level.overridden(**self.overrides))

    def edited(self) -> None:
        """Works on a copy, or each level kept for undo would hold on to its MDP."""
        self.overrides, self._episode = {}, None
        self._use(replace(self.document.level))

    @property
    def sketch(self) -> "Sketch":
        """The painted policy. Reshaping the level sets it aside, and undo brings it back."""
        from pancakes_tui.game.edit.painting import Sketch, shape_of

        if (shape := shape_of(self.level)) not in self.sketches:
            self.sketches[shape] = Sketch(self.level)
        self.sketches[shape].level = self.level
        return self.sketches[shape]

    @property
    def has_unsaved_work(self) -> bool:
        return self.document.is_changed or any(one.is_unsaved for one in self.sketches.values())

    def set_gamma(self, gamma: float) -> None:
        """The episode goes on, with its return discounted anew."""
        self.overrides["gamma"] = gamma
        if gamma == self.document.level.gamma:
            del self.overrides["gamma"]
        self._use(self.level.overridden(gamma=gamma))
        if self._episode:
            self._episode.mdp = self.level.mdp()

    def _use(self, level: Level) -> None:
        self.level = level
        self.solution: Solution | None = None
        self.trouble = ""  # why there is no solution
        self.attempt: Attempt[Any] | None = None  # at its puzzle, unless that is a walk

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            self._episode = Episode(self.level.mdp(), self.rng)
        return self._episode

    def restart(self, start: int | None = None, time: int = 0) -> None:
        self._episode = Episode(self.level.mdp(), self.rng, start, time)
        self.saw_solver = False

    def review(self, episode: Episode) -> None:
        """One that was played elsewhere."""
        self._episode, self.hides_solver = episode, False

    @property
    def kind_of_play(self) -> str:
        is_recorded = self._episode and self._episode.is_recorded
        return self.level.puzzle.kind if self.level.puzzle and not is_recorded else "walk"

    @property
    def is_blind(self) -> bool:
        """The level is meant to be played without the solver."""
        return self.level.puzzle is not None and not self.level.puzzle.solver

    def knows(self, symbol: str) -> bool:
        """Whether the level expects the player to know it."""
        return self.level.puzzle is None or symbol in self.level.puzzle.symbols

    @property
    def is_spoiled(self) -> bool:
        """A level that is meant to be played blind has shown its answer, now or some other day."""
        was_won = self.progress.score(self.document.shipped_name or "").stars > 0
        return self.is_blind and (was_won or self.document.path in self.spoiled)

    def spoil(self) -> None:
        self.spoiled.add(self.document.path)

    def note_solver_seen(self) -> None:
        self.saw_solver = True
        self.spoil()

    def why_unscored(self, saw_solver: bool) -> str:
        if self.overrides or self.document.is_changed:
            return "γ was changed" if [*self.overrides] == ["gamma"] else "the rules were changed"
        return "the solver was seen" if saw_solver and self.is_blind else ""

    @property
    def scored_as(self) -> str | None:
        """The name that stars are kept under; only shipped levels, as shipped, have one."""
        is_original = not (self.overrides or self.document.is_changed)
        return self.document.shipped_name if is_original else None

    def solve_if_quick(self) -> None:
        """So that a small level's Q-values are in the first frame."""
        with suppress(PancakesError):  # solving in the background will say what is wrong
            mdp = self.level.mdp()
            if len(mdp.probability) * (mdp.horizon or 1) <= QUICK_OUTCOMES:
                self.solution = solved(self.level)

    def fault(self) -> str:
        """Why the level cannot be played, if it cannot."""
        try:
            self.level.mdp()
        except PancakesError as error:
            return str(error)
        return ""


def solved(level: Level) -> Solution:
    """With all that a screen will ask for worked out, so that no key has to wait for it."""
    report("building")
    solution = sharpened(solve(level.mdp()))
    _ = solution.v, advised(solution)
    return solution

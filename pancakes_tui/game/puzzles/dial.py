"""Turn γ, the slip or the step reward until the robot takes a given route."""

import numpy as np

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.phrases import route_words
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.routes import choices_of, likely_route, possible_steps
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.study.thresholds import KNOBS, knob_value, stretches_of, threshold_text, turned
from pancakes_tui.world.directions import find_action
from pancakes_tui.world.puzzles import DialPuzzle


class DialAttempt(Attempt[DialPuzzle]):
    def prepare(self) -> None:
        puzzle = self.puzzle
        self.name = KNOBS[puzzle.knob]
        self._steady = self.grid().overridden(noise=0).mdp()
        count = int((puzzle.high - puzzle.low) / puzzle.step + 1e-9)
        self.notches = (puzzle.low + puzzle.step * np.arange(count + 1)).round(9).tolist()
        with inside("route"):
            self.wanted = self._route_of(puzzle.route.replace(",", " ").split())
        self.stretches = stretches_of(
            self.grid(), puzzle.knob, puzzle.low, puzzle.high, self._cells
        )
        near = [
            value
            for value in self.notches
            for one in self.stretches
            if one.low <= value <= one.high and self.wins(one.optimum)
        ]
        self.winning = [value for value in dict.fromkeys(near) if self.wins(self.optimum_at(value))]
        if not self.winning:
            span = f"from {puzzle.low:g} to {puzzle.high:g}, in steps of {puzzle.step:g}"
            raise InputError(
                f"it cannot be won, as no {self.name} {span}, makes that route the best"
            )
        self._first = int(
            np.abs(np.subtract(self.notches, knob_value(self.grid(), puzzle.knob))).argmin()
        )
        if self.notches[self._first] in self.winning:
            raise InputError(f"it is won already: give the level a {self.name} that does not win")

    def _route_of(self, words: list[str]) -> list[Step]:
        mdp = self._steady
        state, time, route = mdp.first_start, 0, list[Step]()
        for count, word in enumerate(words, 1):
            action = find_action(mdp.actions, word)
            if (route and route[-1].ends) or not mdp.offered[state, action]:
                raise InputError(f"move {count}, {word}, cannot be made")
            route.append(step := next(possible_steps(mdp, state, time, action))[1])
            state, time = step.next_state, step.next_time
        if not route:
            raise InputError("give its moves, such as north north east")
        return route

    def route_under(self, optimum: Solution) -> list[Step]:
        """Where the policy goes if no move slips."""
        mdp = self._steady
        return likely_route(mdp, choices_of(optimum), optimum.by_time[0], mdp.first_start)

    def _cells(self, optimum: Solution) -> tuple[int, ...]:
        return tuple(step.next_state for step in self.route_under(optimum))

    def wins(self, optimum: Solution | None) -> bool:
        wanted = tuple(step.next_state for step in self.wanted)
        return optimum is not None and self._cells(optimum)[: len(wanted)] == wanted

    def optimum_at(self, value: float) -> Solution | None:
        return optimum_of(turned(self.grid(), self.puzzle.knob, value).mdp())

    def clear(self) -> None:
        self.notch, self.tried = self._first, dict[float, bool]()
        self.shown: Solution | None = None  # of the last try

    @property
    def value(self) -> float:
        return float(self.notches[self.notch])

    def turn(self, by: int) -> None:
        self.notch = max(0, min(self.notch + by, len(self.notches) - 1))
        if self.award:
            self.shown = self.optimum_at(self.value)

    def run(self) -> None:
        self.shown, setting = self.optimum_at(self.value), f"{self.name} {self.value:g}"
        self.tried[self.value] = self.value in self.winning
        self.tries = len(self.tried)
        if self.tried[self.value]:
            self.finish_by_tries(self.puzzle.tries, self.answer())
        elif self.shown is None:
            self.said = f"✗ At {setting} a loop pays for ever, so there is no best route."
        else:
            self.said = (
                f"✗ At {setting} the robot "
                f"{route_words(self.grid(), self.route_under(self.shown))}."
            )

    def hint(self) -> str:
        nearest = min(self.winning, key=lambda value: abs(value - self.value))
        if nearest == self.value:
            return f"Try {self.name} {nearest:g}."
        return f"Go {'higher' if nearest > self.value else 'lower'} than {self.value:g}."

    def answer(self) -> str:
        spans = [
            f"from {threshold_text(one.low)} to {threshold_text(one.high)}"
            for one in self.stretches
            if self.wins(one.optimum)
        ]
        return f"That route is best for {self.name} {' and '.join(spans)}."

"""Tune a learner to reach par within a budget of episodes."""

from itertools import product

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.parameters import setting_text
from pancakes_tui.engine.runtime.reporting import part_of
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.puzzles.rivals import mean_returns, trained
from pancakes_tui.notation import number
from pancakes_tui.study.comparison import Result
from pancakes_tui.world.puzzles import CoachPuzzle

Notches = tuple[int, ...]  # for each setting, which of its values


class CoachAttempt(Attempt[CoachPuzzle]):
    def prepare(self) -> None:
        puzzle = self.puzzle
        every = list(product(*(range(len(values)) for values in puzzle.settings.values())))
        self.results: dict[Notches, Result] = {}
        for notches in every:
            text = f"{puzzle.learner} {self._text(notches)}"
            with (
                inside("settings"),
                part_of("training every setting", len(self.results), len(every)),
            ):
                self.results[notches] = trained(text, self.mdp, puzzle.runs, puzzle.episodes)
        self.scores = {key: float(mean_returns(one).mean()) for key, one in self.results.items()}
        self.best = max(self.scores, key=self.scores.__getitem__)
        if self.scores[self.best] < puzzle.par:
            raise InputError(
                f"par: it cannot be won, as the best setting scores {self.scores[self.best]:.4g}"
            )
        if self.scores[every[0]] >= puzzle.par:
            raise InputError(
                f"par: it is won already, as the first setting scores {self.scores[every[0]]:.4g}"
            )
        labels = {p.name: p.label for p in self.results[self.best].entrant.learner.parameters}
        self.labels = [labels.get(name.replace("-", "_"), name) for name in puzzle.settings]

    def _text(self, notches: Notches) -> str:
        chosen = zip(self.puzzle.settings.items(), notches, strict=True)
        return " ".join(f"{name}={setting_text(values[notch])}" for (name, values), notch in chosen)

    def clear(self) -> None:
        self.notches: Notches = (0,) * len(self.puzzle.settings)
        self.tried: list[Notches] = []

    def turn(self, setting: int, by: int) -> None:
        count, notches = len(list(self.puzzle.settings.values())[setting]), list(self.notches)
        notches[setting] = max(0, min(notches[setting] + by, count - 1))
        self.notches = tuple(notches)

    def run(self) -> None:
        self.tried = [*(one for one in self.tried if one != self.notches), self.notches]
        self.tries, score = len(self.tried), self.scores[self.notches]
        beaten = sum(score > other for other in self.scores.values())
        standing = (
            f"It scores {number(score)}, better than {beaten} of "
            f"the {len(self.scores) - 1} other settings."
        )
        self.said = f"✗ {standing}"
        if score >= self.puzzle.par and not self.award:
            self.finish_by_tries(self.puzzle.tries, standing)

    def _words(self, setting: int) -> str:
        values = list(self.puzzle.settings.values())[setting]
        return f"{self.labels[setting]} {setting_text(values[self.best[setting]])}"

    def hint(self) -> str:
        def gain(setting: int) -> float:
            return self.scores[
                (*self.notches[:setting], self.best[setting], *self.notches[setting + 1 :])
            ]

        differing = [i for i, notch in enumerate(self.notches) if notch != self.best[i]]
        if differing:
            return f"Try {self._words(max(differing, key=gain))}."
        return "That will do: run it."

    def answer(self) -> str:
        return f"The best is {', '.join(map(self._words, range(len(self.best))))}."

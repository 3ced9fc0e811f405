"""Choose the better of two learners for a job, round after round."""

from statistics import fmean, median
from typing import NamedTuple

from pancakes_tui.display.comparison_words import is_clearly_higher
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.runtime.reporting import part_of
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.puzzles.rivals import mean_returns, trained
from pancakes_tui.game.stars import MOST_STARS
from pancakes_tui.study.comparison import Result
from pancakes_tui.world.puzzles import ChoicePuzzle, Round


class Contest(NamedTuple):
    results: list[Result]
    scores: list[float]
    winner: int


class ChoiceAttempt(Attempt[ChoicePuzzle]):
    def prepare(self) -> None:
        self.contests = []
        for count, one in enumerate(self.puzzle.rounds, 1):
            with inside(f"round {count}"), part_of("training", count - 1, len(self.puzzle.rounds)):
                self.contests.append(self._contest(one))

    def _contest(self, one: Round) -> Contest:
        results = [
            trained(text, self.mdp, self.puzzle.runs, self.puzzle.episodes) for text in one.learners
        ]
        is_by_policy = one.judged == "policy"
        runs = [
            result.greedy_values if is_by_policy else mean_returns(result) for result in results
        ]
        scores = [float(median(values) if is_by_policy else fmean(values)) for values in runs]
        winner = int(scores[1] > scores[0])
        if scores[0] == scores[1] or not is_clearly_higher(runs[winner], runs[1 - winner]):
            raise InputError(
                "it cannot be won fairly, as neither is clearly "
                f"better: {scores[0]:.4g} and {scores[1]:.4g}"
            )
        return Contest(results, scores, winner)

    def clear(self) -> None:
        self.picks: list[int] = []
        self.round = 0

    @property
    def is_answered(self) -> bool:
        return len(self.picks) > self.round

    def pick(self, side: int) -> None:
        self.picks.append(side)
        is_right = side == self.contests[self.round].winner
        self.said = f"{'✓ Right.' if is_right else '✗ No.'} {self.puzzle.rounds[self.round].why}"

    def go_on(self) -> None:
        if (count := len(self.contests)) > self.round + 1:
            self.round, self.said = self.round + 1, ""
            return
        right = sum(pick == one.winner for pick, one in zip(self.picks, self.contests, strict=True))
        self.finish(max(0, MOST_STARS - (count - right)), f"{right} of {count} right.")

    def hint(self) -> str:
        return self.puzzle.rounds[self.round].why or self.answer()

    def answer(self) -> str:
        contest = self.contests[self.round]
        return f"The better is {contest.results[contest.winner].entrant.label}."

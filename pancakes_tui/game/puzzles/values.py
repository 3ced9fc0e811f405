"""Fill in the missing values from their neighbours."""

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.game.phrases import move_words
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.notation import number, term
from pancakes_tui.world.puzzles import ValuesPuzzle


class ValuesAttempt(Attempt[ValuesPuzzle]):
    def prepare(self) -> None:
        with inside("blanks"):
            self.blanks = list(
                dict.fromkeys(self.level.find_state(str(b)) for b in self.puzzle.blanks)
            )
        if self.mdp.horizon:
            raise InputError("one of the kind values cannot have a horizon")
        self.optimum = self.solve()
        for state in self.blanks:
            if not (self.mdp.has_actions[state] and np.isfinite(self.optimum.v[state])):
                raise InputError(f"blanks: {self.mdp.place(state)} has no value to fill in")
        self.clear()
        while self.left:
            if (blank := self.next_blank()) is None:
                place = self.mdp.place(self.left[0])
                raise InputError(
                    "blanks: it cannot be won, as the best action in "
                    f"{place} leads to a blank that depends on it"
                )
            self.left.remove(blank)

    def clear(self) -> None:
        self.left, self.missed = list(self.blanks), set[int]()

    @property
    def v(self) -> Floats:
        """As far as the player knows it."""
        v = self.optimum.v.copy()
        v[self.left] = np.nan
        return v

    def _way_to(self, state: int) -> int | None:
        """A best action that leads only to known values."""
        for action in np.flatnonzero(self.optimum.best[state]).tolist():
            if all(
                o.ends or o.next_state not in self.left for o in self.mdp.outcomes(state, action)
            ):
                return int(action)
        return None

    def next_blank(self) -> int | None:
        """The first that can be worked out."""
        return next((state for state in self.left if self._way_to(state) is not None), None)

    def guess(self, state: int, value: float) -> None:
        if self._is_near(value, self.optimum.v[state]):
            self.said = f"✓ {self._working(state)}"
            self._fill(state)
        else:
            self.missed.add(state)
            self.said = f"✗ Not {number(value)}. {self._diagnosis(state, value)}"

    def _is_near(self, value: float, other: float) -> bool:
        return bool(abs(value - other) <= self.puzzle.tolerance + 1e-9)

    def _fill(self, state: int) -> None:
        self.left.remove(state)
        if not self.left:
            missed, count = len(self.missed), len(self.blanks)
            stars = 1 + (missed <= count // 5) + (missed <= count // 2)
            self.finish(stars, f"{count - missed} of {count} right at the first go.")

    def _working(self, state: int) -> str:
        action = self._way_to(state)
        action = int(self.optimum.policy[state]) if action is None else action
        sums = move_words(self.mdp, state, action, self.optimum.v)
        if len(outcomes := self.mdp.outcomes(state, action)) > 1:
            v, gamma = self.optimum.v, self.mdp.gamma
            totals = [o.reward + (0 if o.ends else gamma * v[o.next_state]) for o in outcomes]
            terms = zip(outcomes, totals, strict=True)
            sums = "is worth " + " + ".join(
                f"{100 * o.probability:g}% × {term(x)}" for o, x in terms
            )
        return f"{self.mdp.actions[action].capitalize()} {sums} = {number(self.optimum.v[state])}."

    def _diagnosis(self, state: int, value: float) -> str:
        mdp, v, action = self.mdp, self.optimum.v, self.optimum.policy[state]
        reward, outcomes = mdp.r[state, action], mdp.outcomes(state, action)
        ahead = [0 if outcome.ends else v[outcome.next_state] for outcome in outcomes]
        mean_ahead = float(np.dot([outcome.probability for outcome in outcomes], ahead))
        gamma, likeliest = mdp.gamma, outcomes[0].reward + mdp.gamma * ahead[0]
        slips = {
            "That leaves out what the move itself pays.": gamma * mean_ahead,
            f"That leaves out γ: multiply what is to come by {gamma:g}.": reward + mean_ahead,
            "γ multiplies only what is to come, not the reward.": gamma * (reward + mean_ahead),
            "That counts only one outcome. Weigh each by its chance.": likeliest,
        }
        for other in np.flatnonzero(mdp.offered[state]):
            words = f"That is what {mdp.actions[other]} is worth, but another move is better."
            slips[words] = self.optimum.q[state, other]
        if self._way_to(state) is None:
            return "Its best move leads to another blank, so fill in that one first."
        usual = "Work out each move, its reward plus what is to come, and take the best."
        return next((words for words, wrong in slips.items() if self._is_near(value, wrong)), usual)

    def hint(self) -> str:
        state = self.next_blank()
        assert state is not None
        return f"At {self.level.geometry.label(state)}: {self._working(state)}"

    def answer(self) -> str:
        return "The solver has filled in the blanks."

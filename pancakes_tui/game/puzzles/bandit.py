"""So many pulls of a bandit. Each is judged by what the player had seen, and not by its luck."""

from dataclasses import replace

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.sampling import Step, take_step
from pancakes_tui.game.play.story import pulls_of
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.puzzles.rivals import trained
from pancakes_tui.game.scene import Pulls
from pancakes_tui.notation import number
from pancakes_tui.world.puzzles import BanditPuzzle

RIVALS = {
    "ε-greedy": "q-learning alpha=1/n epsilon=0.1",
    "UCB": "q-learning alpha=1/n exploration=ucb c=1",
}
RIVAL_RUNS = 30
FREE_PULLS = 3  # of each arm, which always make sense


class BanditAttempt(Attempt[BanditPuzzle]):
    COUNTS_MISSES = False

    def prepare(self) -> None:
        mdp = self.mdp
        is_plain = mdp.offered.sum() == len(mdp.reward) == mdp.n_actions and mdp.ends.all()
        is_noisy = mdp.reward_sd.size and mdp.reward_sd.all()
        if not (self.level.geometry.kind == "arms" and is_plain and is_noisy):
            raise InputError(
                "a bandit is a table of one state, where each action has one "
                "row, with a reward_sd, that ends the episode"
            )
        if self.puzzle.pulls < FREE_PULLS * mdp.n_actions:
            raise InputError("pulls: give at least three for each arm")
        pulls = self.puzzle.pulls
        self.spread, gaps = float(mdp.reward_sd.max()), mdp.reward.max() - mdp.reward

        def regret(run: Run) -> float:
            return float(run.visits.sum(axis=0) @ gaps)

        self.rivals: dict[str, Floats] = {}  # the mean regret after each pull, from none
        for name, text in RIVALS.items():
            band = trained(text, mdp, RIVAL_RUNS, pulls, regret, steps=pulls).measured_band
            self.rivals[name] = np.interp(np.arange(pulls + 1), band.x, band.mean)

    def clear(self) -> None:
        """The arms are shuffled, so that the last game is no help."""
        order = self.rng.permutation(self.mdp.n_actions)
        self.arms = replace(
            self.mdp, reward=self.mdp.reward[order], reward_sd=self.mdp.reward_sd[order]
        )
        self.steps: list[Step] = []
        self.doubtful = 0

    @property
    def pulls(self) -> Pulls:
        return pulls_of(self.steps, self.mdp.n_actions)._replace(spread=self.spread)

    def _hopes(self) -> Floats:
        """By arm, the most that it could fairly be worth: the top of its whisker.

        One pull rules nothing out, or greed would pass whenever the first pulls happened to differ.
        """
        pulls = self.pulls
        return np.where(pulls.counts < 2, np.inf, pulls.means + 2 * pulls.errors)

    def pull(self, arm: int) -> None:
        hopes, pulls = self._hopes(), self.pulls
        is_new = pulls.counts[arm] < FREE_PULLS
        is_beaten = not is_new and hopes[arm] < np.nanmax(pulls.means)
        is_rash = not is_new and hopes[arm] < hopes.max() - self.spread
        self.doubtful += bool(is_beaten or is_rash)
        self.steps.append(take_step(self.arms.table, self.arms.first_start, 0, arm, self.rng))
        self.said = ""
        if is_beaten:
            self.said = "✗ Even at its best, that arm is behind another's mean."
        elif is_rash and hopes.max() == np.inf:
            self.said = "✗ Try every arm at least twice before you settle on one."
        elif is_rash:
            self.said = "✗ Another arm could be far better: look for a higher whisker."
        if len(self.steps) == (count := self.puzzle.pulls):
            stars = sum(self.doubtful <= share * count for share in (0.1, 0.35, 0.9))
            rivals = " and ".join(
                f"{name} {number(curve[-1], 1)}" for name, curve in self.rivals.items()
            )
            detail = (
                f"Your regret was {number(self.regrets(True)[-1], 1)}, "
                f"luck included. On average: {rivals}."
            )
            self.finish(
                stars,
                f"{count - self.doubtful} of {count} pulls made sense on the evidence.",
                detail,
            )

    def regrets(self, is_exact: bool) -> Floats:
        """After each pull, from none. Unless exact, it goes by the means seen so far."""
        worth = self.arms.reward if is_exact else self.pulls.means
        taken = worth[[step.action for step in self.steps]]
        return np.append(0, np.cumsum(np.nanmax(worth) - taken)) if self.steps else np.zeros(1)

    def hint(self) -> str:
        return (
            f"On the evidence, {self.mdp.actions[int(self._hopes().argmax())]} "
            "has the most promise."
        )

    def answer(self) -> str:
        return f"The best is {self.mdp.actions[int(self.arms.reward.argmax())]}."

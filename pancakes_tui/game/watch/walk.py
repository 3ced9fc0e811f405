"""The robot trying out a policy."""

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import row_of, sample_action
from pancakes_tui.game.play.episode import Episode

MOST_STEPS = 10_000


class Walk:
    def __init__(self, mdp: MDP, policy: Floats, rng: np.random.Generator) -> None:
        self.episode, self._policy = Episode(mdp, rng), policy

    @property
    def is_over(self) -> bool:
        return self.episode.is_over or len(self.episode.moves) >= MOST_STEPS

    def skip(self, usual_reward: float) -> None:
        self.step()
        while not self.is_over and self.episode.moves[-1].reward == usual_reward:
            self.step()

    def step(self) -> None:
        episode, mdp, state = self.episode, self.episode.mdp, self.episode.state
        if not self.is_over:
            a = sample_action(self._policy, row_of(mdp.table, state, episode.time), episode.rng)
            episode.take(a if mdp.offered[state, a] else int(mdp.offered[state].argmax()))

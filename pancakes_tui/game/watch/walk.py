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

    def step(self) -> None:
        episode, mdp = self.episode, self.episode.mdp
        if not self.is_over:
            row = row_of(mdp.table, episode.state, episode.time)
            action = sample_action(self._policy, row, episode.rng)
            offered = mdp.offered[episode.state]
            episode.take(action if offered[action] else int(offered.argmax()))

"""What the iterative strategies share, and what one that gives up leaves to the next."""

import numpy as np

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.solver.proof import Proof


class Search:
    def __init__(self, bellman: Bellman, stages: list[Ints]) -> None:
        self.bellman, self.proof = bellman, Proof(bellman)
        self.v, self.policy = np.zeros(bellman.n_states + 1), np.full(bellman.n_states, NO_ACTION)
        self.acts = row_any(bellman.usable())
        self.states = np.flatnonzero(self.acts).astype(np.int32)
        # Once there is a better order than the states' own: parts that lead only to earlier ones.
        self.stages = [kept for stage in stages if len(kept := stage[self.acts[stage]])]

    @property
    def order(self) -> Ints:
        return np.concatenate(self.stages) if self.stages else self.states

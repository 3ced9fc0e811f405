"""An episode in play."""

from numpy.random import Generator

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step, take_step
from pancakes_tui.engine.model.trajectories import returns


class Episode:
    def __init__(self, mdp: MDP, rng: Generator, start: int | None = None, time: int = 0) -> None:
        self.mdp, self.rng = mdp, rng
        self.start, self.start_time = mdp.reset(rng) if start is None else start, time
        self.moves: list[Step] = []
        self.was_placed = start is not None
        self.was_helped = False

    @property
    def state(self) -> int:
        return self.moves[-1].next_state if self.moves else self.start

    @property
    def time(self) -> int:
        return self.moves[-1].next_time if self.moves else self.start_time

    @property
    def is_over(self) -> bool:
        return bool(self.moves) and self.moves[-1].ends

    @property
    def returns(self) -> list[float]:
        """G₀, G₁, …, counting only the rewards so far."""
        return returns([move.reward for move in self.moves], self.mdp.gamma)

    def take(self, action: int) -> None:
        self.moves.append(take_step(self.mdp.table, self.state, self.time, action, self.rng))

    def undo(self) -> None:
        if self.moves:
            self.moves.pop()
            self.was_helped = True

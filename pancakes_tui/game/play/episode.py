"""An episode in play."""

from numpy.random import Generator

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step, take_step
from pancakes_tui.engine.model.trajectories import returns
from pancakes_tui.game.stars import Award


class Episode:
    def __init__(self, mdp: MDP, rng: Generator, start: int | None = None, time: int = 0) -> None:
        self.mdp, self.rng = mdp, rng
        self.start, self.start_time = mdp.reset(rng) if start is None else start, time
        self.moves: list[Step] = []
        self.was_placed = start is not None
        self.saw_solver = self.was_undone = self.knew_answer = self.is_recorded = False
        self.earned: tuple[Award, str, float] | None = None  # with why it is unscored, and its γ
        self.hints: set[tuple[int, int]] = set()  # the state and time of each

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
    def is_out_of_time(self) -> bool:
        """It was the horizon that ended it."""
        if not (self.is_over and self.time == self.mdp.horizon):
            return False
        last = self.moves[-1]
        return not self.mdp.ends[
            self.mdp.offsets[self.mdp.pair(last.state, last.action)] + last.branch
        ]

    @property
    def returns(self) -> list[float]:
        """G₀, G₁, …, counting only the rewards so far."""
        return returns([move.reward for move in self.moves], self.mdp.gamma)

    def take(self, action: int) -> None:
        self.moves.append(take_step(self.mdp.table, self.state, self.time, action, self.rng))

    def undo(self) -> None:
        self.go_back_to(len(self.moves) - 1)

    def go_back_to(self, move: int) -> None:
        """To just before a move. The end of an episode shows the solver."""
        if 0 <= move < len(self.moves):
            self.saw_solver |= self.is_over
            self.moves, self.was_undone, self.earned = self.moves[:move], True, None

"""Makes a deterministic process reversible: going back restores a checkpoint and replays."""

from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Generic, Protocol, Self, TypeVar

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.runtime.jit import Pace
from pancakes_tui.engine.runtime.reporting import report

MOST_BYTES = 128 * 2**20
MOST_CHECKPOINTS = 64
MOST_EVENTS = 50_000
CHECKPOINT_SECONDS = 0.1


class Process(Protocol):
    mdp: MDP
    steps: int
    done: bool

    @property
    def nbytes(self) -> int: ...
    def advance(self, steps: int) -> object:
        """Takes at least one step and at most `steps`."""

    def copy(self) -> Self: ...


P = TypeVar("P", bound=Process)


class Timeline(Generic[P]):
    def __init__(self, process: P, reversible: bool = True) -> None:
        self.now = process
        self._checkpoints = [process.copy()] if reversible else []
        # By step: what the user changed there, and the step that they took there themselves.
        self._changes: dict[int, tuple[Callable[[P], object], ...]] = {}
        self._moves: dict[int, Callable[[P], object]] = {}
        self._pace, self._unsaved_seconds = Pace(), 0.0

    @property
    def earliest(self) -> int:
        return self._checkpoints[0].steps if self._checkpoints else self.now.steps

    def change(self, change: Callable[[P], object]) -> None:
        """Alters the process from here on, which drops any future that was rewound."""
        self._cut()
        change(self.now)
        self._changes[self.now.steps] = (*self._changes.get(self.now.steps, ()), change)
        if self._checkpoints and self._checkpoints[-1].steps == self.now.steps:
            self._checkpoints[-1] = self.now.copy()

    def move(self, move: Callable[[P], object]) -> None:
        """Takes one step of the user's own."""
        self._cut()
        self._moves[self.now.steps] = move
        self.forward(1)

    def _cut(self) -> None:
        step = self.now.steps
        self._changes = {at: change for at, change in self._changes.items() if at <= step}
        self._moves = {at: move for at, move in self._moves.items() if at < step}
        self._checkpoints = [saved for saved in self._checkpoints if saved.steps <= step]
        if len(self._changes) + len(self._moves) > MOST_EVENTS:
            self._changes, self._moves = {}, {}
            self._checkpoints = [self.now.copy() for _ in self._checkpoints[:1]]

    def forward(
        self, steps: float, seconds: float = inf, until: Callable[[P], bool] | None = None
    ) -> None:
        """Stops after so many steps or seconds, or when the process pauses and `until` holds."""
        target, deadline = self.now.steps + steps, perf_counter() + seconds
        while self.now.steps < target and not self.now.done:
            began, step = perf_counter(), self.now.steps
            if step in self._moves:
                self._moves[step](self.now)
            else:
                event = min((at for at in (*self._changes, *self._moves) if at > step), default=inf)
                self._pace.run(self.now.advance, min(target, event) - step)
            for change in self._changes.get(self.now.steps, ()):
                change(self.now)
            self._unsaved_seconds += perf_counter() - began
            if self._unsaved_seconds > CHECKPOINT_SECONDS + self.now.nbytes / 1e8:
                self._save()
            if perf_counter() > deadline or (until and until(self.now)):
                return
            report("running")

    def seek(self, step: int) -> None:
        """Goes back to an earlier step, or as near as history allows."""
        step = max(step, self.earliest)
        if step >= self.now.steps:
            return
        self.now = next(one for one in reversed(self._checkpoints) if one.steps <= step).copy()
        # One step back is often followed by more, so leave a checkpoint just before it.
        if step - self.now.steps > 2000:
            self.forward(step - self.now.steps - 1000)
            self._save()
        self.forward(step - self.now.steps)

    def _save(self) -> None:
        self._unsaved_seconds = 0.0
        saved = self._checkpoints
        if not saved or any(one.steps == self.now.steps for one in saved):
            return
        saved.append(self.now.copy())
        saved.sort(key=lambda one: one.steps)
        while len(saved) > max(3, min(MOST_CHECKPOINTS, MOST_BYTES // self.now.nbytes)):
            # History thins out with distance from the present.
            def gap(i: int) -> float:
                distance = abs(saved[i].steps - self.now.steps)
                return (saved[i + 1].steps - saved[i - 1].steps) / distance if distance else inf

            del saved[min(range(1, len(saved) - 1), key=gap)]

"""What every planner has. It can stop after any backup, so that it can be watched.

Work goes in passes over the states. `steps` counts the states dealt with, over all passes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.parameters import Settings, built, parameter
from pancakes_tui.engine.runtime.jit import fitted

KEPT_CHANGES = 500
EACH_STATE = ("for each state s:", "sweep {sweep}: {s}")
UNTIL_SETTLED = ("until the largest change Δ ≤ θ", "Δ = {change}")
BACKUP_SHOWS = "V({s}): {before} → {after}"
IN_PLACE = parameter(False, "in place", "use new values at once", live=False)
THETA = parameter(1e-6, "θ", "stop when no value changes by more", live=False)


class Sweeping(NamedTuple):
    in_place: bool = IN_PLACE
    theta: float = THETA


class Planner(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    own: ClassVar[type] = Sweeping  # its parameters
    # (code, what it shows) of the lines; `line` is the one being run.
    pseudocode: ClassVar[tuple[tuple[str, str], ...]]
    takes_policy: ClassVar[bool] = False
    line = 1

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        self.mdp, self.settings = mdp, settings
        self.policy, self.sweeping = policy, built(Sweeping, settings)
        self.states = np.flatnonzero(mdp.has_actions)
        self.v, self.old = np.zeros((2, mdp.n_states))  # now, and when this pass began
        self.steps, self.done, self.change = 0, False, 0.0
        self.residuals: tuple[tuple[int, float], ...] = ()  # (pass, its largest change)
        self.time = 0
        if mdp.horizon:
            # Each pass fills one time step, always with the same numbers, so copies share these.
            self.by_time, self.time = np.zeros((mdp.horizon + 1, mdp.n_states)), mdp.horizon

    @property
    def passes(self) -> int:
        """How many have begun."""
        return -(-self.steps // len(self.states))

    @property
    def position(self) -> int:
        """How many states the latest pass has dealt with."""
        return self.steps - max(0, self.passes - 1) * len(self.states)

    def advance(self, steps: int) -> None:
        """Deals with up to `steps` states, and stops at the end of a pass."""
        begun = self.steps % len(self.states)
        if begun == 0:
            self.old, self.change = self.v.copy(), 0.0
            self.begin_pass()
        states = self.states[begun : begun + steps]
        self.deal_with(states)
        self.steps += len(states)
        if self.steps % len(self.states) == 0:
            self.end_pass()

    def begin_pass(self) -> None:
        if self.mdp.horizon:
            self.time -= 1

    @property
    def in_place(self) -> bool:
        return self.sweeping.in_place and not self.mdp.horizon

    @abstractmethod
    def deal_with(self, states: Ints) -> None: ...

    def back_up(self, sweep: Callable[..., float], states: Ints, *more: Any) -> None:
        run = fitted(sweep, len(states) * len(self.mdp.probability) / len(self.states))
        source = self.v if self.in_place else self.old
        self.change = max(
            self.change, float(run(self.mdp.bare_table, states, source, self.v, *more))
        )

    def end_pass(self) -> None:
        kept = self.residuals if len(self.residuals) < KEPT_CHANGES else self.residuals[::2]
        self.residuals = (*kept, (self.passes, self.change))
        if self.mdp.horizon:
            self.by_time[self.time] = self.v
        self.done = self.time == 0 if self.mdp.horizon else self.change <= self.sweeping.theta

    def seen_from(self, state: int) -> Floats:
        """The values that this pass's backup of a state reads."""
        if not self.in_place:
            return self.old
        return np.concatenate([self.v[:state], self.old[state:]])

    def changed(self) -> Bools:
        differs: Bools = self.v != self.old
        return differs

    def copy(self) -> Self:
        twin = copy(self)
        twin.v = self.v.copy()
        return twin

    @property
    def nbytes(self) -> int:
        return 2 * self.v.nbytes + (0 if self.policy is None else self.policy.nbytes)

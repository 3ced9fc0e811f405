"""Dynamic programming that can stop after any backup, so that it can be watched.

Work goes in passes over the states. `steps` counts the states dealt with, over all passes.
"""

from copy import copy
from dataclasses import replace
from enum import IntEnum
from typing import ClassVar, Self

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import marked, random_policy
from pancakes_tui.engine.parameters import Parameter, Settings
from pancakes_tui.engine.planning.sweeps import OPTIMAL, sweep
from pancakes_tui.engine.runtime.jit import fitted

IN_PLACE = Parameter("in_place", "in place", False, "use new values at once", live=False)
THETA = Parameter("theta", "θ", 1e-6, "stop when no value changes by more", live=False)
KEPT_RESIDUALS = 500


class Planner:
    """Sweeps of the Bellman backup until the values settle."""

    name: ClassVar[str]
    title: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = (IN_PLACE, THETA)
    # (code, what it shows) of the lines; `line` is the one being run.
    pseudocode: ClassVar[tuple[tuple[str, str], ...]]
    takes_policy: ClassVar[bool] = False
    line = 1

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        self.mdp, self.settings = mdp, settings
        self.policy = OPTIMAL
        if self.takes_policy:
            self.policy = random_policy(mdp) if policy is None else policy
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
        return bool(self.settings.get("in_place")) and not self.mdp.horizon

    def deal_with(self, states: Ints) -> None:
        run = fitted(sweep, len(states) * len(self.mdp.probability) / len(self.states))
        source = self.v if self.in_place else self.old
        change = run(self.mdp.table, self.policy, states, source, self.v, self.time)
        self.change = max(self.change, float(change))

    def end_pass(self) -> None:
        kept = self.residuals if len(self.residuals) < KEPT_RESIDUALS else self.residuals[::2]
        self.residuals = (*kept, (self.passes, self.change))
        if self.mdp.horizon:
            self.by_time[self.time] = self.v
        self.done = self.time == 0 if self.mdp.horizon else self.change <= self.settings["theta"]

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
        return 2 * self.v.nbytes + self.policy.nbytes


EACH_STATE = ("for each state s:", "sweep {sweep}: {s}")
UNTIL_SETTLED = ("until the largest change Δ ≤ θ", "Δ = {change}")
BACKUP_SHOWS = "V({s}): {before} → {after}"


class ValueIteration(Planner):
    """Sutton & Barto, section 4.4."""

    name, title = "value-iteration", "Value iteration"
    pseudocode = (EACH_STATE, ("  V(s) ← max Σ p [r + γ V(s′)]", BACKUP_SHOWS), UNTIL_SETTLED)


class PolicyEvaluation(Planner):
    """Sutton & Barto, section 4.1."""

    name, title, takes_policy = "policy-evaluation", "Policy evaluation", True
    pseudocode = (EACH_STATE, ("  V(s) ← Σ π Σ p [r + γ V(s′)]", BACKUP_SHOWS), UNTIL_SETTLED)


class BackwardInduction(Planner):
    """Value iteration with a deadline: each sweep is the exact answer for one more step to go."""

    name, title = "backward-induction", "Backward induction"
    parameters = (Parameter("horizon", "horizon", 10, "if the level has none", 1, 10**6, False),)
    pseudocode = (
        ("for t from T − 1 to 0, each s:", "t = {t}: {s}"),
        ("  Vt(s) ← max Σ p [r + γ Vt+1(s′)]", BACKUP_SHOWS),
        ("until t = 0", "Δ = {change}"),
    )

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        super().__init__(
            mdp if mdp.horizon else replace(mdp, horizon=settings["horizon"]), settings
        )


class Phase(IntEnum):
    """The passes of policy iteration, numbered as its lines of pseudocode."""

    SWEEPING, FINISHING, IMPROVING = range(3)


class PolicyIteration(Planner):
    """Sutton & Barto, section 4.3.

    Sweeps only approach a policy's values, and improving on rough ones can stop at the wrong
    policy. So each evaluation ends with a pass that writes in the exact values.
    """

    name, title = "policy-iteration", "Policy iteration"
    parameters = (
        IN_PLACE,
        replace(THETA, default=0.01),
        Parameter("sweeps", "sweeps", 10, "at most, in each evaluation", 0, 10**6, live=False),
    )
    pseudocode = (
        ("evaluate: V(s) ← Σ p [r + γ V(s′)]", BACKUP_SHOWS + ", Δ = {change}"),
        ("  finish: solve V = R + γ P V", BACKUP_SHOWS),
        ("improve: π(s) ← argmax Q(s,·)", "{s}: {action}"),
        ("until π does not change", "π changed in {switched} states"),
    )

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        from pancakes_tui.engine.analysis.undiscounted import pose

        if mdp.horizon:
            raise InputError("with a horizon the policy depends on time; use backward induction")
        super().__init__(mdp, settings)
        problem = pose(mdp)
        self.choices, self.infinite = problem.choices, problem.infinite
        self.states = np.flatnonzero(mdp.has_actions & (self.infinite == 0))
        if not len(self.states):
            raise InputError("no ending can be reached, so every policy is worth −∞")
        self.v, self.old = self.infinite.copy(), self.infinite.copy()
        self.actions = self.former = self.choices.adopted(mdp.offered.argmax(axis=1))
        self._follow(self.actions)
        self.line, self.swept = Phase.IMPROVING, 0
        self.exact = self.scale = np.zeros(mdp.n_states)

    def _follow(self, actions: Ints) -> None:
        self.actions = actions
        self.policy = marked(self.mdp, actions).astype(np.float64)

    def _next_phase(self) -> Phase:
        if self.line == Phase.FINISHING:
            return Phase.IMPROVING
        is_settled = self.swept > 0 and self.residuals[-1][1] <= self.settings["theta"]
        is_enough = is_settled or self.swept >= self.settings["sweeps"]
        return Phase.FINISHING if is_enough else Phase.SWEEPING

    def begin_pass(self) -> None:
        self.former, self.line = self.actions, self._next_phase()
        if self.line == Phase.SWEEPING:
            self.swept += 1
        elif self.line == Phase.FINISHING:
            self.exact, self.scale = self.choices.evaluate(self.actions)
        else:
            greedy = self.choices.improved(self.actions, self.exact, self.scale)
            self.better, self.swept = self.choices.mended(greedy, self.actions), 0

    def deal_with(self, states: Ints) -> None:
        if self.line == Phase.SWEEPING:
            super().deal_with(states)
        elif self.line == Phase.FINISHING:
            self.change = max(self.change, float(np.abs(self.exact - self.v)[states].max()))
            self.v[states] = self.exact[states]
        else:
            actions = self.actions.copy()
            actions[states] = self.better[states]
            self._follow(actions)

    def end_pass(self) -> None:
        if self.line != Phase.IMPROVING:
            super().end_pass()
        self.done = self.line == Phase.IMPROVING and not self.changed().any()

    def seen_from(self, state: int) -> Floats:
        if self.line == Phase.FINISHING:
            return self.exact + self.infinite
        return super().seen_from(state)

    def changed(self) -> Bools:
        differs: Bools = super().changed() | (self.actions != self.former)
        return differs


PLANNERS = {
    planner.name: planner
    for planner in (ValueIteration, PolicyIteration, BackwardInduction, PolicyEvaluation)
}

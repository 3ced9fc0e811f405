"""Policy iteration (Sutton & Barto, section 4.3): evaluate, improve, and repeat.

Sweeps only approach a policy's values, and improving on rough ones can stop at the wrong policy.
So each evaluation ends with a pass that writes in the exact values.
"""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.analysis.undiscounted import bounded_part, finite_part
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import marked
from pancakes_tui.engine.parameters import Settings, built, parameter
from pancakes_tui.engine.planning.planner import BACKUP_SHOWS, IN_PLACE, THETA, Planner
from pancakes_tui.engine.planning.policy_evaluation import policy_sweep


class Evaluating(NamedTuple):
    in_place: bool = IN_PLACE
    theta: float = replace(THETA, default=0.01)
    sweeps: int = parameter(10, "sweeps", "at most, in each evaluation", 0, 10**6, live=False)


class Phase(IntEnum):
    """The passes of policy iteration, numbered as its lines of pseudocode."""

    SWEEPING, FINISHING, IMPROVING = range(3)


class PolicyIteration(Planner):
    name, title, own = "policy-iteration", "Policy iteration", Evaluating
    pseudocode = (
        ("evaluate: V(s) ← Σ p [r + γ V(s′)]", BACKUP_SHOWS + ", Δ = {change}"),
        ("  finish: solve V = R + γ P V", BACKUP_SHOWS),
        ("improve: π(s) ← argmax Q(s,·)", "{s}: {action}"),
        ("until π does not change", "π changed in {switched} states"),
    )

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        if mdp.horizon:
            raise InputError("with a horizon the policy depends on time; use backward induction")
        super().__init__(mdp, settings)
        bounded, gaining = bounded_part(mdp)
        part = finite_part(bounded)
        self.policies = part.policies
        self.infinite: Floats = np.select([gaining >= 0, part.hopeless], [np.inf, -np.inf], 0.0)
        self.states = np.flatnonzero(mdp.has_actions & (self.infinite == 0))
        if not len(self.states):
            raise InputError("no ending can be reached, so every policy is worth −∞")
        self.v, self.old = self.infinite.copy(), self.infinite.copy()
        self.actions = self.former = self.policies.nearest_proper(mdp.offered.argmax(axis=1))
        self._follow(self.actions)
        self.line, self.swept = Phase.IMPROVING, 0
        self.most_sweeps = built(Evaluating, settings).sweeps
        self.exact = self.scale = np.zeros(mdp.n_states)

    def _follow(self, actions: Ints) -> None:
        self.actions = actions
        self.policy = marked(self.mdp, actions).astype(np.float64)

    def _next_phase(self) -> Phase:
        if self.line == Phase.FINISHING:
            return Phase.IMPROVING
        is_settled = self.swept > 0 and self.residuals[-1][1] <= self.sweeping.theta
        is_enough = is_settled or self.swept >= self.most_sweeps
        return Phase.FINISHING if is_enough else Phase.SWEEPING

    def begin_pass(self) -> None:
        self.former, self.line = self.actions, self._next_phase()
        if self.line == Phase.SWEEPING:
            self.swept += 1
        elif self.line == Phase.FINISHING:
            self.exact, self.scale = self.policies.evaluate(self.actions)
        else:
            greedy = self.policies.improved(self.actions, self.exact, self.scale)
            self.better, self.swept = self.policies.made_proper(greedy, self.actions), 0

    def deal_with(self, states: Ints) -> None:
        if self.line == Phase.SWEEPING:
            self.back_up(policy_sweep, states, self.policy, 0)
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

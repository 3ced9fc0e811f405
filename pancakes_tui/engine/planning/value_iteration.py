"""Value iteration (Sutton & Barto, section 4.4), and the same with a deadline."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.bellman import ROUNDING
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table, offers
from pancakes_tui.engine.parameters import Settings, built, parameter
from pancakes_tui.engine.planning.planner import BACKUP_SHOWS, EACH_STATE, UNTIL_SETTLED, Planner
from pancakes_tui.engine.runtime.jit import kernel, span, unsigned


@kernel
def action_value(table: Table, v: Floats, s: int, a: int) -> float:
    """Σ p(s′, r | s, a) [r + γ V(s′)], in which nothing follows an ending."""
    p, r, gamma, pair = table.probability, table.reward, table.gamma, s * table.n_actions + a
    total = size = 0.0
    for i in span(table.offsets[unsigned(pair)], table.offsets[unsigned(pair + 1)]):
        ahead = 0.0 if table.ends[i] else gamma * v[unsigned(table.next_state[i])]
        total += p[i] * (r[i] + ahead)
        size += p[i] * abs(r[i])
    return 0.0 if abs(total) <= ROUNDING * size else total


@kernel
def optimal_sweep(table: Table, states: Ints, v: Floats, new_v: Floats) -> float:
    """V(s) ← max Σ p [r + γ V(s′)]. Gives Δ, the largest change. In place, `new_v` is `v`."""
    delta = 0.0
    for s in states:
        best = -np.inf
        for a in range(table.n_actions):
            if offers(table, s, a):
                best = max(best, action_value(table, v, s, a))
        delta = max(delta, abs(best - v[s]))
        new_v[s] = best
    return delta


def action_values(mdp: MDP, v: Floats, state: int) -> Floats:
    """One state's row of `mdp.lookahead(v)`."""
    offered = enumerate(mdp.offered[state])
    return np.array(
        [action_value(mdp.bare_table, v, state, a) if ok else -np.inf for a, ok in offered]
    )


class ValueIteration(Planner):
    name, title = "value-iteration", "Value iteration"
    pseudocode = (EACH_STATE, ("  V(s) ← max Σ p [r + γ V(s′)]", BACKUP_SHOWS), UNTIL_SETTLED)

    def deal_with(self, states: Ints) -> None:
        self.back_up(optimal_sweep, states)


class Deadline(NamedTuple):
    horizon: int = parameter(10, "horizon", "if the level has none", 1, 10**6, live=False)


class BackwardInduction(ValueIteration):
    """Each sweep is the exact answer for one more step to go."""

    name, title, own = "backward-induction", "Backward induction", Deadline
    pseudocode = (
        ("for t from T − 1 to 0, each s:", "t = {t}: {s}"),
        ("  Vt(s) ← max Σ p [r + γ Vt+1(s′)]", BACKUP_SHOWS),
        ("until t = 0", "Δ = {change}"),
    )

    def __init__(self, mdp: MDP, settings: Settings, policy: Floats | None = None) -> None:
        horizon = built(Deadline, settings).horizon
        super().__init__(mdp if mdp.horizon else replace(mdp, horizon=horizon), settings)

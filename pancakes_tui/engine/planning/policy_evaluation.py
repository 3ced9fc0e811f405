"""Iterative policy evaluation (Sutton & Barto, section 4.1)."""

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.sampling import Table, row_of
from pancakes_tui.engine.planning.planner import BACKUP_SHOWS, EACH_STATE, UNTIL_SETTLED, Planner
from pancakes_tui.engine.planning.value_iteration import action_value
from pancakes_tui.engine.runtime.jit import kernel


@kernel
def policy_sweep(table: Table, states: Ints, v: Floats, new_v: Floats, pi: Floats, t: int) -> float:
    """V(s) ← Σ π(a | s) Σ p [r + γ V(s′)]. Gives Δ, the largest change."""
    delta = 0.0
    for s in states:
        row, mean = row_of(table, s, t) % len(pi), 0.0
        for a in range(table.n_actions):
            if pi[row, a] > 0:
                mean += pi[row, a] * action_value(table, v, s, a)
        delta = max(delta, abs(mean - v[s]))
        new_v[s] = mean
    return delta


class PolicyEvaluation(Planner):
    name, title, takes_policy = "policy-evaluation", "Policy evaluation", True
    pseudocode = (EACH_STATE, ("  V(s) ← Σ π Σ p [r + γ V(s′)]", BACKUP_SHOWS), UNTIL_SETTLED)

    def deal_with(self, states: Ints) -> None:
        self.back_up(policy_sweep, states, self.policy, self.time)

"""SARSA (Sutton & Barto, section 6.4): learn the policy that you follow, slips of ε and all."""

from typing import Any

from pancakes_tui.engine.learning.learner import MOVE, Context, Experience, Line
from pancakes_tui.engine.learning.tabular import Control, HasQ, Update, td_lines
from pancakes_tui.engine.runtime.jit import kernel


@kernel
def learn(agent: HasQ, step: Experience, context: Context[Any]) -> Update:
    """Q(S,A) ← Q(S,A) + α δ, where δ = R + γ Q(S′,A′) − Q(S,A)"""
    q, s, a, next_s = agent.q, step.state, step.action, step.next_state
    gamma, alpha, before = context.gamma, context.step_size.at(context.visits[s, a]), q[s, a]

    ahead = 0.0 if step.ends else q[next_s, step.next_action]
    target = step.reward + gamma * ahead
    delta = target - q[s, a]
    q[s, a] += alpha * delta

    return Update(s, a, before, ahead, target, delta, alpha, q[s, a])


ON_POLICY = (
    Line("A ← A′ (at first, {exploration})", "{s}: {why} → {a}", "choose"),
    MOVE,
    Line("A′ ← {exploration}(Q, S′)", "{why2} → {a2}"),
)


class Sarsa(Control):
    name, title, learn, needs_next_action = "sarsa", "SARSA", staticmethod(learn), True
    pseudocode = (*ON_POLICY, *td_lines("Q(S′,A′)"))

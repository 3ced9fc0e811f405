"""Q-learning (Sutton & Barto, section 6.5): learn the best policy, whatever you actually do."""

from typing import Any

from pancakes_tui.engine.learning.exploration.choice import best_value
from pancakes_tui.engine.learning.learner import MOVE, Context, Experience
from pancakes_tui.engine.learning.tabular import CHOOSE, Control, HasQ, Update, td_lines
from pancakes_tui.engine.runtime.jit import kernel


@kernel
def learn(agent: HasQ, step: Experience, context: Context[Any]) -> Update:
    """Q(S,A) ← Q(S,A) + α δ, where δ = R + γ max Q(S′,·) − Q(S,A)"""
    q, s, a, next_s = agent.q, step.state, step.action, step.next_state
    gamma, alpha, before = context.gamma, context.step_size.at(context.visits[s, a]), q[s, a]

    ahead = 0.0 if step.ends else best_value(q[next_s])
    target = step.reward + gamma * ahead
    delta = target - q[s, a]
    q[s, a] += alpha * delta

    return Update(s, a, before, ahead, target, delta, alpha, q[s, a])


class QLearning(Control):
    name, title, learn = "q-learning", "Q-learning", staticmethod(learn)
    pseudocode = (CHOOSE, MOVE, *td_lines("max Q(S′,·)"))

"""TD(0) (Sutton & Barto, section 6.1): V of a given policy, one step at a time.

Its step size shrinks by default. With a fixed α an estimate never stops wobbling.
"""

from typing import Any, NamedTuple

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.learning.learner import MOVE, Context, Experience, Setup
from pancakes_tui.engine.learning.tabular import FOLLOW, Prediction, Update, initial_v, td_lines
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.runtime.jit import kernel


class VTable(NamedTuple):
    v: Floats
    policy: Floats


@kernel
def learn(agent: VTable, step: Experience, context: Context[Any]) -> Update:
    """V(S) ← V(S) + α δ, where δ = R + γ V(S′) − V(S)"""
    v, s, visits = agent.v, step.state, 0
    for a in range(context.visits.shape[1]):
        visits += context.visits[s, a]
    gamma, alpha, before = context.gamma, context.step_size.at(visits), v[s]

    ahead = 0.0 if step.ends else v[step.next_state]
    target = step.reward + gamma * ahead
    delta = target - v[s]
    v[s] += alpha * delta

    return Update(s, step.action, before, ahead, target, delta, alpha, v[s])


class TDPrediction(Prediction):
    name, title, learn = "td-prediction", "TD(0) prediction", staticmethod(learn)
    defaults: Settings = {"alpha": 1.0, "alpha_power": 0.65}
    pseudocode = (FOLLOW, MOVE, *td_lines("V(S′)", "V(S)"))

    def start(self, setup: Setup) -> VTable:
        return VTable(initial_v(setup), setup.policy)

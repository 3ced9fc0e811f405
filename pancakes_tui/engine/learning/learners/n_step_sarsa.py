"""n-step SARSA (Sutton & Barto, section 7.2): n real rewards, and then the estimate."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints, counters
from pancakes_tui.engine.learning.learner import Context, Experience, Line, Setup
from pancakes_tui.engine.learning.learners.sarsa import ON_POLICY
from pancakes_tui.engine.learning.tabular import UPDATE_SHOWS, Control, Update, initial_q
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import kernel


class Reach(NamedTuple):
    n: int = parameter(4, "n", "rewards before it bootstraps", 1, 10_000, live=False)


class Window(NamedTuple):
    """The last n steps, each at its time modulo n."""

    q: Floats
    updates: Ints
    states: Ints
    actions: Ints
    rewards: Floats
    length: Ints  # one number: the steps of this episode


class Waited(NamedTuple):
    update: Update  # the last, if there were several
    rewards: int  # how many its return holds; 0 if it is too soon for an update


@kernel
def learn(agent: Window, step: Experience, context: Context[Reach]) -> Waited:
    """Q(Sτ,Aτ) ← Q(Sτ,Aτ) + α δ, where δ = R + γ R + … + γⁿ Q(S′,A′) − Q(Sτ,Aτ)"""
    q, n, t, gamma = agent.q, context.own.n, agent.length[0], context.gamma
    agent.states[t % n], agent.actions[t % n] = step.state, step.action
    agent.rewards[t % n] = step.reward
    is_over = step.ends or step.cut
    agent.length[0] = 0 if is_over else t + 1

    waited = Waited(Update(step.state, step.action, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), 0)
    ahead = 0.0 if step.ends else q[step.next_state, step.next_action]
    # The step from n ago is due. At the end of an episode, so are all those after it.
    for tau in range(max(0, t + 1 - n), t + 1 if is_over else t + 2 - n):
        s, a, g = agent.states[tau % n], agent.actions[tau % n], ahead
        for k in range(t, tau - 1, -1):
            g = agent.rewards[k % n] + gamma * g
        agent.updates[s, a] += 1
        alpha, before = context.step_size.at(agent.updates[s, a]), q[s, a]
        delta = g - q[s, a]
        q[s, a] += alpha * delta
        waited = Waited(Update(s, a, before, ahead, g, delta, alpha, q[s, a]), t + 1 - tau)
    return waited


class NStepSarsa(Control):
    name, title, learn = "n-step-sarsa", "n-step SARSA", staticmethod(learn)
    own, needs_next_action = Reach, True
    pseudocode = (
        *ON_POLICY,
        Line("G ← R + γ R + … + γ^n Q(S′,A′)", "G = {target}, with n = {rewards}", only="rewards"),
        Line("n back: Q ← Q + α (G − Q)", "{state}: " + UPDATE_SHOWS, "update", only="rewards"),
    )

    def start(self, setup: Setup) -> Window:
        q, n = initial_q(setup), setup.settings["n"]
        return Window(q, counters(q.shape), counters(n), counters(n), np.zeros(n), counters(1))

    def views(self, agent: Window) -> dict[str, Floats]:
        n, t = len(agent.states), agent.length[0]
        waiting = agent.states[np.arange(max(0, t + 1 - n), t) % n]
        return {"steps waiting": np.bincount(waiting, minlength=len(agent.q)).astype(np.float64)}

"""SARSA (Sutton & Barto, section 6.4): learn the policy that you follow, slips of ε and all."""

from numpy.random import Generator

from pancakes_tui.engine.learning.agent import Agent, Rates, Step, Update, temporal_difference
from pancakes_tui.engine.learning.learner import (
    CHOOSE_NEXT,
    ERROR,
    MOVE,
    TARGET_SHOWS,
    UPDATE,
    Learner,
    Line,
)
from pancakes_tui.engine.runtime.jit import kernel


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    ahead = 0.0 if step.ends else agent.q[step.next_row, next_action]
    return temporal_difference(agent, step, ahead, rates)


TO_THE_ERROR = (
    Line("A ← A′ (at first, ε-greedy)", "{s}: {why} → {a}", "choose"),
    MOVE,
    CHOOSE_NEXT,
    Line("target ← R + γ Q(S′,A′)", TARGET_SHOWS),
    ERROR,
)
LEARNER = Learner("sarsa", "SARSA", (*TO_THE_ERROR, UPDATE), learn, needs_next_action=True)

"""Q-learning (Sutton & Barto, section 6.5): learn the best policy, whatever you actually do."""

from numpy.random import Generator

from pancakes_tui.engine.learning.agent import (
    Agent,
    Rates,
    Step,
    Update,
    best_value,
    temporal_difference,
)
from pancakes_tui.engine.learning.learner import (
    CHOOSE,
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
    ahead = 0.0 if step.ends else best_value(agent.q, step.next_row)
    return temporal_difference(agent, step, ahead, rates)


LEARNER = Learner(
    "q-learning",
    "Q-learning",
    (CHOOSE, MOVE, Line("target ← R + γ max Q(S′,·)", TARGET_SHOWS), ERROR, UPDATE),
    learn,
)

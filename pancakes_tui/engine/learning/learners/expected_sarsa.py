"""Expected SARSA (Sutton & Barto, section 6.6): SARSA, averaged over the choice of A′."""

from numpy.random import Generator

from pancakes_tui.engine.learning.agent import (
    Agent,
    Rates,
    Step,
    Update,
    expected_value,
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
    ahead = 0.0 if step.ends else expected_value(agent.q, step.next_row, rates.epsilon)
    return temporal_difference(agent, step, ahead, rates)


LEARNER = Learner(
    "expected-sarsa",
    "Expected SARSA",
    (CHOOSE, MOVE, Line("target ← R + γ Σ π Q(S′,·)", TARGET_SHOWS), ERROR, UPDATE),
    learn,
)

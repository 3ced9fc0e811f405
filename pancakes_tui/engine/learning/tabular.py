"""What the learners with a table of Q, or of V, have in common."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import MAX_REWARD
from pancakes_tui.engine.learning.exploration import EXPLORING
from pancakes_tui.engine.learning.exploration.choice import FOLLOWS, Choice
from pancakes_tui.engine.learning.learner import Context, Estimates, Learner, Line, Setup, StepSize
from pancakes_tui.engine.model.policies import offered_by_row
from pancakes_tui.engine.model.sampling import sample_action
from pancakes_tui.engine.parameters import Parameter, Settings, parameters_of
from pancakes_tui.engine.runtime.jit import kernel, unsigned


class HasQ(Protocol):
    @property
    def q(self) -> Floats: ...


class QTable(NamedTuple):
    q: Floats


class Update(NamedTuple):
    """The numbers of one step towards a target."""

    state: int
    action: int
    before: float
    ahead: float  # what the future was taken to be worth
    target: float
    delta: float
    alpha: float
    after: float


CHOOSE = Line("A ← {exploration}(Q, S)", "{s}: {why} → {a}", "choose")
FOLLOW = Line("A ← drawn from π(·|S)", "{s} → {a}", "choose")
UPDATE_SHOWS = "{before} + {alpha}·{(delta)} = {after}"
INITIAL_Q = Parameter(
    0.0, "initial Q", "Q before any update", -MAX_REWARD, MAX_REWARD, is_fine=True, name="initial_q"
)


def td_lines(ahead: str, estimate: str = "Q(S,A)") -> tuple[Line, Line, Line]:
    """The pseudocode of an `Update`."""
    return (
        Line(f"target ← R + γ {ahead}", "{r} + {gamma}·{(ahead)} = {target}"),
        Line(f"δ ← target − {estimate}", "{target} − {(before)} = {delta}"),
        Line(f"{estimate} ← {estimate} + α δ", UPDATE_SHOWS, "update"),
    )


@kernel
def explore(agent: HasQ, s: int, context: Context[Any]) -> Choice:
    q, n = agent.q[unsigned(s)], context.visits[unsigned(s)]
    return context.exploration.choose(q, n, context.rng)


def initial_q(setup: Setup) -> Floats:
    offered = offered_by_row(setup.mdp, setup.mdp.n_rows)
    return np.where(offered, setup.settings["initial_q"], -np.inf)


class Control(Learner[Any]):
    """Learns Q. Its agent has a table `q`."""

    act = staticmethod(explore)
    shared = (INITIAL_Q, *parameters_of(StepSize), *EXPLORING)

    def start(self, setup: Setup) -> HasQ:
        return QTable(initial_q(setup))

    def estimates(self, agent: HasQ) -> Estimates:
        return Estimates(q=agent.q)

    def retuned(self, agent: Any, old: Settings, new: Settings, visits: Ints) -> Any:
        if new["initial_q"] != old["initial_q"]:
            agent.q[(visits == 0) & np.isfinite(agent.q)] = new["initial_q"]
        return agent


@kernel
def follow(agent: Any, s: int, context: Context[Any]) -> Choice:
    return Choice(sample_action(agent.policy, s, context.rng), FOLLOWS)


def initial_v(setup: Setup) -> Floats:
    return np.where(setup.policy.any(axis=1), setup.settings["initial_q"], 0.0)


class Prediction(Learner[Any]):
    """Learns V of a given policy. Its agent has a table `v`, and the `policy`."""

    act, takes_policy = staticmethod(follow), True
    shared = (INITIAL_Q, *parameters_of(StepSize))

    def estimates(self, agent: Any) -> Estimates:
        return Estimates(v=agent.v, policy=agent.policy)

    def retuned(self, agent: Any, old: Settings, new: Settings, visits: Ints) -> Any:
        if new["initial_q"] != old["initial_q"]:
            agent.v[~visits.any(axis=1) & agent.policy.any(axis=1)] = new["initial_q"]
        return agent

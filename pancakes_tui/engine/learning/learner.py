"""The contract of a learner. docs/architecture.md walks through it.

To a learner, a state is a row of its tables: with a horizon, a time step and a state together.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import MAX_ENTRIES
from pancakes_tui.engine.learning.exploration.choice import Choice, Exploration
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.parameters import Parameter, Settings, parameter, parameters_of, resolve
from pancakes_tui.engine.runtime.jit import method

Agent = TypeVar("Agent")  # a learner's own NamedTuple of arrays
Own = TypeVar("Own")  # and that of its own parameters


class Experience(NamedTuple):
    """S, A, R, S′, and for a learner that needs it, A′."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int
    ends: bool
    cut: bool  # the episode stops here only because it has run too long


class StepSize(NamedTuple):
    alpha: float = parameter(0.1, "α", "step size; 1/n averages the targets")
    alpha_decay: float = parameter(1.0, "α decay", "multiplies α each episode", is_fine=True)
    alpha_power: float = parameter(0.0, "α power", "update n uses α / n^power", is_fine=True)
    scale: float = 1.0  # of α, by its decay so far

    @method
    def at(self, n: int) -> float:
        """α for an estimate's n-th update."""
        alpha = self.alpha * self.scale
        return alpha if self.alpha_power == 0 else float(alpha / float(n) ** self.alpha_power)

    @method
    def after_episode(self) -> "StepSize":
        scale = self.scale * self.alpha_decay
        return StepSize(self.alpha, self.alpha_decay, self.alpha_power, scale)


class Episodic(NamedTuple):
    exploring_starts: bool = parameter(
        False, "exploring starts", "start with any state and action", is_fine=True
    )
    max_steps: int = parameter(
        10_000, "step cap", "cut longer episodes", 1, MAX_ENTRIES, live=False, is_fine=True
    )


class NoParameters(NamedTuple):
    pass


class Context(NamedTuple, Generic[Own]):
    """What a run gives its learner at each step."""

    gamma: float
    step_size: StepSize
    exploration: Exploration
    own: Own
    visits: Ints  # by state and action; when it learns, they include this step
    rng: Generator
    world: Table  # p(s′, r | s, a), for one that plans with the model


class Setup(NamedTuple):
    """What an agent is made from."""

    mdp: MDP
    settings: Settings
    policy: Floats  # the one to evaluate, for a learner that takes one
    rng: Generator


class Estimates(NamedTuple):
    """What an agent has learned, by row. It gives those that it has."""

    q: Floats | None = None  # −∞ for an action that is not offered
    v: Floats | None = None  # by default the largest Q
    policy: Floats | None = None  # by default greedy in Q


class Line(NamedTuple):
    """A line of pseudocode, and a template for the numbers that it has just worked out."""

    code: str
    shows: str
    does: Literal["choose", "move", "think", "update"] = "think"
    only: str = ""  # it runs only when the number of this name is not 0


MOVE = Line("take A, see R, S′", "R = {r}, S′ = {s2}", "move")


class Learner(ABC, Generic[Agent]):
    name: str
    title: str
    pseudocode: tuple[Line, ...]
    act: Callable[[Agent, int, Context[Any]], Choice]
    # It gives a NamedTuple of the numbers that explain the step, which the pseudocode names.
    learn: Callable[[Agent, Experience, Context[Any]], Any]
    own: type = NoParameters
    shared: tuple[Parameter, ...] = ()  # of `StepSize` and `EXPLORING`, if it uses them
    defaults: Settings = MappingProxyType({})  # where they differ from the parameters' own
    needs_next_action = False
    takes_policy = False  # it evaluates a given policy
    is_native = True  # its agent is all arrays, so it can be compiled, copied and rewound

    @abstractmethod
    def start(self, setup: Setup) -> Agent: ...

    @abstractmethod
    def estimates(self, agent: Agent) -> Estimates: ...

    def views(self, agent: Agent) -> dict[str, Floats]:
        """Tables that show its idea, by row, or by row and action. Watch opens on the first."""
        return {}

    def retuned(self, agent: Agent, old: Settings, new: Settings, visits: Ints) -> Agent:
        """For settings that do more than the kernels read."""
        return agent

    def with_room(self, agent: Agent, outcomes: int) -> Agent:
        """For an agent that grows, as kernels cannot: one with room for so many new outcomes."""
        return agent

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        # An exploring start would take an action that a given policy would not.
        episodic = parameters_of(Episodic)[self.takes_policy :]
        every = (*self.shared, *parameters_of(self.own), *episodic)
        listed = sorted(every, key=lambda p: p.is_fine)
        return tuple(replace(p, default=self.defaults.get(p.name, p.default)) for p in listed)

    def settings(self, given: Settings) -> dict[str, Any]:
        if given.get("alpha") == "1/n":
            given = {**given, "alpha": 1, "alpha_power": 1}
        elif "alpha" in given and "alpha_power" in self.defaults:
            given = {"alpha_power": 0, **given}
        return resolve(self.name, self.parameters, given)

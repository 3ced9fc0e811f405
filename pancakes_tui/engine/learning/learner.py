"""The description of a learner: its rule, its parameters and its pseudocode."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import MAX_ENTRIES, MAX_REWARD
from pancakes_tui.engine.learning.agent import Agent, Choice, Rates, Step, Update, epsilon_greedy
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.parameters import Parameter, Settings, resolve

COMMON = (
    Parameter("alpha", "α", 0.1, "step size; 1/n averages the targets"),
    Parameter("epsilon", "ε", 0.1, "chance of a random action"),
    Parameter("initial_q", "initial Q", 0.0, "Q before any update", -MAX_REWARD, MAX_REWARD),
    Parameter("alpha_decay", "α decay", 1.0, "multiplies α after each episode"),
    Parameter("epsilon_decay", "ε decay", 1.0, "multiplies ε after each episode"),
    Parameter("alpha_power", "α power", 0.0, "the n-th update uses α / n^power"),
    Parameter("exploring_starts", "exploring starts", False, "start with any state and action"),
    Parameter("max_steps", "step cap", 10_000, "cut longer episodes", 1, MAX_ENTRIES, live=False),
)


class Line(NamedTuple):
    """A line of pseudocode, and a template for the numbers that it has just worked out."""

    code: str
    shows: str
    does: Literal["choose", "move", "think", "update"] = "think"
    at_end: bool = False  # runs only when an episode is over


CHOOSE = Line("A ← ε-greedy(Q, S)", "{s}: {why} → {a}", "choose")
MOVE = Line("take A, see R, S′", "R = {r}, S′ = {s2}", "move")
CHOOSE_NEXT = Line("A′ ← ε-greedy(Q, S′)", "{why2} → {a2}")
TARGET_SHOWS = "{r} + {gamma}·{ahead} = {target}"
ERROR = Line("δ ← target − Q(S,A)", "{target} − {(before)} = {error}")
UPDATE = Line("Q(S,A) ← Q(S,A) + α δ", "{before} + {alpha}·{(error)} = {after}", "update")


class Setup(NamedTuple):
    """What a learner's memory is made from."""

    mdp: MDP
    q: Floats
    settings: Settings
    policy: Floats  # the policy to evaluate, for a learner that predicts
    rng: Generator


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    title: str
    pseudocode: tuple[Line, ...]
    learn: Callable[[Agent, Step, int, Rates, Generator], Update]  # the int is A′, if it is needed
    act: Callable[[Agent, int, Rates, Generator], Choice] = epsilon_greedy
    memory: Callable[[Setup], Any] = lambda setup: 0
    # For a memory that grows: one with room for so many outcomes that it has not yet seen.
    with_room: Callable[[Any, int], Any] = lambda memory, outcomes: memory
    own: tuple[Parameter, ...] = ()
    defaults: Settings = field(default_factory=dict)  # where they differ from the common ones
    without: tuple[str, ...] = ()  # common parameters that mean nothing to it
    # Every table that starts at the initial Q.
    estimates: Callable[[Agent], tuple[Floats, ...]] = lambda agent: (agent.q,)
    publish: Callable[[Agent], None] = lambda agent: None  # brings `q` up to date, if kept apart
    needs_next_action: bool = False
    predicts: bool = False  # learns V of a given policy
    native: bool = True  # its state is all arrays, so it can be compiled, copied and rewound
    source: type | None = None  # the user's class

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles as its name, or as the user's class."""
        from pancakes_tui.engine.learning.learners import find_learner

        return find_learner, (self.source or self.name,)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        common = [replace(p, default=self.defaults.get(p.name, p.default)) for p in COMMON]
        kept = [parameter for parameter in common if parameter.name not in self.without]
        return (*kept[:2], *self.own, *kept[2:])

    def settings(self, given: Settings) -> dict[str, Any]:
        if given.get("alpha") == "1/n":
            given = {**given, "alpha": 1, "alpha_power": 1}
        elif "alpha" in given and "alpha_power" in self.defaults:
            given = {"alpha_power": 0, **given}
        return resolve(self.name, self.parameters, given)

"""Runs a class of the user's own in the same driver as the built-in learners."""

import inspect
import random
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.errors import PancakesError
from pancakes_tui.engine.learning.agent import FOLLOWS, Agent, Choice, Rates, Step, Update
from pancakes_tui.engine.learning.learner import MOVE, Learner, Line, Setup


class AgentError(PancakesError):
    """The user's code failed. The message names their file and line."""


class Task(NamedTuple):
    """What the user's class is given when it is made."""

    states: int
    actions: int
    gamma: float
    alpha: float
    epsilon: float
    rng: Generator


class Experience(NamedTuple):
    """What its `learn` is given after each step."""

    state: int
    action: int
    reward: float
    next_state: int
    next_actions: list[int]  # empty when the episode has ended
    terminated: bool
    truncated: bool


@contextmanager
def blaming(filename: str, fallback: str) -> Iterator[None]:
    """Turns any failure into a message about the last line of `filename` that ran."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == filename]
        place = f"{filename}, line {lines[-1]}" if lines else fallback
        raise AgentError(f"{place}: {type(error).__name__}: {error}") from error


class Student:
    """An instance of the user's class, with each call checked."""

    def __init__(self, kind: type, setup: Setup, seeds_globals: bool) -> None:
        self.kind, self.mdp, settings = kind, setup.mdp, setup.settings
        self.sites = {name: self._site(name) for name in ("__init__", "act", "learn")}
        if seeds_globals:
            random.seed(seed := int(setup.rng.spawn(1)[0].integers(2**32)))
            np.random.seed(seed)
        rates = self.mdp.gamma, settings["alpha"], settings["epsilon"]
        with blaming(*self.sites["__init__"]):
            self.instance = kind(Task(self.mdp.n_rows, self.mdp.n_actions, *rates, setup.rng))

    def _site(self, method: str) -> tuple[str, str]:
        code = getattr(inspect.unwrap(getattr(self.kind, method)), "__code__", None)
        if code is None:
            return "", f"{self.kind.__name__}.{method}"
        return code.co_filename, f"{code.co_filename}, line {code.co_firstlineno}"

    def offered(self, row: int) -> list[int]:
        offered = self.mdp.offered[row % self.mdp.n_states].tolist()
        return [action for action, allowed in enumerate(offered) if allowed]

    def act(self, row: int) -> int:
        with blaming(*self.sites["act"]):
            action = self.instance.act(row, self.offered(row))
        if not isinstance(action, Integral) or action not in self.offered(row):
            raise AgentError(
                f"{self.sites['act'][1]}: act returned {action!r} in state {row}, "
                f"where the actions are {self.offered(row)}"
            )
        return int(action)

    def learn(self, step: Step) -> None:
        ahead = [] if step.ends else self.offered(step.next_row)
        with blaming(*self.sites["learn"]):
            self.instance.learn(Experience(*step[:4], ahead, step.ends, step.cut))

    def table(self) -> Any:
        """Its `q`, by row and action, or None if it shows none."""
        shape = (self.mdp.n_rows, self.mdp.n_actions)
        with blaming(*self.sites["__init__"]):
            q = getattr(self.instance, "q", None)
            if isinstance(q, Mapping):
                entries, q = q, np.zeros(shape)
                for key, values in entries.items():
                    q[key] = values
            if q is not None and np.shape(q) != shape:
                raise ValueError(f"q must be an array of shape {shape}, by state and action")
            return None if q is None else np.asarray(q, dtype=np.float64)


def _act(agent: Agent, row: int, rates: Rates, rng: Generator) -> Choice:
    return Choice(agent.memory.act(row), FOLLOWS)


def _learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    agent.memory.learn(step)
    return Update(np.nan, np.nan, np.nan, np.nan, np.nan, 0)


def _publish(agent: Agent) -> None:
    table = agent.memory.table()
    np.copyto(agent.q, np.nan if table is None else table, where=agent.q != -np.inf)


def own_learner(kind: type, name: str | None = None, seeds_globals: bool = False) -> Learner:
    """`seeds_globals` is for a program that owns `random` and `numpy.random`, as a command does."""
    for method in ("act", "learn"):
        if not callable(getattr(kind, method, None)):
            raise AgentError(f"{name or kind.__name__} has no method {method}; see docs/agents.md")
    return Learner(
        name or kind.__name__,
        kind.__name__,
        (
            Line("A ← agent.act(S, actions)", "{s} → {a}", "choose"),
            MOVE,
            Line("agent.learn(step)", "Q({s}, {a}) = {now}", "update"),
        ),
        _learn,
        _act,
        memory=lambda setup: Student(kind, setup, seeds_globals),
        without=("initial_q", "alpha_decay", "epsilon_decay", "alpha_power"),
        publish=_publish,
        native=False,
        source=kind,
    )

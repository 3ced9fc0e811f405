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
from pancakes_tui.engine.learning.exploration.choice import FOLLOWS, Choice
from pancakes_tui.engine.learning.exploration.epsilon_greedy import EpsilonGreedy
from pancakes_tui.engine.learning.learner import (
    MOVE,
    Context,
    Estimates,
    Experience,
    Learner,
    Line,
    Setup,
    StepSize,
)
from pancakes_tui.engine.model.policies import offered_by_row
from pancakes_tui.engine.parameters import parameters_of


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


class OwnStep(NamedTuple):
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

    def act(self, row: int, context: Context[Any]) -> Choice:
        with blaming(*self.sites["act"]):
            action = self.instance.act(row, self.offered(row))
        if not isinstance(action, Integral) or action not in self.offered(row):
            raise AgentError(
                f"{self.sites['act'][1]}: act returned {action!r} in state {row}, "
                f"where the actions are {self.offered(row)}"
            )
        return Choice(int(action), FOLLOWS)

    def learn(self, step: Experience, context: Context[Any]) -> tuple[()]:
        ahead = [] if step.ends else self.offered(step.next_state)
        with blaming(*self.sites["learn"]):
            self.instance.learn(OwnStep(*step[:4], ahead, step.ends, step.cut))
        return ()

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
            offered = offered_by_row(self.mdp, self.mdp.n_rows)
            table = None if q is None else np.where(offered, np.asarray(q, dtype=float), -np.inf)
        return None if table is None or np.isnan(table).any() else table


class OwnLearner(Learner[Student]):
    act, learn, is_native = staticmethod(Student.act), staticmethod(Student.learn), False
    shared = (parameters_of(StepSize)[0], parameters_of(EpsilonGreedy)[0])
    pseudocode = (
        Line("A ← agent.act(S, actions)", "{s} → {a}", "choose"),
        MOVE,
        Line("agent.learn(step)", "Q({s}, {a}) = {now}", "update"),
    )

    def __init__(self, kind: type, name: str | None = None, seeds_globals: bool = False) -> None:
        """`seeds_globals` is for a program that owns `random` and `numpy.random`."""
        self.kind, self.seeds_globals = kind, seeds_globals
        self.name, self.title = name or kind.__name__, kind.__name__
        for needed in ("act", "learn"):
            if not callable(getattr(kind, needed, None)):
                raise AgentError(f"{self.name} has no method {needed}; see docs/agents.md")

    def start(self, setup: Setup) -> Student:
        return Student(self.kind, setup, self.seeds_globals)

    def estimates(self, agent: Student) -> Estimates:
        return Estimates(q=agent.table())

"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also rehearses steps it remembers.

The book's model keeps only the latest outcome of each pair, which is wrong where moves slip. So
where an action has several outcomes, the model counts them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints, counters
from pancakes_tui.engine.learning.agent import Agent, Rates, Step, Update, with_detail
from pancakes_tui.engine.learning.learner import Learner, Line, Setup
from pancakes_tui.engine.learning.learners import q_learning
from pancakes_tui.engine.parameters import Parameter
from pancakes_tui.engine.runtime.jit import kernel


class Model(NamedTuple):
    """Each pair that has been tried has a linked list of the outcomes seen."""

    counts: bool  # or else it keeps only the latest
    first: Ints  # by row and action, the head of its list; 0 for none
    following: Ints  # by outcome, as are the next four
    next_row: Ints
    ends: Bools
    reward: Floats  # the mean
    times: Ints
    n_outcomes: Ints  # one number
    tried: Ints  # by row, the actions taken there
    n_tried: Ints
    seen: Ints  # the rows where an action has been taken
    n_seen: Ints  # one number


def model(setup: Setup) -> Model:
    shape, rows, kind = setup.q.shape, len(setup.q), setup.settings["model"]
    is_random = not setup.mdp.is_certain or bool(setup.mdp.reward_sd.any())
    return Model(
        counts=is_random if kind == "auto" else kind == "counts",
        first=counters(shape),
        following=counters(1),
        next_row=counters(1),
        ends=np.zeros(1, dtype=bool),
        reward=np.zeros(1),
        times=counters(1),
        n_outcomes=counters(1),
        tried=counters(shape),
        n_tried=counters(rows),
        seen=counters(rows),
        n_seen=counters(1),
    )


def with_room(model: Model, outcomes: int) -> Model:
    if (needed := model.n_outcomes[0] + outcomes) < len(model.times):
        return model
    lists = ("following", "next_row", "ends", "reward", "times")
    grown: dict[str, Any] = {name: np.pad(getattr(model, name), (0, needed)) for name in lists}
    return model._replace(**grown)


@kernel
def remember(model: Model, step: Step) -> None:
    row, action = step.row, step.action
    outcome = model.first[row, action]
    if outcome == 0:
        if model.n_tried[row] == 0:
            model.seen[model.n_seen[0]] = row
            model.n_seen[0] += 1
        model.tried[row, model.n_tried[row]] = action
        model.n_tried[row] += 1
    while model.counts and outcome != 0:
        if model.next_row[outcome] == step.next_row and model.ends[outcome] == step.ends:
            break
        outcome = model.following[outcome]
    if outcome == 0:
        model.n_outcomes[0] += 1
        outcome = model.n_outcomes[0]
        model.following[outcome], model.first[row, action] = model.first[row, action], outcome
    model.next_row[outcome], model.ends[outcome] = step.next_row, step.ends
    model.times[outcome] += 1
    if model.counts:
        model.reward[outcome] += (step.reward - model.reward[outcome]) / model.times[outcome]
    else:
        model.reward[outcome] = step.reward


@kernel
def recall(model: Model, visits: Ints, rng: Generator) -> Step:
    """A state, an action taken there, and an outcome as often as it has been seen."""
    row = model.seen[int(rng.random() * model.n_seen[0])]
    action = model.tried[row, int(rng.random() * model.n_tried[row])]
    outcome = model.first[row, action]
    if model.following[outcome] != 0:
        skip = int(rng.random() * visits[row, action])
        while skip >= model.times[outcome]:
            skip -= model.times[outcome]
            outcome = model.following[outcome]
    reward, next_row = model.reward[outcome], model.next_row[outcome]
    return Step(row, action, reward, next_row, model.ends[outcome], False)


@kernel
def learn(agent: Agent, step: Step, next_action: int, rates: Rates, rng: Generator) -> Update:
    update = q_learning.learn(agent, step, 0, rates, rng)
    remember(agent.memory, step)
    planning = int(rates.own[0])
    for _ in range(planning):
        q_learning.learn(agent, recall(agent.memory, agent.visits, rng), 0, rates, rng)
    return with_detail(update, planning)


LEARNER = Learner(
    "dyna-q",
    "Dyna-Q",
    (
        *q_learning.LEARNER.pseudocode,
        Line("Model(S,A) ← R, S′", "({s}, {a}) → {r}, {s2}"),
        Line("update n remembered steps", "n = {detail}", "update"),
    ),
    learn,
    memory=model,
    with_room=with_room,
    own=(
        Parameter("planning", "planning", 10, "rehearsed steps for each real one", 0, 10_000),
        Parameter(
            "model",
            "model",
            "auto",
            "auto counts outcomes where they vary",
            live=False,
            choices=("auto", "latest", "counts"),
        ),
    ),
)

"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also rehearses steps it remembers.

The book's model keeps only the latest outcome of each pair, which is wrong where moves slip. So
where an action has several outcomes, the model counts them.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints, counters
from pancakes_tui.engine.learning.learner import Context, Experience, Line, Setup
from pancakes_tui.engine.learning.learners import q_learning
from pancakes_tui.engine.learning.tabular import Control, Update, initial_q
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import kernel

MODELS = ("auto", "latest", "counts")


class Planning(NamedTuple):
    planning: int = parameter(10, "planning", "rehearsed steps for each real one", 0, 10_000)
    model: int = parameter(
        "auto", "model", "auto counts where outcomes vary", choices=MODELS, live=False
    )


class Seen(NamedTuple):
    """By outcome."""

    next_s: Ints
    times: Ints
    link: Ints  # to the pair's next outcome
    reward: Floats  # the mean
    ends: Bools


class Model(NamedTuple):
    """Each pair that has been tried has a linked list of outcomes. Outcome 0 stands for none."""

    counts: bool  # or else it keeps only the latest
    first: Ints  # by state and action
    tried: Ints  # by state, the actions taken there
    n_tried: Ints
    states: Ints  # the states where an action has been taken
    n_states: Ints  # one number, as is the next
    n_outcomes: Ints
    seen: Seen


class Dyna(NamedTuple):
    q: Floats
    model: Model


@kernel
def remember(model: Model, step: Experience) -> None:
    s, a, seen = step.state, step.action, model.seen
    i = model.first[s, a]
    if i == 0:
        if model.n_tried[s] == 0:
            model.states[model.n_states[0]] = s
            model.n_states[0] += 1
        model.tried[s, model.n_tried[s]] = a
        model.n_tried[s] += 1
    while model.counts and i != 0:
        if seen.next_s[i] == step.next_state and seen.ends[i] == step.ends:
            break
        i = seen.link[i]
    if i == 0:
        model.n_outcomes[0] += 1
        i = model.n_outcomes[0]
        seen.link[i], model.first[s, a] = model.first[s, a], i
    seen.next_s[i], seen.ends[i] = step.next_state, step.ends
    seen.times[i] += 1
    if model.counts:
        seen.reward[i] += (step.reward - seen.reward[i]) / seen.times[i]
    else:
        seen.reward[i] = step.reward


@kernel
def recall(model: Model, visits: Ints, rng: Generator) -> Experience:
    """A state, an action taken there, and an outcome as often as it has been seen."""
    s = model.states[int(rng.random() * model.n_states[0])]
    a = model.tried[s, int(rng.random() * model.n_tried[s])]
    seen, i = model.seen, model.first[s, a]
    if seen.link[i] != 0:
        skip = int(rng.random() * visits[s, a])
        while skip >= seen.times[i]:
            skip, i = skip - seen.times[i], seen.link[i]
    return Experience(s, a, seen.reward[i], seen.next_s[i], 0, seen.ends[i], False)


@kernel
def learn(agent: Dyna, step: Experience, context: Context[Planning]) -> Update:
    update = q_learning.learn(agent, step, context)
    remember(agent.model, step)
    for _ in range(context.own.planning):
        q_learning.learn(agent, recall(agent.model, context.visits, context.rng), context)
    return update


class DynaQ(Control):
    name, title, learn, own = "dyna-q", "Dyna-Q", staticmethod(learn), Planning
    pseudocode = (
        *q_learning.QLearning.pseudocode,
        Line("Model(S,A) ← R, S′", "({s}, {a}) → {r}, {s2}"),
        Line("update n remembered steps", "n = {planning}", "update"),
    )

    def start(self, setup: Setup) -> Dyna:
        q, kind = initial_q(setup), setup.settings["model"]
        is_random = not setup.mdp.is_certain or bool(setup.mdp.reward_sd.any())
        counts = is_random if kind == "auto" else kind == "counts"
        by_pair = counters(q.shape), counters(q.shape), counters(len(q)), counters(len(q))
        seen = Seen(counters(1), counters(1), counters(1), np.zeros(1), np.zeros(1, dtype=bool))
        return Dyna(q, Model(counts, *by_pair, counters(1), counters(1), seen))

    def with_room(self, agent: Dyna, outcomes: int) -> Dyna:
        model = agent.model
        if (needed := model.n_outcomes[0] + outcomes) < len(model.seen.times):
            return agent
        seen = Seen._make(np.pad(array, (0, needed)) for array in model.seen)
        return Dyna(agent.q, model._replace(seen=seen))

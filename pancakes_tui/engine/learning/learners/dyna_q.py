"""Dyna-Q (Sutton & Barto, section 8.2): Q-learning that also rehearses steps it remembers.

The book's model keeps only the latest outcome of each pair, which is wrong where moves slip. So
where an action has several outcomes, the model counts them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints, counters
from pancakes_tui.engine.learning.learner import Context, Experience, Line, Setup
from pancakes_tui.engine.learning.learners import q_learning
from pancakes_tui.engine.learning.tabular import Control, Update, initial_q
from pancakes_tui.engine.parameters import Settings, parameter
from pancakes_tui.engine.runtime.jit import kernel, unsigned

MODELS = ("auto", "latest", "counts")
SHOWN = 256  # rehearsals


class Planning(NamedTuple):
    planning: int = parameter(10, "planning", "rehearsed steps for each real one", 0, 10_000)
    model: int = parameter(
        "auto", "model", "auto counts where outcomes vary", choices=MODELS, live=False
    )


# One record for each outcome, as scattered arrays would each miss the processor's cache.
SEEN = np.dtype(
    [("reward", "f8"), ("times", "i8"), ("next_s", "i4"), ("link", "i4"), ("ends", "?")], align=True
)


class Model(NamedTuple):
    """Each pair that has been tried has a linked list of outcomes. Outcome 0 stands for none."""

    counts: bool  # or else it keeps only the latest
    first: Ints  # by state and action
    tried: Ints  # by state, the actions taken there
    n_tried: Ints
    states: Ints  # the states where an action has been taken
    n_states: Ints  # one number, as is the next
    n_outcomes: Ints
    seen: Any


class Dyna(NamedTuple):
    q: Floats
    model: Model
    rehearsed: Ints  # the states of the latest planning steps; −1 for none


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
        if seen[i]["next_s"] == step.next_state and seen[i]["ends"] == step.ends:
            break
        i = seen[i]["link"]
    if i == 0:
        model.n_outcomes[0] += 1
        i = model.n_outcomes[0]
        seen[i]["link"], model.first[s, a] = model.first[s, a], i
    seen[i]["next_s"], seen[i]["ends"] = step.next_state, step.ends
    seen[i]["times"] += 1
    if model.counts:
        seen[i]["reward"] += (step.reward - seen[i]["reward"]) / seen[i]["times"]
    else:
        seen[i]["reward"] = step.reward


@kernel
def recall(model: Model, visits: Ints, rng: Generator) -> Experience:
    """A state, an action taken there, and an outcome as often as it has been seen."""
    s = model.states[int(rng.random() * model.n_states[0])]
    a = model.tried[s, int(rng.random() * model.n_tried[s])]
    seen = model.seen[model.first[s, a]]
    if seen["link"] != 0:
        skip = int(rng.random() * visits[s, a])
        while skip >= seen["times"]:
            skip, seen = skip - seen["times"], model.seen[seen["link"]]
    return Experience(s, a, seen["reward"], seen["next_s"], 0, seen["ends"], False)


@kernel
def learn(agent: Dyna, step: Experience, context: Context[Planning]) -> Update:
    update = q_learning.learn(agent, step, context)
    remember(agent.model, step)
    for i in range(context.own.planning):
        remembered = recall(agent.model, context.visits, context.rng)
        q_learning.learn(agent, remembered, context)
        agent.rehearsed[unsigned(i % SHOWN)] = remembered.state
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
        model = Model(counts, *by_pair, counters(1), counters(1), np.zeros(1, SEEN))
        return Dyna(q, model, counters(SHOWN) - 1)

    def views(self, agent: Dyna) -> dict[str, Floats]:
        states = agent.rehearsed[agent.rehearsed >= 0]
        return {"rehearsals": np.bincount(states, minlength=len(agent.q)).astype(np.float64)}

    def retuned(self, agent: Dyna, old: Settings, new: Settings, visits: Ints) -> Any:
        agent.rehearsed[new["planning"] :] = -1
        return super().retuned(agent, old, new, visits)

    def with_room(self, agent: Dyna, outcomes: int) -> Dyna:
        model = agent.model
        if (needed := model.n_outcomes[0] + outcomes) < len(model.seen):
            return agent
        seen = np.append(model.seen, np.zeros(needed, SEEN))
        return agent._replace(model=model._replace(seen=seen))

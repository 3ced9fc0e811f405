"""The way that a policy most likely goes."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import row_max, tied_best
from pancakes_tui.engine.model.sampling import Step, Transition, row_of, step_to
from pancakes_tui.engine.model.values import Solution

if TYPE_CHECKING:
    from pancakes_tui.engine.learning.run import Run

MOST_DRAWN_STEPS = 400


def possible_steps(mdp: MDP, state: int, time: int, action: int) -> Iterator[tuple[float, Step]]:
    """Each with its chance."""
    pair = mdp.pair(state, action)
    for branch, i in enumerate(range(*mdp.offsets[pair : pair + 2])):
        to = Transition(int(mdp.next_state[i]), float(mdp.reward[i]), bool(mdp.ends[i]), branch)
        yield float(mdp.probability[i]), step_to(mdp.table, state, time, action, to)


def likely_route(
    mdp: MDP, choices: Callable[[int, int], Bools], v: Floats, state: int, time: int = 0
) -> list[Step]:
    """`choices(state, time)` marks the actions to take. It stops at an ending, or at a loop.

    Of steps that are equally likely, it takes a new one, and then the one that `v` thinks best.
    """
    seen, route = {state}, list[Step]()

    def appeal(way: tuple[float, Step]) -> tuple[float, bool, float]:
        chance, step = way
        ahead = 0 if step.ends else mdp.gamma * float(v[step.next_state])
        return round(chance, 9), step.ends or step.next_state not in seen, step.reward + ahead

    while len(route) < MOST_DRAWN_STEPS:
        actions = np.flatnonzero(choices(state, time)).tolist()
        ways = [way for action in actions for way in possible_steps(mdp, state, time, action)]
        if not (onward := [way for way in ways if way[1].ends or way[1].next_state != state]):
            break
        route.append(step := max(onward, key=appeal)[1])
        if step.ends or step.next_state in seen:
            break
        seen.add(state := step.next_state)
        time = step.next_time
    return route


def choices_of(optimum: Solution) -> Callable[[int, int], Bools]:
    actions = np.arange(optimum.mdp.n_actions)
    return lambda state, time: np.asarray(actions == optimum.at(time).policy[state])


def best_route(optimum: Solution) -> list[Step]:
    mdp = optimum.mdp
    return likely_route(mdp, choices_of(optimum), optimum.by_time[0], mdp.first_start)


def greedy_route(run: "Run") -> list[Step]:
    """Of what a learner has learned so far."""
    mdp, policy, q = run.mdp, run.policy(), run.estimates.q
    if policy is None:
        return []

    def choices(state: int, time: int) -> Bools:
        row = row_of(mdp.table, state, time)
        return tied_best(policy[row : row + 1], mdp.offered[state : state + 1]).ravel()

    v = np.zeros(mdp.n_states) if q is None else np.nan_to_num(row_max(q), neginf=0)
    return likely_route(mdp, choices, v, mdp.first_start)

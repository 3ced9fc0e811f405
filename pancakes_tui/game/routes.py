"""The way that a policy most likely goes."""

from collections.abc import Callable, Iterator

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step, Transition, step_to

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

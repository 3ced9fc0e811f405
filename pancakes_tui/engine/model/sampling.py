"""The transition table as kernels see it, and the one way to draw a step from it."""

from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.runtime.jit import kernel, span, unsigned


class Table(NamedTuple):
    """The arrays of an `MDP`, which describes them."""

    n_states: int
    n_actions: int
    gamma: float
    horizon: int  # 0 for none
    offsets: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    reward_sd: Floats
    ends: Bools
    starts: Ints
    start_cumulative: Floats


class Transition(NamedTuple):
    next_state: int
    reward: float
    ends: bool
    branch: int  # which of the action's outcomes happened


@kernel
def offers(table: Table, state: int, action: int) -> bool:
    pair = state * table.n_actions + action
    return bool(table.offsets[unsigned(pair + 1)] > table.offsets[unsigned(pair)])


@kernel
def sample(table: Table, state: int, action: int, rng: Generator) -> Transition:
    """Draws (s′, r) from p(s′, r | s, a)."""
    pair = state * table.n_actions + action
    first, last = table.offsets[unsigned(pair)], table.offsets[unsigned(pair + 1)] - 1
    branch = 0
    if first < last:
        # Counting, where stopping early would do, spares the processor a guess that it would miss.
        left = rng.random()
        for i in span(first, last):
            left -= table.probability[i]
            branch += left >= 0
    outcome = unsigned(first + branch)
    reward = float(table.reward[outcome])
    if len(table.reward_sd) > 0 and table.reward_sd[outcome] > 0:
        reward += float(table.reward_sd[outcome]) * rng.standard_normal()
    return Transition(
        int(table.next_state[outcome]), reward, bool(table.ends[outcome]), int(branch)
    )


@kernel
def sample_start(table: Table, rng: Generator) -> int:
    low, high = 0, len(table.starts) - 1
    draw = rng.random() if low < high else 0.0
    while low < high:
        middle = (low + high) // 2
        if draw < table.start_cumulative[middle]:
            high = middle
        else:
            low = middle + 1
    return int(table.starts[low])


@kernel
def sample_action(policy: Floats, row: int, rng: Generator) -> int:
    """Draws an action from π(· | s). A policy that ignores time repeats at every time step."""
    if row >= len(policy):
        row %= len(policy)
    left, passed, last = rng.random(), 0, 0
    for action in range(policy.shape[1]):
        left -= policy[unsigned(row), action]
        passed += left >= 0
        last = action if policy[unsigned(row), action] > 0 else last
    return min(int(passed), last)  # rounding could leave a sliver after the last action

"""The transition table as kernels see it, and the one way to draw a step from it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.runtime.jit import kernel, span, unsigned

MANY_OUTCOMES = 12  # from here, a guide beats counting


class Guide(NamedTuple):
    """By outcome, for drawing from many. An action's n outcomes cut [0, 1) into n equal parts."""

    cumulative: Floats  # the chance of this outcome or an earlier one of its action
    least: Ints  # the earliest outcome that a draw in this part can give


NO_GUIDE = Guide(np.zeros(0), np.zeros(0, dtype=np.int32))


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
    guide: Guide
    starts: Ints
    start_cumulative: Floats


class Transition(NamedTuple):
    next_state: int
    reward: float
    ends: bool
    branch: int  # which of the action's outcomes happened


class Step(NamedTuple):
    """S, A, R, S′. Time stays 0 unless there is a horizon."""

    state: int
    time: int
    action: int
    reward: float
    next_state: int
    next_time: int
    ends: bool
    branch: int


@kernel
def offers(table: Table, state: int, action: int) -> bool:
    pair = state * table.n_actions + action
    return bool(table.offsets[unsigned(pair + 1)] > table.offsets[unsigned(pair)])


def guide_for(offsets: Ints, probability: Floats) -> Guide:
    """After Chen and Asau (1974). It picks the same outcome from the same draw as counting does."""
    counts = np.diff(offsets)
    if counts.max() <= MANY_OUTCOMES:
        return NO_GUIDE
    first, count = np.repeat(offsets[:-1], counts), np.repeat(counts, counts)
    # Taking 1 off at the end of each action keeps the sums small, and so accurate.
    is_last = np.arange(len(first)) == first + count - 1
    cumulative = np.cumsum(probability - is_last) + is_last
    least = np.searchsorted(first + count * cumulative, np.arange(len(first)) - 1e-3)
    return Guide(cumulative, np.maximum(least, first).astype(np.int32))


@kernel
def sample(table: Table, state: int, action: int, rng: Generator) -> Transition:
    """Draws (s′, r) from p(s′, r | s, a)."""
    pair = state * table.n_actions + action
    first, last = table.offsets[unsigned(pair)], table.offsets[unsigned(pair + 1)] - 1
    if last < first:
        raise ValueError("an action was taken that its state does not offer")
    branch = 0
    if last - first >= MANY_OUTCOMES:
        draw = rng.random()
        found = table.guide.least[unsigned(first + int(draw * (last - first + 1)))] + 0
        while found < last and table.guide.cumulative[unsigned(found)] <= draw:
            found += 1
        branch = found - first
    elif first < last:
        # Counting, where stopping early would do, spares the processor a guess that it would miss.
        left = rng.random()
        for i in span(first, last):
            left -= table.probability[i]
            branch += left >= 0
    outcome = unsigned(first + branch)
    reward = float(table.reward[outcome])
    if len(table.reward_sd) > 0 and table.reward_sd[outcome] > 0:
        reward += float(table.reward_sd[outcome]) * rng.standard_normal()
    next_state = int(table.next_state[outcome]) + 0  # compiled, the sum widens it to 64 bits
    return Transition(next_state, reward, bool(table.ends[outcome]), int(branch))


@kernel
def step_to(table: Table, state: int, time: int, action: int, to: Transition) -> Step:
    """The clock ticks, and the horizon ends the episode."""
    later = time + 1 if table.horizon > 0 else 0
    ends = to.ends or 0 < table.horizon == later
    return Step(state, time, action, to.reward, to.next_state, later, ends, to.branch)


@kernel
def take_step(table: Table, state: int, time: int, action: int, rng: Generator) -> Step:
    """The one step of the player, the learners, rollouts and Gymnasium."""
    return step_to(table, state, time, action, sample(table, state, action, rng))


@kernel
def row_of(table: Table, state: int, time: int) -> int:
    return time * table.n_states + state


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

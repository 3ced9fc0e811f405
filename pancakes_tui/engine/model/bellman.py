"""The terms of the Bellman equation, q = r + γ P v, and the operators that every solver shares.

A Markov chain is the same thing with one action. In kernels, v has one more entry than there are
states. That last one is 0, and every outcome that ends the episode leads to it.
"""

from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints, frozen
from pancakes_tui.engine.errors import too_large_without
from pancakes_tui.engine.model.sampling import Table
from pancakes_tui.engine.runtime.jit import can_compile, fitted, kernel, span, unsigned

P = ParamSpec("P")
R = TypeVar("R")

NO_ACTION = -1
# A sum this small beside its terms, such as 0.1 + 0.2 − 0.3, is zero but for rounding.
ROUNDING = 1e-13
# So is a change this small beside its value.
LAST_DIGITS = 2e-14
# How often a solver passes over the outcomes, and how long it does so before it compiles.
USUAL_PASSES, PLAIN_SECONDS = 30, 1.0
MOST_UNCOMPILED = 200_000  # outcomes
LONG_ROW = 64
WIDEST_RANGE = 1e20  # of rewards in units, so that their squares cannot overflow


class Bellman(NamedTuple):
    n_states: int
    n_actions: int
    gamma: float
    unit: float  # the size of the smallest reward that is not zero
    has_endings: bool
    offsets: Ints  # by pair, as in an MDP
    chance: Floats
    target: Ints
    r: Floats  # by pair; −∞ where the action may not be taken
    end_chance: Floats  # by pair

    def by_action(self, by_pair: Floats) -> Floats:
        return by_pair.reshape(self.n_states, self.n_actions)

    def usable(self) -> Bools:
        """By state and action."""
        return self.by_action(self.r) > -np.inf

    def only(self, allowed: Bools) -> "Bellman":
        return self._replace(r=frozen(np.where(allowed.ravel(), self.r, -np.inf)))

    def expect(self, by_outcome: Floats | Bools) -> Floats:
        """The mean of a quantity over each action's outcomes, by state and action."""
        means, exists = np.zeros(len(self.r)), self.offsets[1:] > self.offsets[:-1]
        means[exists] = np.add.reduceat(self.chance * by_outcome, self.offsets[:-1][exists])
        return self.by_action(means)

    def ahead(self, v: Floats) -> Floats:
        """P v, by state and action."""
        return self.expect(np.append(v, 0).take(self.target))

    def lookahead(self, v: Floats) -> Floats:
        """q, by state and action; −∞ where the action may not be taken."""
        with np.errstate(invalid="ignore"):
            q = self.by_action(self.r) + self.gamma * self.ahead(v)
        return np.where(self.usable(), q, -np.inf)

    def sweep(
        self, order: Ints, v: Floats, policy: Ints, margin: float, in_place: bool = True
    ) -> tuple[float, int]:
        """See `improve`."""
        new_v, q = v if in_place else np.empty_like(v), np.empty(self.n_actions)
        with np.errstate(invalid="ignore"):
            return self.run(improve)(self, order, v, new_v, policy, margin, q)

    def run(self, function: Callable[P, R]) -> Callable[P, R]:
        return _suited(function, len(self.chance))


def _suited(function: Callable[P, R], outcomes: int) -> Callable[P, R]:
    """A kernel, compiled if the outcomes are many enough to repay it."""
    if outcomes > MOST_UNCOMPILED and not can_compile():
        raise too_large_without("Numba")
    return fitted(function, USUAL_PASSES * outcomes, PLAIN_SECONDS)


@kernel
def outcomes_of(offsets: Ints, pair: int) -> range:
    return span(offsets[unsigned(pair)], offsets[unsigned(pair) + unsigned(1)])


@kernel
def pair_value(bellman: Bellman, v: Floats, pair: int) -> float:
    """r(s, a) + γ Σ p(s′ | s, a) v(s′)."""
    return float(bellman.r[unsigned(pair)]) + bellman.gamma * next_value(bellman, v, pair)


@kernel
def weighted_sum(bellman: Bellman, v: Floats, i: int, end: int) -> float:
    """Σ chance · v(target), over these outcomes."""
    total = 0.0
    while i < end:  # LLVM would unroll a `for`, which is slower on short rows
        total += bellman.chance[i] * v[unsigned(bellman.target[i])]
        i += unsigned(1)
    return total


@kernel
def next_value(bellman: Bellman, v: Floats, pair: int) -> float:
    """Σ p(s′ | s, a) v(s′)."""
    i = unsigned(bellman.offsets[unsigned(pair)])
    end = unsigned(bellman.offsets[unsigned(pair + 1)])
    if end - i < unsigned(LONG_ROW):
        return weighted_sum(bellman, v, i, end)
    total = 0.0
    while i + unsigned(8) <= end:  # so that few additions wait for the one before
        total += weighted_sum(bellman, v, i, i + unsigned(8))
        i += unsigned(8)
    return total + weighted_sum(bellman, v, i, end)


@kernel
def change_between(old: float, new: float) -> float:
    """How far a value has moved, beyond rounding."""
    return 0.0 if new == old else abs(new - old) - LAST_DIGITS * min(abs(old), abs(new))


def improve(
    bellman: Bellman, order: Ints, v: Floats, new_v: Floats, policy: Ints, margin: float, q: Floats
) -> tuple[float, int]:
    """One sweep of value iteration. Gives the largest change, and the actions changed.

    A state takes the first action that is within `margin` of the best, so rounding breaks no tie.
    `q` is room for one state's action values. In place, `new_v` is `v`.
    """
    residual, switched = 0.0, 0
    for listed in order:
        state, best = unsigned(listed), -np.inf
        for action in span(0, bellman.n_actions):
            q[action] = pair_value(bellman, v, state * unsigned(bellman.n_actions) + action)
            best = q[action] if q[action] > best else best
        if best > -np.inf:
            least, chosen = best - margin - LAST_DIGITS / 2 * abs(best), 0
            while q[unsigned(chosen)] < least:
                chosen += 1
            switched += chosen != policy[state]
            policy[state] = chosen
            residual = max(residual, change_between(v[state], best))
            new_v[state] = best
    return residual, switched


def average_rewards(table: Table, r: Floats) -> float:
    """Fills in r(s, a), and gives the unit of reward."""
    unit, largest = np.inf, 0.0
    for pair in span(0, len(r)):
        mean = size = 0.0
        for i in outcomes_of(table.offsets, pair):
            paid = table.probability[i] * table.reward[i]
            mean, size = mean + paid, size + abs(paid)
        unit, largest = min(unit, size) if size > 0 else unit, max(largest, size)
        is_offered = table.offsets[pair] < table.offsets[unsigned(pair + 1)]
        r[pair] = (mean if abs(mean) > ROUNDING * size else 0.0) if is_offered else -np.inf
    return max(unit, largest / WIDEST_RANGE)


def mark_endings(table: Table, target: Ints, end_chance: Floats) -> None:
    pair = 0
    for i in span(0, len(target)):
        target[i] = table.n_states if table.ends[i] else table.next_state[i]
    for i in span(0, len(target)):
        if table.ends[i]:
            while table.offsets[unsigned(pair + 1)] <= i:
                pair += 1
            end_chance[unsigned(pair)] += table.probability[i]


def bellman_of(table: Table) -> Bellman:
    """It shares the table's arrays where it can."""
    r, end_chance = np.empty(len(table.offsets) - 1), np.zeros(len(table.offsets) - 1)
    target, has_endings = table.next_state, bool(table.ends.any())
    unit = float(_suited(average_rewards, len(target))(table, r))
    if has_endings:
        target = np.empty_like(target)
        _suited(mark_endings, len(target))(table, target, end_chance)
    sizes = int(table.n_states), table.n_actions, table.gamma, unit if unit < np.inf else 1.0
    arrays = table.offsets, table.probability, target, r, end_chance
    return Bellman._make((*sizes, has_endings, *map(frozen, arrays)))

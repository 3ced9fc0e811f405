"""Solves v = r + γ P v by BiCGSTAB (van der Vorst, 1992), with one sweep each way for each product.

The sweeps remove all but a few slow parts of the error, such as a constant when γ is near 1, and
each step of BiCGSTAB cancels two of those. It is a kernel, as on a few hundred states the calls
between NumPy and the sweeps would cost more than the work.

The sweeps are the incomplete factors (D − L) D⁻¹ (D − U) of I − γP, where L and U are the moves to
earlier and to later states. They are exact for a line, or for a chain that only goes one way.
Eisenstat's form (1981) applies them and the matrix in a single pass.
"""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.bellman import Bellman, change_between, outcomes_of, pair_value
from pancakes_tui.engine.runtime.jit import kernel, span, unsigned
from pancakes_tui.engine.runtime.reporting import report

SLICE = 40_000_000  # outcomes visited between reports
SHORT_ROW = 16  # longer rows are not searched for a way back
SCRAMBLE = 40503


class Triangle(NamedTuple):
    """L or U by rows, each divided by its entry of D."""

    offsets: Ints
    weight: Floats
    target: Ints


class Krylov(NamedTuple):
    lower: Triangle
    upper: Triangle
    inverse: Floats  # of D
    swept: Floats
    # The method's vectors, under their usual letters.
    x: Floats
    r: Floats
    shadow: Floats
    p: Floats
    Ap: Floats
    Ar: Floats


@kernel
def way_back(chain: Bellman, start: int, state: int) -> float:
    """The weight of the moves from `start` to `state`."""
    outcomes, weight = outcomes_of(chain.offsets, start), 0.0
    if len(outcomes) <= SHORT_ROW:
        for i in outcomes:
            weight += chain.chance[i] * (chain.target[i] == state)
    return chain.gamma * weight


def factorise_roughly(chain: Bellman, lower: Triangle, upper: Triangle, inverse: Floats) -> None:
    below = above = unsigned(0)
    for s in range(chain.n_states):
        diagonal = 1.0
        for i in outcomes_of(chain.offsets, s):
            t, weight = chain.target[i], chain.gamma * chain.chance[i]
            if t < s:
                lower.weight[below], lower.target[below] = weight, t
                diagonal -= weight * way_back(chain, t, s) * inverse[unsigned(t)]
                below += unsigned(1)
            elif t < chain.n_states:
                upper.weight[above], upper.target[above] = weight, t
                above += unsigned(1)
        inverse[s] = 1 / max(diagonal, 1e-12)
        lower.offsets[s + 1], upper.offsets[s + 1] = below, above
        if diagonal != 1:
            for i in outcomes_of(lower.offsets, s):
                lower.weight[i] *= inverse[s]
            for i in outcomes_of(upper.offsets, s):
                upper.weight[i] *= inverse[s]


@kernel
def plus_row(total: float, part: Triangle, s: int, x: Floats) -> float:
    i, end = unsigned(part.offsets[s]), unsigned(part.offsets[s + unsigned(1)])
    while i < end:
        total += part.weight[i] * x[unsigned(part.target[i])]
        i += unsigned(1)
    return total


@kernel
def sweep_down(k: Krylov, x: Floats, swept: Floats) -> None:
    for s in range(len(x) - 1, -1, -1):
        swept[unsigned(s)] = plus_row(x[unsigned(s)], k.upper, unsigned(s), swept)


@kernel
def multiply(k: Krylov, x: Floats, Ax: Floats, other: Floats) -> tuple[float, float]:
    """Fills in Ax, and gives its products with `other` and with itself."""
    sweep_down(k, x, Ax)
    overlap = length = 0.0
    for s in span(0, len(x)):
        k.swept[s] = plus_row(x[s] + (k.inverse[s] - 2) * Ax[s], k.lower, s, k.swept)
        Ax[s] += k.swept[s]
        overlap, length = overlap + Ax[s] * other[s], length + Ax[s] * Ax[s]
    return overlap, length


def restart(chain: Bellman, v: Floats, k: Krylov) -> float:
    """Gives the size of the residual, or 0 if it is only rounding."""
    size = change = 0.0
    for s in span(0, chain.n_states):
        value = pair_value(chain, v, s)
        k.r[s] = k.p[s] = plus_row((value - v[s]) * k.inverse[s], k.lower, s, k.r)
        size, change = max(size, abs(k.r[s])), max(change, change_between(v[s], value))
    for s in span(0, chain.n_states):
        # A residual that travels soon leaves the first one behind, so the shadow covers all states.
        k.shadow[s] = k.r[s] + size * (s * SCRAMBLE % 1024) / 1024
    return size if change > 0 else 0.0


@kernel
def move_along(k: Krylov, length: float, x: Floats, Ax: Floats) -> tuple[float, float]:
    """Gives the size of the new residual, and its product with the shadow."""
    size = rho = 0.0
    for s in span(0, len(x)):
        k.x[s], k.r[s] = k.x[s] + length * x[s], k.r[s] - length * Ax[s]
        size, rho = abs(k.r[s]) if abs(k.r[s]) > size else size, rho + k.shadow[s] * k.r[s]
    return size, rho


def bicgstab(v: Floats, k: Krylov, goal: float, most: int) -> tuple[float, int]:
    """Gives the residual, which is ∞ if the method breaks down, and the steps taken."""
    residual, rho, steps = np.inf, 0.0, 0
    for s in span(0, len(k.x)):
        k.x[s], rho = 0.0, rho + k.shadow[s] * k.r[s]
    while steps < most:
        steps, residual = steps + 1, np.inf
        along, _ = multiply(k, k.p, k.Ap, k.shadow)
        if not abs(along) > 1e-14 * abs(rho) > 0:
            break
        residual, _ = move_along(k, rho / along, k.p, k.Ap)
        if residual <= goal:
            break
        overlap, length = multiply(k, k.r, k.Ar, k.r)
        if not (abs(overlap) > 0 and length > 0):
            residual = np.inf
            break
        omega = overlap / length
        residual, rho = move_along(k, omega, k.r, k.Ar)
        if residual <= goal:
            break
        beta = rho / along / omega
        for s in span(0, len(k.x)):
            k.p[s] = k.r[s] + beta * (k.p[s] - omega * k.Ap[s])
    sweep_down(k, k.x, k.swept)
    for s in span(0, len(k.x)):
        v[s] += k.swept[s]
    return residual, steps


def iterate(chain: Bellman, v: Floats, share: float, goal: float, most: int) -> int | None:
    """Cuts the residual of `v` to `share` of what it is, or to `goal`, in at most `most` steps.

    The chain's loops must be solved. Gives the steps taken, or None with `v` spoiled.
    """
    n, room, steps = chain.n_states, len(chain.chance), 0
    lower, upper = (
        Triangle(np.zeros(n + 1, np.int32), np.empty(room), np.empty(room, np.int32)) for _ in "LU"
    )
    k = Krylov(lower, upper, *np.empty((8, n)))
    with np.errstate(all="ignore"):
        chain.run(factorise_roughly)(chain, lower, upper, k.inverse)
        residual = chain.run(restart)(chain, v, k)
        goal, stride = max(goal, share * residual), 1 + SLICE // (4 * room + 1)
        while residual > goal and steps < most:
            report("evaluating a policy")
            residual, taken = chain.run(bicgstab)(v, k, goal, min(stride, most - steps))
            steps += taken
            if residual == np.inf:
                residual = chain.run(restart)(chain, v, k)
        return steps if residual <= goal and np.isfinite(v.sum()) else None

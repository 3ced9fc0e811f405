"""Solves v = r + γ P v to the last digits, in the way that suits the shape of P."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.analysis.krylov import iterate
from pancakes_tui.engine.arrays import Floats, Ints, frozen
from pancakes_tui.engine.errors import PrecisionError, too_large_without
from pancakes_tui.engine.model.bellman import ROUNDING, Bellman
from pancakes_tui.engine.model.selection import selected
from pancakes_tui.engine.runtime.reporting import report

Solver = Callable[[Floats], Floats]

DENSE = 500  # equations; up to here, inverting is quicker than importing SciPy
MOST_DENSE = 2000  # where there is no SciPy
TOO_LONG = (
    "floating point cannot give these values to 1e-6: from some states an episode takes an "
    "astronomical number of steps to end. Lower γ or set a horizon."
)


def factorised(n: int, row: Ints, column: Ints, entry: Floats, pivots: bool = False) -> Solver:
    """Solves with the matrix that these entries add up to.

    Where the diagonal dominates it makes safe pivots, and they keep tiny values accurate.
    """
    report("solving a linear system")
    try:
        if n > DENSE:
            from scipy.sparse import csc_array
            from scipy.sparse.linalg import splu

            system = csc_array((entry, (row, column)), shape=(n, n))
            factors = splu(system, diag_pivot_thresh=float(pivots), relax=1, panel_size=2)
            return lambda r: np.asarray(factors.solve(r), dtype=np.float64)
    except ImportError:
        if n > MOST_DENSE:
            raise too_large_without("SciPy") from None
    except RuntimeError:
        raise PrecisionError(TOO_LONG) from None
    # LAPACK picks its pivots down the columns, and it is the rows that the diagonal dominates.
    transposed = np.bincount(column.astype(np.int64) * n + row, entry, n * n).reshape(n, n)
    try:
        return partial(np.dot, np.linalg.inv(transposed).T)
    except np.linalg.LinAlgError:
        raise PrecisionError(TOO_LONG) from None


def is_tangled(chain: Bellman) -> bool:
    """Whether many states are only a few steps apart, as in a random MDP but never in a grid.

    The factors of such a system would be dense.
    """
    n = chain.n_states
    if n <= MOST_DENSE:
        return False
    goals = np.zeros(n, dtype=bool)
    goals[:: n // 3] = True
    near = Graph(chain).distance(chain.usable(), goals) <= 14
    # A hub that every state falls back to brings them close, but it adds only one dense column.
    crowd = np.bincount(chain.target, minlength=n + 1)[:n][near]
    return bool(near.sum() > max(MOST_DENSE, n / 20) and crowd.max() < near.sum() / 10)


def _iterating(chain: Bellman, diagonal: Floats, fallback: Callable[[], Solver]) -> Solver:
    """For a chain whose loops are solved, which has divided each equation by its `diagonal`."""

    def solve(r: Floats) -> Floats:
        paying = chain._replace(r=frozen(r / diagonal))
        v = np.zeros(len(r) + 1)
        return fallback()(r) if iterate(paying, v, 1e-10, 0, 2000) is None else v[:-1]

    return solve


def exact_values(chain: Bellman) -> tuple[Floats, Floats]:
    """v, and the value that |r| would have, which is the scale of v's rounding error."""
    n, r = chain.n_states, chain.r
    if not n:
        return r, r
    states = np.arange(n)
    row = np.repeat(states, np.diff(chain.offsets))
    moves = (chain.target != row) & (chain.target < n)
    row, column, weight = row[moves], chain.target[moves], chain.gamma * chain.chance[moves]
    # The diagonal of I − γP is a sum of small chances; as 1 − γP it would lose their digits.
    leak = (1 - chain.gamma) + chain.gamma * chain.end_chance
    diagonal = leak + np.bincount(row, weight, n)
    entries = np.append(row, states), np.append(column, states), np.append(-weight, diagonal)
    factors = cache(lambda: factorised(n, *entries))
    if is_tangled(chain):
        solve = _iterating(selected(chain, states, solves_loops=True), diagonal, factors)
    else:
        solve = factors()
    with np.errstate(all="ignore"):
        v, size = solve(r), np.abs(solve(np.abs(r)))
    if not np.isfinite(size).all():
        raise PrecisionError(TOO_LONG)
    # Iterative refinement: solve for the error and take it off, for as long as that helps.
    previous = np.inf
    while True:
        correction = solve(r + np.bincount(row, weight * (v[column] - v[row]), n) - leak * v)
        v += correction
        error = np.max(np.abs(correction) / np.maximum(chain.unit, np.abs(v)))
        if not 1e-15 < error < previous / 2:
            break
        previous = error
    if not error < 1e-7:
        raise PrecisionError(TOO_LONG)
    return np.where(np.abs(v) <= ROUNDING * size, 0, v), size

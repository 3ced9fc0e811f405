"""Solves the sparse system (I − γP) v = r, in the way that suits its shape."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import SuperLU, bicgstab, splu

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.runtime.reporting import report

SMALL = 500  # states; a factorisation is quick at this size, however dense


def _is_tangled(system: csc_array) -> bool:
    """Whether most states are only a few steps apart, as in a random MDP but never in a grid."""
    n = system.shape[0]
    if n <= SMALL or system.nnz < 2.5 * n:
        return False
    edges = abs(system).tocsr()
    steps = dijkstra(edges, False, [n // 2], unweighted=True, limit=12.0, min_only=True)
    return bool(np.isfinite(steps).sum() > max(SMALL, n / 2))


def solver_for(system: csc_array) -> Callable[[Floats], Floats]:
    """Raises `RuntimeError` if the system is singular in floating point.

    The factors of a tangled system would be dense, but iteration converges on it quickly.
    """

    @cache
    def factors() -> SuperLU:
        report("solving a linear system")
        # The diagonal dominates, so it makes safe pivots, and they keep tiny values accurate.
        return splu(system, diag_pivot_thresh=0)

    def iterate(r: Floats) -> Floats:
        size = np.abs(r).max() or 1.0
        x, failed = bicgstab(system, r / size, rtol=1e-10, maxiter=500)
        return np.asarray(factors().solve(r) if failed else x * size, dtype=np.float64)

    return iterate if _is_tangled(system) else lambda r: np.asarray(factors().solve(r), float)

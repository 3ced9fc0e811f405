"""A learning curve that stays small however long the run, and keeps its early detail."""

from dataclasses import dataclass, field

import numpy as np

from pancakes_tui.engine.arrays import Floats

GROWTH = 1.03
# The episodes at which points end: every one at first, then further and further apart.
EDGES = np.unique(np.concatenate([[0], GROWTH ** np.arange(1200)]).astype(np.int64))


@dataclass(frozen=True, eq=False)
class Curve:
    sums: Floats = field(default_factory=lambda: np.zeros(0))  # of the returns between edges
    count: int = 0

    def extended(self, returns: Floats) -> "Curve":
        if not len(returns):
            return self
        count = self.count + len(returns)
        first, end = np.searchsorted(EDGES, [self.count + 1, count])
        sums = np.pad(self.sums, (0, end - len(self.sums)))
        starts = np.maximum(EDGES[first - 1 : end] - self.count, 0)
        sums[first - 1 :] += np.add.reduceat(returns, starts)
        return Curve(sums, count)

    def points(self) -> tuple[Floats, Floats]:
        """Episode numbers, and the mean return of the episodes up to each since the last."""
        edges = np.minimum(EDGES[: len(self.sums) + 1], self.count)
        return edges[1:].astype(np.float64), self.sums / np.diff(edges)

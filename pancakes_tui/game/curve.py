"""A learning curve that takes the same memory however long the run."""

from dataclasses import dataclass, field

import numpy as np

from pancakes_tui.engine.arrays import Floats

POINTS = 256


@dataclass(frozen=True, eq=False)
class Curve:
    """Sums of `stride` episodes each. When there are too many, neighbours merge."""

    sums: Floats = field(default_factory=lambda: np.zeros(0))
    stride: int = 1
    count: int = 0

    def extended(self, returns: Floats) -> "Curve":
        if not len(returns):
            return self
        sums, stride, count = self.sums, self.stride, self.count + len(returns)
        while count > POINTS * stride:
            sums, stride = np.pad(sums, (0, len(sums) % 2)).reshape(-1, 2).sum(axis=1), 2 * stride
        total = np.bincount(np.arange(self.count, count) // stride, returns).astype(np.float64)
        total[: len(sums)] += sums
        return Curve(total, stride, count)

    def points(self) -> tuple[Floats, Floats]:
        """Episode numbers, and the mean return of the episodes up to each since the last."""
        edges = np.minimum(np.arange(len(self.sums) + 1) * self.stride, self.count)
        return edges[1:].astype(np.float64), self.sums / np.diff(edges)

"""The episodes of a run, in bounded memory."""

from math import inf
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools, Floats, Ints


class Episodes(NamedTuple):
    returns: Floats
    steps: Ints
    cut: Bools

    def only(self, kept: slice) -> "Episodes":
        return Episodes(self.returns[kept].copy(), self.steps[kept].copy(), self.cut[kept].copy())


def empty_log(size: int) -> Episodes:
    return Episodes(np.empty(size), np.empty(size, dtype=np.int64), np.empty(size, dtype=bool))


class Log:
    """Keeps episodes 0, stride, 2·stride, …, and doubles the stride when it has too many."""

    def __init__(self, most: float = inf) -> None:
        self.stride, self.n_cut = 1, 0
        self._most, self._seen, self._parts = most, 0, [empty_log(0)]

    def add(self, new: Episodes) -> None:
        kept = new.only(np.s_[-self._seen % self.stride :: self.stride])
        if len(kept.returns):
            self._parts.append(kept)
        self._seen += len(new.returns)
        self.n_cut += int(new.cut.sum())
        while self._seen > self._most * self.stride:
            self._parts = [self.episodes().only(np.s_[::2])]
            self.stride *= 2

    def episodes(self) -> Episodes:
        return Episodes(*map(np.concatenate, zip(*self._parts, strict=True)))

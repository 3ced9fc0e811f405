"""Cells of text as an array of codes, so that work is done once for each distinct text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count, islice
from math import inf
from operator import itemgetter
from struct import pack
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.errors import InputError


class CellError(InputError):
    """A complaint that knows which text it is about."""

    def __init__(self, cause: str, text: str) -> None:
        super().__init__(cause)
        self.text = text


class Coder:
    """Codes cells, one batch after another."""

    def __init__(self) -> None:
        self._texts, self._recent = [""], {"": 0}
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._texts += islice(self._recent, 1, None)
        self._recent = defaultdict(count(len(self._texts)).__next__, {"": 0})

    def codes(self, texts: Iterable[str]) -> Ints:
        """To be given to `cells`, which merges any that stand for the same text."""
        known = len(self._recent)
        # Given fewer than two keys, `itemgetter` would make no tuple.
        codes = as_array(itemgetter("", "", *texts)(self._recent))[2:]
        # Where most texts are new, as in a table of values, a large dictionary only costs time.
        if 2 * (len(self._recent) - known) > len(codes):
            self._start_afresh()
        return codes

    def cells(self, codes: Ints) -> "Coded":
        may_repeat = len(self._texts) > 1
        self._start_afresh()
        texts = np.fromiter(self._texts, object, len(self._texts))
        return Coded(texts, _first_places(texts)[codes] if may_repeat else codes)


def _first_places(texts: NDArray[np.object_]) -> Ints:
    """Where each text first stands. Only those that share a hash need to be compared."""
    places = np.arange(len(texts), dtype=np.int32)
    # Half of a key is the hash and half the place, as `sort` is much faster than `argsort`.
    keys = np.sort(np.fromiter(map(hash, texts), np.int64, len(texts)) << 32 | places)
    shared = np.flatnonzero(np.diff(keys >> 32) == 0)
    is_doubtful = np.zeros(len(texts), dtype=bool)
    is_doubtful[keys[np.append(shared, shared + 1)] % 2**32] = True
    doubtful = np.flatnonzero(is_doubtful)
    places[doubtful] = list(map(dict[str, int]().setdefault, texts[doubtful], doubtful.tolist()))
    return places


class Coded:
    """Indexed as an array is. Equal texts have equal codes, and the empty one has 0.

    Its parts share `texts`, which may hold more than they use.
    """

    def __init__(self, texts: NDArray[np.object_], codes: Ints) -> None:
        self.texts, self.codes = texts, codes

    @staticmethod
    def of(texts: Iterable[str]) -> "Coded":
        coder = Coder()
        return coder.cells(coder.codes(texts))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.texts, self.codes[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Coded) and self.tolist() == other.tolist()

    def tolist(self) -> list[Any]:
        cells: list[Any] = self.texts[self.codes].tolist()
        return cells

    @property
    def filled(self) -> Bools:
        return self.codes > 0

    @cached_property
    def _used(self) -> Ints:
        return in_order_of_appearance(self.codes.ravel())

    def distinct(self, sample: float = inf) -> list[str]:
        """In order of appearance; evenly thinned if there are as many as `sample`."""
        used = self._used[:: 1 + int(len(self._used) // sample)]
        texts: list[str] = self.texts[used].tolist()
        return texts

    def map(self, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """What `function` gives for each cell. It sees only the `distinct` texts."""
        pending, results = iter(texts := self.texts[self._used]), np.empty(len(self.texts), dtype)
        try:
            results[self._used] = np.fromiter(map(function, pending), dtype, len(texts))
        except InputError as error:
            raise CellError(str(error), texts[-1 - len(list(pending))]) from None
        return results[self.codes]


def as_array(numbers: Sequence[int]) -> Ints:
    """Several times as fast as `np.array`."""
    return np.frombuffer(pack(f"{len(numbers)}i", *numbers), np.int32)


def in_order_of_appearance(codes: Ints) -> Ints:
    """The distinct ones among numbers from 0, found without sorting."""
    if not codes.any():
        return codes[:1]
    places = np.arange(len(codes), dtype=np.int32)
    first = np.full(codes.max() + 1, len(codes), dtype=np.int32)
    np.minimum.at(first, codes, places)
    return np.compress(first[codes] == places, codes)

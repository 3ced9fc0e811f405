"""Undo and redo, for anything immutable."""

from typing import Generic, TypeVar

T = TypeVar("T")


class History(Generic[T]):
    def __init__(self, first: T, most: int = 1000) -> None:
        self.now, self._most = first, most
        self._past: list[T] = []
        self._future: list[T] = []

    def do(self, value: T, joins_last: bool = False) -> None:
        """With `joins_last`, one undo takes back this change and the last together."""
        if not joins_last:
            self._past = [*self._past[-self._most :], self.now]
        self.now, self._future = value, []

    def undo(self) -> None:
        if self._past:
            self._future.append(self.now)
            self.now = self._past.pop()

    def redo(self) -> None:
        if self._future:
            self._past.append(self.now)
            self.now = self._future.pop()

"""How long work says that it is alive, and how it is stopped.

Work calls `report` between slices. Whoever started it may be `listening`, and cancels it by
raising from the listener.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, fraction: float | None = None) -> None:
    if listener := _listener.get():
        listener(stage, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def part_of(stage: str, index: int, count: int) -> Iterator[None]:
    """Whatever is reported within it counts as progress through one of so many equal parts."""
    outer = _listener.get() or (lambda stage, fraction: None)
    with listening(lambda _, fraction: outer(stage, (index + (fraction or 0)) / count)):
        yield

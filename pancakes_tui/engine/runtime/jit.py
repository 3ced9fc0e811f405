"""Runs a kernel as plain Python for small jobs, and compiles the same function for large ones.

A kernel is ordinary Python over numbers, arrays and NamedTuples. It cannot allocate, so it loops
where NumPy code would make a temporary array, and its caller passes any scratch space. Plain and
compiled runs give the same bits.
"""

import os
import shutil
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from time import perf_counter, time
from typing import Any, ParamSpec, TypeVar

from pancakes_tui.engine.runtime.reporting import report

P = ParamSpec("P")
R = TypeVar("R")

# Loading Numba takes about half a second, so compile once plain Python would cost as much.
LARGE_JOB = 300_000
PATIENCE_SECONDS = 0.3

# True or False overrules the choice by the size of the job.
COMPILES: ContextVar[bool | None] = ContextVar("compiles", default=None)
# Without `_nrt=False`, counting references to arrays makes a learner 20 times slower.
INLINED = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
STALE_SECONDS = 7 * 24 * 3600

_unregistered: list[Callable[..., Any]] = []
_methods: dict[str, Callable[..., Any]] = {}  # one of each name; those alike share a signature
_compiled: dict[Callable[..., Any], Any] = {}
_plain_seconds: defaultdict[Callable[..., Any], float] = defaultdict(float)
_lock = threading.Lock()


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a function that other kernels may call."""
    _unregistered.append(function)
    return function


def method(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a kernel that is a method of a NamedTuple, so that one part can stand for another."""
    _methods[function.__name__] = function
    return function


def unsigned(number: Any) -> int:
    """An index that is never negative. Compiled, that spares a check on every array access."""
    return int(number)


@kernel
def span(low: Any, high: Any) -> range:
    return range(unsigned(low), unsigned(high))


def fitted(
    function: Callable[P, R], work: float = 0, patience: float = PATIENCE_SECONDS
) -> Callable[P, R]:
    """The form of a kernel that suits a job of about `work` inner-loop turns."""
    compiles = COMPILES.get()
    if compiles is None:
        if function in _compiled:
            return compiled(function)
        pays = work > LARGE_JOB or _plain_seconds[function] > patience or _is_at_hand(function)
        compiles = pays and can_compile()
    if compiles:
        return compiled(function)

    def timed(*args: P.args, **kwargs: P.kwargs) -> R:
        began = perf_counter()
        result = function(*args, **kwargs)
        _plain_seconds[function] += perf_counter() - began
        return result

    return timed


@cache
def can_compile() -> bool:
    """A browser has no Numba."""
    try:
        _numba()
    except ImportError:
        return False
    return True


def _is_at_hand(function: Callable[..., Any]) -> bool:
    """Numba is loaded, and has compiled this kernel on some earlier day."""
    return sys.modules.get("numba") is not None and function.__name__ in _cached_names()


@cache
def _cached_names() -> set[str]:
    """Numba names its files `module.function-line.…`."""
    return {file.name.split("-")[0].split(".")[-1] for file in _cache_folder().glob("*/*.nbi")}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The kernel as machine code, which runs without the GIL."""
    if function not in _compiled or not getattr(_compiled[function], "overloads", True):
        report("compiling")
        with _lock:
            if function not in _compiled:
                _compiled[function] = _compile(function)
    dispatcher: Callable[P, R] = _compiled[function]
    return dispatcher


def _compile(function: Callable[..., Any]) -> Any:
    from numba.extending import register_jitable

    numba = _numba()
    while _unregistered:
        register_jitable(**INLINED)(_unregistered.pop())
    for name in list(_methods):
        _register_method(name)
    folder = _cache_folder()
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        options = {"nogil": True, "_nrt": False, "error_model": "numpy"}
        return numba.njit(cache=os.access(folder, os.W_OK), **options)(function)
    finally:
        numba.config.CACHE_DIR = theirs


@cache
def _register_method(name: str) -> None:
    @wraps(_methods[name])
    def of_its_class(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name, None)

    # On BaseTuple, so that any NamedTuple's field of this name is still found first.
    numba, options = _numba(), {"jit_options": INLINED, "strict": False}
    numba.extending.overload_method(numba.types.BaseTuple, name, **options)(of_its_class)


@cache
def _numba() -> Any:
    import numba

    @numba.extending.overload(unsigned, inline="always")
    def _(number):  # type: ignore[no-untyped-def]
        return lambda number: numba.uint64(number)

    return numba


@cache
def _cache_folder() -> Path:
    """Numba misses changes to a kernel's helpers, so each version of the engine has its own.

    Those that have not been used for a week are removed.
    """
    import hashlib  # slow to import, and few runs need it

    from platformdirs import user_cache_path

    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    root = Path(os.environ.get("PANCAKES_TUI_CACHE") or user_cache_path("pancakes-tui"))
    folder = root / f"kernels-{digest[:16]}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        for other in root.glob("kernels-*"):
            if time() - other.stat().st_mtime > STALE_SECONDS:
                shutil.rmtree(other)
    return folder


class Pace:
    """Sizes slices of work to take about `seconds` each, so that they can be interrupted."""

    def __init__(self, seconds: float = 0.01, size: int = 16) -> None:
        self.seconds = seconds
        self.size = size

    def run(self, work: Callable[[int], R], most: float) -> R:
        """Calls `work` with the size of the next slice, which is at most `most`."""
        size = int(min(self.size, most))
        began = perf_counter()
        result = work(size)
        if perf_counter() - began > 2 * self.seconds:
            self.size = max(1, size // 2)
        elif perf_counter() - began < self.seconds / 2 and size == self.size:
            self.size = min(2 * size, 2**24)
        return result

"""Errors whose message is meant for the user, and the limits that some of them name."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_STATES = 2_097_152
MAX_ENTRIES = 50_000_000
MAX_REWARD = 1e9


class PancakesError(ValueError):
    """Anything that the user can act on. The message stands alone, without a traceback."""


class InputError(PancakesError):
    """A level, policy, array or option is wrong."""


class NoOptimumError(PancakesError):
    """At γ = 1, an episode can reach a loop that pays for ever."""


class PrecisionError(PancakesError):
    """The answer exists, but floating point cannot give it to the promised accuracy."""


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"{what}: {count:,} is past the limit of {limit:,}")


def unknown(kind: str, given: str, known: Iterable[str]) -> str:
    """The message for a name that is not one of `known`, with the near miss if there is one."""
    names = {name.lower(): name for name in known}
    if near := get_close_matches(given.lower(), names, n=1):
        return f"unknown {kind} {given[:60]!r}; did you mean {names[near[0]]!r}?"
    listed = ", ".join(list(names.values())[:16]) + (", …" if len(names) > 16 else "")
    return f"unknown {kind} {given[:60]!r}; choose from {listed}"


def missing_extra(extra: str, package: str) -> str:
    return f'this needs {package}. In the pancakes-tui folder, run: pip install ".[{extra}]"'

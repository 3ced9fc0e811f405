"""Errors whose message is meant for the user, and the limits that some of them name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MAX_STATES = 2_097_152
MAX_ENTRIES = 50_000_000
MAX_REWARD = 1e9
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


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


def too_large_without(package: str) -> InputError:
    return InputError(
        f"this level is too large to solve without {package}. "
        "Make it smaller, or use pancakes-tui as pip installs it."
    )


def printable(text: str) -> str:
    """Text that cannot give orders to a terminal."""
    return CONTROL.sub("\ufffd", text)


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts the place, such as a file or a line, in front of any complaint."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {(error.strerror or str(error)).lower()}") from None

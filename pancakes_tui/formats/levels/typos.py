"""Tells a mistyped name from one that is only like another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from unicodedata import normalize

# What tells the members of a series apart: room2, roomB or room_b.
COUNTER = re.compile(r"-?\d+|(?<=[a-z])[A-Z]\b|(?<![A-Za-z])[A-Za-z](?![A-Za-z])")


def _folded(name: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)", "", normalize("NFKC", name).casefold())


def _as_seen(name: str) -> str:
    """The same for (0, 1) and 0,1, and for s0 and sO."""
    return _folded(name).replace(", ", ",").strip("()[]").replace("o", "0")


def _shape(name: str) -> str:
    return _folded(COUNTER.sub("#", name))


def _near_forms(name: str) -> set[str]:
    """Two names are one slip of the finger apart when they have such a form in common."""
    if not 2 < len(name) < 99:
        return set()
    return {name, *(name[:i] + name[i + 1 :] for i in range(len(name)))}


def near_misses(suspects: Iterable[str], states: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each suspect that looks like a typo for a state.

    Nothing is a typo for a state that is itself as near to another, as HHT is to HTT.
    """
    alike = {_as_seen(name): name for name in states}
    shapes = {_shape(name): name for name in alike.values()}
    counts = Counter(form for shape in shapes for form in _near_forms(shape))
    forms = {
        form: name
        for shape, name in shapes.items()
        if all(counts[form] == 1 for form in _near_forms(shape))
        for form in _near_forms(shape)
    }
    for suspect in suspects:
        shape = _shape(suspect)
        if _as_seen(suspect) in alike:
            yield suspect, alike[_as_seen(suspect)]
        elif shape not in shapes and (shared := _near_forms(shape) & forms.keys()):
            yield suspect, forms[min(shared)]

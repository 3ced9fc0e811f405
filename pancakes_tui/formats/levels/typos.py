"""Tells a mistyped name from one that is only like another."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from unicodedata import normalize

# What tells the members of a series apart: room2, roomB or room_b.
COUNTER = re.compile(r"-?\d+|(?<=[a-z])[A-Z]\b|(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
LEADING_ZEROS = re.compile(r"0(?<![\d.]0)0*(?=\d)")


def _each(change: Callable[[str], str], names: Collection[str]) -> list[str]:
    """Changes the names as the lines of one text, which is far faster than one by one."""
    lines = "".join([name.replace("\n", "\r") + "\n" for name in names])
    return change(lines).split("\n")[:-1]


def _folded(text: str) -> str:
    return LEADING_ZEROS.sub("", normalize("NFKC", text).casefold())


def _as_seen(names: Collection[str]) -> list[str]:
    """The same for (0, 1) and 0,1, and for s0 and sO."""
    plain = _each(lambda text: _folded(text).replace(", ", ",").replace("o", "0"), names)
    return [name.strip("()[]") for name in plain]


def _shapes(names: Collection[str]) -> list[str]:
    return _each(lambda text: _folded(COUNTER.sub("#", text)), names)


def _near_forms(name: str) -> set[str]:
    """Two names are one slip of the finger apart when they have such a form in common."""
    if not 2 < len(name) < 99:
        return set()
    return {name, *(name[:i] + name[i + 1 :] for i in range(len(name)))}


def _lone_forms(shapes: Iterable[str]) -> dict[str, str]:
    """The shapes that are near no other, by each of their forms."""
    forms = {shape: _near_forms(shape) for shape in shapes}
    counts = Counter(chain.from_iterable(forms.values()))
    shared = {form for form, count in counts.items() if count > 1}
    return {form: shape for shape, own in forms.items() if shared.isdisjoint(own) for form in own}


def near_misses(suspects: Collection[str], states: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each suspect that looks like a typo for a state.

    Nothing is a typo for a state that is itself as near to another, as HHT is to HTT.
    """
    if len(suspects) == 0:
        return
    alike = dict(zip(_as_seen(states), states, strict=True))
    shapes = dict(zip(_shapes(alike.values()), alike.values(), strict=True))
    strange = set(suspect_shapes := _shapes(suspects)) - shapes.keys()
    # A slip changes the length by one at most, so only these shapes and their neighbours matter.
    lengths = {len(shape) + change for shape in strange for change in range(-2, 3)}
    forms = _lone_forms(shape for shape in shapes if len(shape) in lengths)
    for suspect, seen, shape in zip(suspects, _as_seen(suspects), suspect_shapes, strict=True):
        if seen in alike:
            yield suspect, alike[seen]
        elif shape in strange and (shared := _near_forms(shape) & forms.keys()):
            yield suspect, shapes[forms[min(shared)]]

"""The moves on a grid, and the names that people give them."""

import re
from collections.abc import Callable, Iterable, Sequence

from pancakes_tui.engine.errors import InputError, unknown

# (east, north)
MOVES = {
    "north": (0, 1),
    "east": (1, 0),
    "south": (0, -1),
    "west": (-1, 0),
    "northeast": (1, 1),
    "southeast": (1, -1),
    "southwest": (-1, -1),
    "northwest": (-1, 1),
    "stay": (0, 0),
}
COMPASS = ("north", "east", "south", "west")
STOP = "stop"
ARROWS = dict(zip([*MOVES, STOP], "↑→↓←↗↘↙↖o×", strict=True))
SMALL_ARROWS = ARROWS | dict(zip(COMPASS, "▴▸▾◂", strict=True))


def _alphabet(*spellings: Iterable[str]) -> dict[str, str]:
    return {sign: move for signs in spellings for sign, move in zip(signs, MOVES, strict=False)}


ALPHABETS = {
    "^>v<": _alphabet("^>v<"),
    "↑→↓←": _alphabet("↑→↓←", "⬆➡⬇⬅", "▴▸▾◂"),
    "NESW": _alphabet(["n", "e", "s", "w", "ne", "se", "sw", "nw"]),
    "URDL": _alphabet("urdl"),
    "words": _alphabet(list(MOVES), ["up", "right", "down", "left"]),
}
NICKNAMES = {sign: move for one in ALPHABETS.values() for sign, move in one.items()}
NICKNAMES |= {arrow: name for name, arrow in ARROWS.items()}


def slipped(move: tuple[int, int], slip: str) -> tuple[int, int]:
    east, north = move
    return {
        "none": (east, north),
        "left": (-north, east),
        "right": (north, -east),
        "back": (-east, -north),
        "stay": (0, 0),
        "overshoot": (2 * east, 2 * north),
    }[slip]


def match_action(actions: Sequence[str], word: str) -> int | None:
    """The action that a word names, in any letter case or by a nickname."""
    if word in actions:
        return actions.index(word)
    folded = [action.casefold() for action in actions]
    word = word.casefold()
    matches = [name for name in (word, NICKNAMES.get(word)) if folded.count(name or "") == 1]
    return folded.index(matches[0] or "") if matches else None


def _position(word: str) -> int | None:
    """NumPy may write 3 as 3. or 3.000e+00."""
    is_number = re.fullmatch(r"[0-9]{1,9}(\.0*)?|[0-9]\.[0-9]+e\+0[0-9]", word)
    return int(float(word)) if is_number and float(word).is_integer() else None


def action_finder(actions: Sequence[str], words: Iterable[str]) -> Callable[[str], int]:
    """Finds actions by name or by number. Where names are numbers, as stakes are, the numbers
    among `words` are all taken as names, or if any is not one, all as positions.
    """
    numbers = {_position(word) for word in words} - {None}
    are_names = all(str(number) in actions for number in numbers)

    def find(word: str) -> int:
        if (action := _position(word)) is None or are_names:
            action = match_action(actions, word if action is None else str(action))
        if action is None or action >= len(actions):
            raise InputError(unknown("action", word, actions))
        return action

    return find


def find_action(actions: Sequence[str], word: str) -> int:
    """As `match_action`, but it may also be the action's number, and it must exist."""
    return action_finder(actions, [word])(word)

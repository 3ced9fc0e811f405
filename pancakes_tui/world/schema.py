"""The keys of a level. Each is declared once, as a field; its note and choices make the form."""

from dataclasses import fields
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pancakes_tui.engine.errors import CONTROL, MAX_REWARD, InputError


class KeyKind(NamedTuple):
    type: Any
    note: str
    choices: tuple[str, ...]


@cache
def keys_of(kind: Any) -> dict[str, KeyKind]:
    keys = {}
    for one in fields(kind):
        hint, note = get_args(one.type) if get_origin(one.type) is Annotated else (one.type, "")
        keys[one.name] = KeyKind(hint, note, get_args(hint) if get_origin(hint) is Literal else ())
    return keys


def check_range(key: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{key}: must be from {low:,.10g} to {high:,.10g}, not {value}")


def check_reward(key: str, value: float | None) -> None:
    check_range(key, value, -MAX_REWARD, MAX_REWARD)


def check_text(key: str, text: str | None) -> None:
    if text and (found := CONTROL.search(text)):
        raise InputError(f"{key}: holds the control character {found.group()!r}")

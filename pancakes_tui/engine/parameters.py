"""The knobs of an algorithm. Options, forms and the manual are all made from these.

An algorithm lists its own in a NamedTuple, whose defaults are `parameter(…)`. Its code, plain or
compiled, then reads them by name from the tuple that `built` makes.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from pancakes_tui.engine.errors import InputError, unknown

T = TypeVar("T")
Settings = Mapping[str, Any]
TRUTH = dict.fromkeys(["true", "yes", "1", "x"], True)
TRUTH |= dict.fromkeys(["false", "no", "0", ""], False)


@dataclass(frozen=True)
class Parameter:
    default: bool | int | float | str  # its type is the parameter's type
    label: str
    help: str = ""
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()  # for a word; code sees its index
    live: bool = True  # a change can apply in the middle of a run
    is_fine: bool = False  # fine tuning, which is listed last
    needs: tuple[str, str] | None = None  # the choice that it belongs to
    name: str = ""

    def applies(self, settings: Settings) -> bool:
        return self.needs is None or settings[self.needs[0]] == self.needs[1]

    def checked(self, value: Any) -> Any:
        kind, word = type(self.default), str(value).lower()
        if self.choices:
            if word not in self.choices:
                raise InputError(unknown(self.name, word, self.choices))
            return word
        try:
            number = float(TRUTH.get(word, value) if kind is bool else value)
        except (TypeError, ValueError):
            number = float("nan")
        if not self.low <= number <= self.high or kind(number) != number:
            span = f"number from {self.low:,.10g} to {self.high:,.10g}"
            wanted = {bool: "true or false", int: f"a whole {span}"}.get(kind, f"a {span}")
            raise InputError(f"{self.name} must be {wanted}, not {value!r}")
        return kind(number)


parameter: Any = Parameter  # to stand as the default of a field of any type


@cache
def parameters_of(kind: Any) -> tuple[Parameter, ...]:
    fields = kind._field_defaults.items()
    return tuple(replace(p, name=key.rstrip("_")) for key, p in fields if isinstance(p, Parameter))


def built(kind: Callable[..., T], settings: Settings) -> T:
    """The NamedTuple with these settings, and with its defaults for the rest."""
    chosen = [(p, settings.get(p.name, p.default)) for p in parameters_of(kind)]
    return kind(*(p.choices.index(value) if p.choices else value for p, value in chosen))


def resolve(owner: str, parameters: Iterable[Parameter], given: Settings) -> dict[str, Any]:
    """The value of each parameter that applies: the one given, checked, or else its default."""
    known = {p.name: p for p in parameters}
    values = {name: p.checked(given.get(name, p.default)) for name, p in known.items()}
    for name in given:
        if name not in known:
            raise InputError(f"{owner}: {unknown('setting', name, known)}")
        if (needs := known[name].needs) and not known[name].applies(values):
            raise InputError(f"{name} applies only where {needs[0]} is {needs[1]}")
    return {name: value for name, value in values.items() if known[name].applies(values)}


def setting_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:.12g}"

"""The knobs of an algorithm. Commands, forms and help are all made from these descriptions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pancakes_tui.engine.errors import InputError, unknown

Settings = Mapping[str, Any]
WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    default: bool | int | float | str  # its type is the parameter's type
    help: str
    low: float = 0
    high: float = 1
    live: bool = True  # a change can apply in the middle of a run
    choices: tuple[str, ...] = ()  # for one that is a word

    def checked(self, value: Any) -> Any:
        if self.choices:
            if (word := str(value).lower()) not in self.choices:
                raise InputError(unknown(self.name, word, self.choices))
            return word
        kind = type(self.default)
        try:
            number = float(WORDS.get(str(value).lower(), value))
        except (TypeError, ValueError):
            number = float("nan")
        if not self.low <= number <= self.high or kind(number) != number:
            wanted = "a number" if kind is float else "a whole number"
            span = f"{wanted} from {self.low:,.10g} to {self.high:,.10g}"
            raise InputError(
                f"{self.name} must be {'true or false' if kind is bool else span}, not {value!r}"
            )
        return kind(number)


def resolve(owner: str, parameters: Iterable[Parameter], given: Settings) -> dict[str, Any]:
    """Every parameter's value: the one given, checked, or else its default."""
    known = {parameter.name: parameter for parameter in parameters}
    for name in given:
        if name not in known:
            raise InputError(f"{owner}: {unknown('setting', name, known)}")
    return {name: known[name].checked(given.get(name, known[name].default)) for name in known}


def setting_text(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"

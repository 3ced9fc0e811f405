"""What `solve` and `evaluate` print."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from pancakes_tui.display.printing import CsvRows, Report, values_text
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.formats.results import name_lists, names_of, numbers, q_header, q_numbers, q_rows
from pancakes_tui.formats.sheet import protect
from pancakes_tui.notation import counted, number


def start_line(value: float, of_optimum: bool = False) -> str:
    notes = {
        "-∞": ": no ending can be reached for certain" if of_optimum else ": it may never end",
        "∞": ": it may collect rewards for ever",
        "undefined": ": its total reward never settles",
    }
    text = number(value, 6)
    return f"Start value: {text}{notes.get(text, '')}"


@dataclass(frozen=True, eq=False)
class ValuesReport(Report):
    values: Values
    time: int | None
    sweeps: int | None
    exact: Callable[[], Values] | None = None  # to set beside values that are estimates

    @property
    def now(self) -> Values:
        return self.values.at(self.time or 0)

    def json(self) -> dict[str, Any]:
        mdp, now = self.values.mdp, self.now
        found = {"start_value": numbers(now.start_value), "v": numbers(now.v, mdp.exists)}
        found["q"] = q_numbers(mdp, now.q)
        if isinstance(now, Solution):
            found["best"] = name_lists(mdp, now.best)
            found["policy"] = names_of(mdp.actions, now.policy)
        return found

    def csv(self) -> CsvRows:
        mdp, values = self.values.mdp, self.values
        slices = map(values.at, values.times) if self.time is None else [self.now]
        header = q_header(mdp, *(["v", "policy"] if isinstance(values, Solution) else ["v"]))
        rows = chain.from_iterable(map(_rows, slices))
        if mdp.horizon and len(values.by_time) == 1:  # after some sweeps there are no time steps
            return header[1:], (row[1:] for row in rows)
        return header, rows

    def text(self) -> list[str]:
        now, best = self.now, self.now.best if isinstance(self.now, Solution) else None
        title = "V, estimated" if self.exact else "v" if best is None else "v*"
        if self.sweeps is not None:
            title = f"V after {counted(self.sweeps, 'sweep')}"
        last = start_line(now.start_value, of_optimum=title == "v*")
        if self.exact:
            exact, shown = self.exact().at(now.time).start_value, number(now.start_value, 6)
            if np.isnan(now.start_value) and np.isfinite(exact):
                shown = "none, as no episode began there"
            last = f"Start value: estimated {shown}; exactly {number(exact, 6)}"
        if len(now.by_time) > 1:
            title += f" at time {now.time}"
        return ["", *values_text(self.level, title, now.v, now.q, best), "", last]


def _rows(values: Values) -> Iterator[Sequence[Any]]:
    middle = [numbers(values.v)]
    if isinstance(values, Solution):
        middle.append(names_of([*map(protect, values.mdp.actions)], values.policy))
    return q_rows(values.mdp, values.time, values.q, *middle)

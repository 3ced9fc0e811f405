"""What `check` prints."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pancakes_tui.display.printing import CsvRows, Report, aligned, arrows, as_map, fits_a_page
from pancakes_tui.formats.recorded import state_label
from pancakes_tui.formats.results import numbers
from pancakes_tui.formats.sheet import protect
from pancakes_tui.notation import number
from pancakes_tui.study.checking import Verdict
from pancakes_tui.world.level import Level

LISTED = 12


@dataclass(frozen=True, eq=False)
class CheckReport(Report):
    verdicts: list[Verdict]  # any failures first

    @property
    def status(self) -> int:
        return 0 if self.verdicts[0].passed else 1

    @property
    def _shown(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.passed] or self.verdicts[:1]

    @property
    def _is_timed(self) -> bool:
        return any(len(verdict.wrong) > self.level.mdp().n_states for verdict in self._shown)

    def _mistakes(self) -> list[tuple[int | None, int, str, str]]:
        """(time, state, given, right), with no time unless the answer has time steps."""
        n, is_timed = self.level.mdp().n_states, self._is_timed
        found = dict.fromkeys(mistake for verdict in self._shown for mistake in verdict.mistakes)
        return [(row // n if is_timed else None, row % n, a, b) for row, a, b in found]

    def json(self) -> dict[str, Any]:
        rows = np.concatenate([np.flatnonzero(verdict.wrong) for verdict in self._shown])
        wrong = np.unique(rows % self.level.mdp().n_states).tolist()
        figures = (pair for verdict in self.verdicts[::-1] for pair in verdict.figures.items())
        found = {"optimal": self.verdicts[0].passed, "wrong_states": wrong, "regret": None}
        return found | {key: numbers(figure) for key, figure in figures}

    def csv(self) -> CsvRows:
        mdp, header = self.level.mdp(), ["time", "state", "given", "right"]
        rows = [[t, state_label(mdp, s), *map(protect, said)] for t, s, *said in self._mistakes()]
        if self._is_timed:
            return header, rows
        return header[1:], [row[1:] for row in rows]

    def text(self) -> list[str]:
        mdp, mistakes, (first, *_) = self.level.mdp(), self._mistakes(), self.verdicts
        listed = [
            ["" if t is None else f"t = {t}", mdp.name(s), *said]
            for t, s, *said in mistakes[:LISTED]
        ]
        lines = aligned([["", "state", "given", "right"], *listed], (1, 2, 3)) if listed else []
        if len(mistakes) > LISTED:
            lines.append(f"  and {len(mistakes) - LISTED:,} more")
        is_mixed = self.verdicts[-1].passed and not first.passed
        told = self._shown if is_mixed else self.verdicts
        remarks = list(dict.fromkeys(remark for verdict in told for remark in verdict.remarks))
        if is_mixed:
            remarks.append("The rest of the answer is right.")
        parts = [_drawing(self.level, first), lines, remarks]
        return [line for part in parts if part for line in ["", *part]]


def _drawing(level: Level, verdict: Verdict) -> list[str]:
    """The first slice of the map that has a mistake, with each in brackets."""
    if level.geometry.places is None or not fits_a_page(level):
        return []
    given, flagged, n_states = verdict.given, verdict.flagged, level.mdp().n_states
    time, state = divmod(int(flagged.argmax()), n_states)
    write_arrows = arrows(level.mdp(), given > 0)

    def cell(state: int) -> str:
        row = time * n_states + state
        if given.ndim == 2:
            text = write_arrows(row % len(given))
        else:
            text = "" if np.isnan(given[row]) else number(float(given[row]), 3)
        text = text or level.geometry.symbols[state % level.geometry.n_places]
        return f"[{text}]" if flagged[row] else f"{text} "

    lines = as_map(level, cell, state if flagged.any() else None)
    return [*lines, f"  (time {time})"] if len(flagged) > n_states else lines

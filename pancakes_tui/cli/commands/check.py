"""`check`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from pancakes_tui.cli import options
from pancakes_tui.display.printing import aligned, arrows, as_map, fits, headline, say
from pancakes_tui.formats import results as data
from pancakes_tui.formats.recorded import state_label
from pancakes_tui.formats.sheet import protect
from pancakes_tui.notation import number
from pancakes_tui.study.checking import Question, Verdict, check
from pancakes_tui.world.level import Level

LISTED = 12


@click.command("check")
@options.takes_level
@click.argument("file")
@options.sweep_options
@click.option("--policy", help="Mark values against this policy's values.")
@click.option("--digits", type=click.IntRange(0, 12), help="Demand this many decimals of V.")
@click.option("--tolerance", type=float, help="Hold every value of V and Q to within this.")
@options.formats
def check_command(level: Level, file: str, form: str, **question: Any) -> int:
    """Mark a policy, a Q-table or a table of V. Exit 0 if it is right, 1 if not."""
    mdp, verdicts = level.mdp(), check(level, Path(file), Question(**question))
    first = verdicts[0]
    shown = [verdict for verdict in verdicts if not verdict.passed] or [first]
    is_timed = any(len(verdict.wrong) > mdp.n_states for verdict in shown)
    found = dict.fromkeys(mistake for verdict in shown for mistake in verdict.mistakes)
    mistakes = [(*divmod(row, mdp.n_states), given, right) for row, given, right in found]
    if form == "json":
        rows = np.concatenate([np.flatnonzero(verdict.wrong) for verdict in shown])
        figures = {"regret": None} | {
            key: x for one in reversed(verdicts) for key, x in one.figures.items() if x is not None
        }
        data.print_json(
            mdp,
            optimal=first.passed,
            wrong_states=np.unique(rows % mdp.n_states).tolist(),
            **{key: None if x is None else data.numbers(x) for key, x in figures.items()},
        )
    elif form == "csv":
        table = [[t, state_label(mdp, s), *map(protect, words)] for t, s, *words in mistakes]
        skipped = 0 if is_timed else 1
        header = ["time", "state", "given", "right"]
        data.print_csv(header[skipped:], [row[skipped:] for row in table])
    else:
        listed = [
            [f"t = {t}" if is_timed else "", mdp.name(s), *words]
            for t, s, *words in mistakes[:LISTED]
        ]
        lines = aligned([["", "state", "given", "right"], *listed], (1, 2, 3)) if listed else []
        if len(mistakes) > LISTED:
            lines.append(f"  and {len(mistakes) - LISTED:,} more")
        remarks = dict.fromkeys(remark for verdict in verdicts for remark in verdict.remarks)
        if not first.passed and verdicts[-1].passed:
            remarks = dict.fromkeys(remark for verdict in shown for remark in verdict.remarks)
            remarks["The rest of the answer is right."] = None
        parts = [[headline(level)], _drawing(level, first), lines, list(remarks)]
        say("\n\n".join("\n".join(part) for part in parts if part))
    return 0 if first.passed else 1


def _drawing(level: Level, verdict: Verdict) -> list[str]:
    """The first slice of the map that has a mistake, with each in brackets."""
    if level.geometry.places is None or not fits(level):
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

"""`check`."""

from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from pancakes_tui.cli import data, options
from pancakes_tui.cli.printing import aligned, arrows, fits, grid, headline, say
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.solving import solve
from pancakes_tui.engine.values import Solution, Values
from pancakes_tui.game import marking
from pancakes_tui.game.notation import action_names, counted, number
from pancakes_tui.world.answers import read_answer, read_policy
from pancakes_tui.world.grid import GridLevel
from pancakes_tui.world.level import Level
from pancakes_tui.world.recorded import state_label
from pancakes_tui.world.sheet import protect

LISTED = 12


class Verdict(NamedTuple):
    passed: bool
    wrong: Bools  # by row
    mistakes: list[tuple[int, str, str]]  # (row, given, right)
    results: dict[str, Any]
    drawing: list[str]
    remarks: list[str]


@click.command("check")
@options.takes_level
@click.argument("file")
@options.sweep_options
@click.option("--policy", help="Mark a table of V against this policy's values.")
@click.option("--digits", type=click.IntRange(0, 12), help="Demand this many decimals of V.")
@options.formats
def check_command(level: Level, file: str, form: str, **what: Any) -> int:
    """Mark a policy, a Q-table or a table of V. Exit 0 if it is right, 1 if not."""
    mdp, verdict = level.mdp(), _verdict(level, Path(file), **what)
    timed = len(verdict.wrong) > mdp.n_states
    mistakes = [
        (*divmod(row, mdp.n_states), given, right) for row, given, right in verdict.mistakes
    ]
    if form == "json":
        states = np.unique(np.flatnonzero(verdict.wrong) % mdp.n_states).tolist()
        data.print_json(mdp, optimal=verdict.passed, wrong_states=states, **verdict.results)
    elif form == "csv":
        rows = [
            [t, state_label(mdp, s), *map(protect, words)][not timed :] for t, s, *words in mistakes
        ]
        data.print_csv(["time", "state", "given", "right"][not timed :], rows)
    else:
        listed = [[f"t = {t}" * timed, mdp.name(s), *words] for t, s, *words in mistakes[:LISTED]]
        table = (
            aligned([["", "state", "given", "right"], *listed], left=(1, 2, 3)) if listed else []
        )
        more = [f"  and {len(mistakes) - LISTED:,} more"] * (len(mistakes) > LISTED)
        parts = [[headline(level)], verdict.drawing, table + more, verdict.remarks]
        say("\n\n".join("\n".join(part) for part in parts if part))
    return 0 if verdict.passed else 1


def _verdict(
    level: Level,
    file: Path,
    sweeps: int | None,
    in_place: bool,
    policy: str | None,
    digits: int | None,
) -> Verdict:
    mdp, answer = (
        level.mdp(),
        read_answer(level, file, values_only=sweeps is not None or bool(policy)),
    )
    if policy:
        truth = evaluate(mdp, read_policy(level, policy), sweeps=sweeps, in_place=in_place)
    else:
        truth = solve(mdp, sweeps=sweeps, in_place=in_place)
    of_values = None
    if answer.v is not None and answer.rounding is not None:
        rounding = (
            answer.rounding if digits is None else np.minimum(answer.rounding, 0.5 / 10**digits)
        )
        of_values = _values(level, truth, answer.v, rounding)
    if of_values and (answer.policy is None or (answer.is_either and of_values.passed)):
        return of_values
    assert answer.policy is not None and isinstance(truth, Solution)
    verdict = _policy(level, truth, answer.policy, answer.q)
    if of_values is None or answer.is_either:
        return verdict
    # Beside a Q-table, V is only a summary of it. Beside a policy, it is half of the answer.
    if verdict.passed and not of_values.passed and answer.q is None:
        verdict, of_values = of_values, verdict
    return verdict._replace(remarks=verdict.remarks + of_values.remarks)


def _drawing(level: Level, write: Any, wrong: Bools) -> list[str]:
    """The first slice of the map that has a mistake, with each in brackets."""
    if not (isinstance(level, GridLevel) and fits(level)):
        return []
    n_states = level.n_states
    time, state = divmod(int(wrong.argmax()), n_states)

    def cell(state: int) -> str:
        row = time * n_states + state
        text = write(row) or level.symbol_at(state)
        return f"[{text}]" if wrong[row] else f"{text} "

    lines = grid(level, cell, state if wrong.any() else None)
    return lines + [f"  (time {time})"] * (len(wrong) > n_states)


def _policy(level: Level, solution: Solution, policy: Floats, q: Floats | None) -> Verdict:
    mdp, marks = level.mdp(), marking.mark_policy(solution, policy)
    chosen, best = policy > 0, solution.by_row("best")
    flagged = marks.wrong | marks.risky

    def names(marked: Bools, row: int) -> str:
        return ", ".join(action_names(mdp.actions, marked[row % len(marked)]))

    rows = np.flatnonzero(flagged).tolist()
    mistakes = [(row, names(chosen, row), names(best, row)) for row in rows]
    value = f"Its start value is {number(marks.start_value, 6)}"
    if marks.optimal:
        hopeless = ", as no ending can be reached" if marks.start_value == -np.inf else ""
        remarks = [f"Optimal from the start. {value}{hopeless}."]
    else:
        optimum, regret = number(solution.start_value, 6), number(marks.regret, 6)
        remarks = [f"Not optimal. {value} and the best is {optimum}: a regret of {regret}."]
        if not flagged.any():
            flagged = np.resize(marking.circling(solution, policy), len(flagged))
            remarks.append("Every action ties for best, but together they circle and never end.")
    if marks.wrong.any():
        remarks.append(f"No best action is chosen in {counted(int(marks.wrong.sum()), 'state')}.")
    results = {"start_value": data.numbers(marks.start_value), "regret": data.numbers(marks.regret)}
    if q is not None:
        errors = marking.q_errors(solution, q)
        row, action = np.unravel_index(errors.argmax(), errors.shape)
        results["largest_error"] = data.numbers(errors.max())
        at = f", at {mdp.name(int(row) % mdp.n_states)}, {mdp.actions[action]}" * bool(errors.any())
        remarks.append(f"The largest error in Q is {number(float(errors.max()), 6)}{at}.")
    drawing = _drawing(level, lambda row: arrows(mdp, chosen)(row % len(chosen)), flagged)
    return Verdict(marks.optimal, marks.wrong, mistakes, results, drawing, remarks)


def _values(level: Level, solution: Values, v: Floats, rounding: Floats) -> Verdict:
    truth, wrong = marking.mark_values(solution, v, rounding)
    mistakes = [
        (row, number(float(v[row]), 6), number(float(truth[row]), 6))
        for row in np.flatnonzero(wrong).tolist()
    ]
    given = int((~np.isnan(v) & ~np.isnan(truth)).sum())
    largest = float(np.nanmax(marking.differences(v, truth)))
    results = {
        "start_value": data.numbers(solution.start_value),
        "regret": None,
        "largest_error": data.numbers(largest),
    }
    within = rounding[~np.isnan(v)].max(initial=0)
    remark = f"{given - len(mistakes):,} of {given:,} values are right, to ±{within:g}."
    drawing = _drawing(
        level, lambda row: "" if np.isnan(v[row]) else number(float(v[row]), 3), wrong
    )
    return Verdict(not mistakes, wrong, mistakes, results, drawing, [remark])

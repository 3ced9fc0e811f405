"""Marks every part of an answer, and says why."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.errors import InputError, PancakesError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.model.policies import evenly, greedy_policy, offered_by_row, tied_best
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.solver.solving import sharpened, solve
from pancakes_tui.formats.answers.parts import Answer, Part, Reading
from pancakes_tui.formats.answers.reading import read_answer, read_policy
from pancakes_tui.formats.sheet import quoted
from pancakes_tui.notation import action_names, counted, number
from pancakes_tui.study import marking
from pancakes_tui.world.level import Level

LAST_BITS = 1e-9  # of the largest value: what a different order of sums can change


@dataclass(frozen=True)
class Question:
    """By default it asks for the optimum."""

    sweeps: int | None = None
    in_place: bool = False
    policy: str | None = None
    digits: int | None = None
    tolerance: float | None = None

    @property
    def is_of_optimum(self) -> bool:
        return self.sweeps is None and self.policy is None

    @property
    def reading(self) -> Reading:
        return Reading(None if self.is_of_optimum else "v")


@dataclass(frozen=True, eq=False)
class Verdict:
    """On one part of an answer."""

    passed: bool
    remarks: list[str]
    given: Floats  # V by row, or the chance of each action
    flagged: Bools  # by row: to be pointed out
    wrong: Bools  # by row: a wrong value, or no best action
    mistakes: list[tuple[int, str, str]]  # (row, given, right)
    figures: dict[str, Any] = field(default_factory=dict)


def check(level: Level, path: Path, question: Question) -> list[Verdict]:
    """A verdict on each part of the answer, any failures first."""
    if question.tolerance is not None and not 0 <= question.tolerance < np.inf:
        raise InputError(f"the tolerance must be a number from 0, not {question.tolerance}")
    try:
        answer = read_answer(level, path, question.reading)
    except InputError:
        _refuse_other_origin(level, path, question)
        raise
    marker = Marker(level, question)
    verdicts = marker.mark(answer)
    if not verdicts[0].passed:
        if question.in_place or not answer.is_like_map:
            _refuse_other_origin(level, path, question)
        if answer.is_like_map and _is_right_upside_down(marker, path):
            raise InputError(f"{path}: this is right, but upside down; put the top row first")
    return verdicts


def _refuse_other_origin(level: Level, path: Path, question: Question) -> None:
    if not (origin := level.geometry.other_origin) or level.geometry.shape[0] == 1:
        return
    other, is_right = level.overridden(origin=origin), False
    with suppress(PancakesError):
        answer = read_answer(other, path, question.reading)
        is_right = Marker(other, question).mark(answer)[0].passed
    if is_right:
        raise InputError(
            f"{path}: this is right if states are numbered from the {origin} corner, but "
            f"the level numbers them from the {other.geometry.other_origin}; add --origin {origin}"
        )


def _is_right_upside_down(marker: "Marker", path: Path) -> bool:
    """Reshaping an array by state gives that, where states count from the bottom."""
    level, reading = marker.level, marker.question.reading._replace(bottom_first=True)
    with suppress(PancakesError):
        return marker.mark(read_answer(level, path, reading))[0].passed
    return False


class Marker:
    def __init__(self, level: Level, question: Question) -> None:
        self.level, self.mdp, self.question = level, level.mdp(), question
        self.policy = read_policy(level, question.policy) if question.policy else None
        self.truth = self._truth(question.sweeps)

    def _truth(self, sweeps: int | None) -> Values:
        if self.policy is None:
            solution = solve(self.mdp, sweeps=sweeps, in_place=self.question.in_place)
            # The policy that `solve` gives is always a right answer.
            return replace(sharpened(solution), chosen=solution.chosen)
        return evaluate(self.mdp, self.policy, sweeps=sweeps, in_place=self.question.in_place)

    @cached_property
    def _reachable(self) -> Bools:
        return Graph(self.mdp.bellman).reachable(self.mdp.start > 0)

    def mark(self, answer: Answer) -> list[Verdict]:
        verdicts = [verdict for part in answer.parts for verdict in self._mark(part)]
        if answer.unmarked:
            verdicts[-1].remarks.append(f"Not marked: {quoted(answer.unmarked)}.")
        return sorted(verdicts, key=lambda verdict: verdict.passed)

    def _mark(self, part: Part) -> list[Verdict]:
        truth, question = self.truth, self.question
        if part.kind == "v" and part.as_actions is None:
            return [self._values(part, truth)]
        if part.as_actions is not None:
            as_values = self._values(part._replace(rounding=0), truth)
            return [as_values] if as_values.passed else self._mark(Part("actions", part.as_actions))
        if not question.is_of_optimum:
            # After K sweeps, Q may look ahead of V, or be the Q whose maximum V is.
            mark = self._values if part.kind == "q" else self._greedy
            verdict = mark(part, truth)
            if not verdict.passed and question.sweeps and not question.in_place:
                earlier = mark(part, self._truth(question.sweeps - 1))
                return [earlier if earlier.passed else verdict]
            return [verdict]
        assert isinstance(truth, Solution)
        if part.kind != "q":
            return [self._policy(truth, part.table, ties_are_free=part.kind == "actions")]
        verdict = self._q_table(truth, part)
        return [verdict] if question.tolerance is None else [verdict, self._values(part, truth)]

    def _errors(self, part: Part, values: Values) -> tuple[Floats, Floats]:
        """The true table, and how far each entry is from it. One that ignores time is of time 0."""
        given, mdp = part.table, self.mdp
        if len(given) > mdp.n_states * len(values.times):
            raise InputError("the answer has time steps, but an iterate has none")
        is_timed = len(given) > mdp.n_states
        true = values.by_row(part.kind) if is_timed else getattr(values, part.kind)
        errors = np.nan_to_num(marking.differences(given, true), posinf=np.inf)
        if part.kind == "q":
            errors[~offered_by_row(mdp, len(given))] = 0
        else:
            # Some books give a final state the reward for reaching it. The largest of no Q is −∞.
            prize = np.zeros(mdp.n_states)
            prize[mdp.next_state[mdp.ends]] = mdp.reward[mdp.ends]
            is_usual = np.isneginf(given) | (given == np.resize(prize, len(given)))
            errors[is_usual & ~np.resize(mdp.has_actions, len(given))] = 0
        # Where no episode goes on, a table may have been left at zero.
        by_row = errors.reshape(len(given), -1)
        untouched = ~given.reshape(by_row.shape).any(axis=1) & by_row.any(axis=1)
        if untouched.any():
            unused = ~self._reachable
            if part.kind == "v":
                is_final = np.bincount(mdp.next_state[mdp.ends], minlength=mdp.n_states) > 0
                unused &= is_final | (np.bincount(mdp.next_state, minlength=mdp.n_states) == 0)
            errors[untouched & np.resize(unused, len(given))] = 0
        return true, errors

    def _values(self, part: Part, values: Values) -> Verdict:
        question, mdp = self.question, self.mdp
        true, errors = self._errors(part, values)
        tolerance = marking.tolerance_for(true, part.rounding, question.sweeps is not None)
        if question.digits is not None:
            tolerance = min(tolerance, 0.5 / 10**question.digits)
        if question.tolerance is not None:
            tolerance = question.tolerance
        is_off = errors > tolerance + self._slack(true, values)
        mistakes = []
        for at in map(tuple, np.argwhere(is_off).tolist()):
            action = f"{mdp.actions[at[1]]} " if part.kind == "q" else ""
            given, right = (action + number(float(table[at]), 6) for table in (part.table, true))
            mistakes.append((at[0], given, right))
        is_given = ~np.isnan(part.table) & ~np.isnan(true)
        if part.kind == "q":
            is_given &= offered_by_row(mdp, len(true))
        count, what = int(is_given.sum()), "Q-values" if part.kind == "q" else "values"
        remark = f"{count - len(mistakes):,} of {count:,} {what} are right, to ±{tolerance:.3g}."
        wrong = np.any(is_off.reshape(len(true), -1), axis=1)
        figures = {"start_value": values.start_value, "largest_error": errors.max()}
        figures["tolerance"] = tolerance
        shown = part.table if part.kind == "v" else greedy_policy(mdp, part.table)
        return Verdict(not mistakes, [remark], shown, wrong, wrong, mistakes, figures)

    @staticmethod
    def _slack(true: Floats, values: Values) -> float:
        """How far our own numbers may be out."""
        error = np.max(values.error) if isinstance(values, Solution) else 0
        return float(LAST_BITS * marking.largest(true) + error + values.mdp.r_rounding.max())

    def _q_table(self, solution: Solution, part: Part) -> Verdict:
        mdp, policy = self.mdp, greedy_policy(self.mdp, part.table)
        true, errors = self._errors(part, solution)
        rounding = min(part.rounding, marking.MOST_SHARE * marking.largest(true))
        if errors.max() <= rounding + self._slack(true, solution):
            # It is q*, so its ties with worse actions come only from rounding.
            best = (policy > 0) & solution.by_row("best")[: len(policy)]
            policy = evenly(np.where(best.any(axis=1, keepdims=True), best, policy > 0))
        verdict = self._policy(solution, policy, ties_are_free=True)
        row, action = np.unravel_index(errors.argmax(), errors.shape)
        at = f", at {mdp.name(int(row) % mdp.n_states)}, {mdp.actions[action]}"
        remark = f"The largest error in Q is {number(float(errors.max()), 6)}"
        verdict.remarks.append(remark + (f"{at}." if errors.any() else "."))
        verdict.figures["largest_error"] = errors.max()
        return verdict

    def _mistakes(self, rows: Bools, chosen: Bools, right: Bools) -> list[tuple[int, str, str]]:
        def names(marks: Bools, row: int) -> str:
            return ", ".join(action_names(self.mdp.actions, marks[row % len(marks)]))

        return [(i, names(chosen, i), names(right, i)) for i in np.flatnonzero(rows).tolist()]

    def _policy(self, solution: Solution, policy: Floats, ties_are_free: bool) -> Verdict:
        marks = marking.mark_policy(solution, policy, ties_are_free)
        value, optimum = number(marks.start_value, 6), number(solution.start_value, 6)
        if marks.optimal:
            hopeless = ", as no ending can be reached" if marks.start_value == -np.inf else ""
            remarks = [f"Optimal from the start. Its start value is {value}{hopeless}."]
        elif marks.regret > 0:
            regret = f"the best is {optimum}: a regret of {number(marks.regret, 6)}"
            remarks = [f"Not optimal. Its start value is {value} and {regret}."]
        elif marks.regret == 0:
            remarks = [f"Not optimal, although its start value is within rounding of {optimum}."]
        else:
            remarks = ["Not optimal. Its episodes are too long for their value to be worked out."]
        if marks.circling.any():
            remarks.append("Its actions circle and never end, which is worse than going on.")
        if count := int(marks.faulty.sum()):
            remarks.append(f"It can take a worse action in {counted(count, 'state')} on its way.")
        if count := int((marks.wrong & ~marks.faulty).sum()):
            remarks.append(f"It has no best action in {counted(count, 'state')} off its way.")
        listed = marks.faulty | marks.wrong
        mistakes = self._mistakes(listed, policy > 0, solution.by_row("best"))
        figures = {"start_value": marks.start_value, "regret": marks.regret}
        flagged = listed | marks.circling
        return Verdict(marks.optimal, remarks, policy, flagged, marks.wrong, mistakes, figures)

    def _greedy(self, part: Part, values: Values) -> Verdict:
        """A policy beside other values than v* is greedy in them, or is the one they are of."""
        chosen = part.table > 0
        if isinstance(values, Solution):
            right = values.by_row("best")
        else:
            right = tied_best(values.by_row("q"), offered_by_row(self.mdp, len(values.by_row("v"))))
        chosen, what = np.resize(chosen, right.shape), "greedy in these values"
        if self.policy is not None and (chosen & ~right).any():
            right, what = np.resize(self.policy > 0, right.shape), "those of the policy"
        wrong = np.any(chosen & ~right, axis=1)
        remark = f"The actions are {what}" + (
            f", except in {counted(int(wrong.sum()), 'state')}." if wrong.any() else "."
        )
        figures = {"start_value": values.start_value}
        mistakes = self._mistakes(wrong, chosen, right)
        return Verdict(not wrong.any(), [remark], part.table, wrong, wrong, mistakes, figures)

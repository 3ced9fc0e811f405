"""What `train` prints."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pancakes_tui.display.charts import Chart, Series, draw
from pancakes_tui.display.printing import CsvRows, Report, aligned, values_text
from pancakes_tui.engine.model.policies import tied_best
from pancakes_tui.formats.results import numbers, q_numbers
from pancakes_tui.notation import counted, number
from pancakes_tui.study.comparison import Result


@dataclass(frozen=True, eq=False)
class TrainingReport(Report):
    result: Result
    is_replay: bool
    width: int

    def json(self) -> dict[str, Any]:
        mdp, result, first = self.level.mdp(), self.result, self.result.first
        found: dict[str, Any] = {
            "returns": [log.returns.tolist() for log in result.logs],
            "steps": [log.steps.tolist() for log in result.logs],
            "cut": [trial.n_cut for trial in result.trials],
            "greedy_value": numbers(result.greedy_values, first.run.policy() is not None),
            "v": numbers(first.v, np.resize(mdp.exists, mdp.n_rows)) if first.has_values else None,
            "q": q_numbers(mdp, first.q) if first.has_values else None,
        }
        if result.stride > 1:
            found["stride"] = result.stride
        if result.is_by_step:
            found["reward_steps"] = first.rewards()[0].tolist()
            found["rewards"] = [trial.rewards.tolist() for trial in result.trials]
        return found

    def csv(self) -> CsvRows:
        result, stride = self.result, self.result.stride
        if result.is_by_step and not any(trial.n_episodes for trial in result.trials):
            ends = result.first.rewards()[0].tolist()
            spans = (zip(ends, trial.rewards.tolist(), strict=False) for trial in result.trials)
            rows = ((run, *span) for run, of_run in enumerate(spans) for span in of_run)
            return ["run", "step", "reward"], rows
        logs = (zip(*(array.tolist() for array in log), strict=True) for log in result.logs)
        return ["run", "episode", "return", "steps", "cut"], (
            (run, episode * stride, total, length, str(cut).lower())
            for run, log in enumerate(logs)
            for episode, (total, length, cut) in enumerate(log)
        )

    def text(self) -> list[str]:
        result, run = self.result, self.result.first.run
        length = (run.steps, "step") if result.is_by_step else (run.episodes, "episode")
        size = f"{counted(len(result.trials), 'run')} of {counted(*length)}"
        body = self._tried() if self.is_replay else self._curve()
        figures = aligned(list(self._figures()), left=(0,))
        return [f"{result.entrant.label}: {size}", "", *body, "", *self._table(), *figures]

    def _curve(self) -> list[str]:
        field, title, x_label, goal = "rewards", "Reward per step", "step", None
        if not self.result.is_by_step:
            field, title, x_label = "returns", "Return per episode", "episode"
            goal = self.result.goal
        band = self.result.band(self.width, field)
        lines = draw(Chart([Series(band.x, band.mean)], x_label, goal), self.width, 11)
        return [title, *(line.plain.rstrip() for line in lines)]

    def _tried(self) -> list[str]:
        """The entries that a replay has updated."""
        mdp, first = self.level.mdp(), self.result.first
        table, visits, names, titles = first.q, first.visits, mdp.actions, ["action", "Q"]
        if first.run.estimates.v is not None:
            table, visits = first.v[:, None], visits.sum(axis=1, keepdims=True)
            names, titles = ("",), ["", "V"]
        lines = [["time" if mdp.horizon else "", "state", *titles]]
        for row, a in np.argwhere(visits)[:500]:
            time, state = divmod(row, mdp.n_states)
            when = str(time) if mdp.horizon else ""
            lines.append([when, mdp.name(state), names[a], number(table[row, a], 6)])
        return aligned(lines, left=(1, 2))

    def _table(self) -> list[str]:
        mdp, first = self.level.mdp(), self.result.first
        if not first.has_values:
            return []
        v, q = first.v[: mdp.n_states], first.q[: mdp.n_states]
        if first.run.estimates.q is None:
            return [*values_text(self.level, "V", v, q, None), ""]
        title = "max Q, first run" if len(self.result.trials) > 1 else "max Q"
        return [*values_text(self.level, title, v, q, tied_best(q, mdp.offered)), ""]

    def _figures(self) -> Iterator[tuple[str, str]]:
        mdp, result, first = self.level.mdp(), self.result, self.result.first
        if result.is_by_step:
            yield "Reward, last fifth of the steps", number(result.late_mean("rewards"), 3)
        else:
            yield "Return, last fifth of the episodes", number(result.late_mean())
            yield "Steps, last fifth of the episodes", number(result.late_mean("steps"))
            yield "Episodes cut by the step cap", f"{result.cut:,}"
        if first.run.learner.takes_policy:
            yield "V at the start", number(float(mdp.start @ first.v[: mdp.n_states]), 4)
            yield "Exact value", number(result.goal, 4)
            return
        yield "Optimal value", "none" if np.isnan(result.goal) else number(result.goal, 4)
        if first.run.policy() is None:
            return
        if len(result.trials) == 1:
            yield "Greedy policy's value", number(result.median_greedy, 4)
        else:
            yield "Greedy policy's value, median", number(result.median_greedy, 4)
            yield "Greedy policies that never end", f"{result.never_ends:.0%}"

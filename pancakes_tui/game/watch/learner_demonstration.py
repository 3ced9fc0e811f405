"""A learner on show."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter
from typing import Self

import numpy as np

from pancakes_tui.display.charts import Chart, Series
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, PrecisionError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.learning.driver import Record
from pancakes_tui.engine.learning.run import LOG_SIZE, Run
from pancakes_tui.engine.learning.training import greedy_value
from pancakes_tui.engine.model.policies import row_max, tied_best
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.game.scene import Picture
from pancakes_tui.game.watch.curve import GROWTH, Curve
from pancakes_tui.game.watch.demonstration import CodeLine, Frame, Show
from pancakes_tui.game.watch.narration import rates_words, step_numbers
from pancakes_tui.game.watch.timeline import Timeline
from pancakes_tui.study.marking import differences

# Scoring a policy costs a linear solve, so it gets only a share of the time.
SCORING_SHARE = 0.03
SCORED_AT_ONCE = 2000  # rows; a table this small is scored whenever it is stepped by hand


@dataclass
class Learning:
    """A run and its curve, as a timeline's process."""

    run: Run
    curve: Curve = field(default_factory=Curve)
    episodes_at_once: int = LOG_SIZE
    done = False

    @property
    def steps(self) -> int:
        return self.run.steps

    @property
    def nbytes(self) -> int:
        return self.run.nbytes

    def advance(self, steps: int) -> None:
        self.curve = self.curve.extended(self.run.advance(steps, self.episodes_at_once).returns)

    def steer(self, action: int) -> None:
        self.curve = self.curve.extended(self.run.steer(action).returns)

    def copy(self) -> Self:
        return replace(self, run=self.run.copy(), episodes_at_once=LOG_SIZE)


class LearnerShow(Show):
    units, usual_speed = ("line", "step", "episode"), 15

    def __init__(self, run: Run) -> None:
        self.learner, self.mdp, self.can_rewind = run.learner, run.mdp, run.learner.native
        self.timeline = Timeline(Learning(run), self.can_rewind)
        # Stepping by line reveals a step that has been taken. Until its update shows, so does the
        # table from before it.
        self.line: int | None = None
        self._before = run.q
        self._is_steered = self._is_hurried = False
        self._scores: list[tuple[int, int, float]] = []  # (step, episode, the policy's value)
        self._next_score = 0.0
        self._truth: Values | None = None
        if self.learner.predicts:
            try:
                self._truth = evaluate(self.mdp, run.target)
            except PrecisionError:
                self._truth = None

    @property
    def run(self) -> Run:
        return self.timeline.now.run

    def _lines(self) -> list[int]:
        """The lines of pseudocode that the last step ran."""
        step = self.run.record.step if self.run.record else None
        is_over = step is not None and (step.ends or step.cut)
        return [i for i, line in enumerate(self.learner.pseudocode) if is_over or not line.at_end]

    def _reveal(self, line: int) -> None:
        self.line = line if line < self._lines()[-1] else None

    def forward(self, unit: str, seconds: float) -> None:
        line, self.line, self._is_steered, self._is_hurried = self.line, None, False, False
        episodes = self.run.episodes
        if unit == "episode":
            self.timeline.now.episodes_at_once = 1
            self.timeline.forward(inf, seconds, until=lambda now: now.run.episodes > episodes)
            self.timeline.now.episodes_at_once = LOG_SIZE
            return
        if line is None:
            self._before = self.run.q.copy() if unit == "line" else self._before
            self.timeline.forward(1)
        if unit == "line":
            self._reveal(0 if line is None else line + 1)

    def back(self, unit: str) -> None:
        if not self.can_rewind:
            raise InputError("an agent of your own cannot be rewound; r starts it again")
        timeline, steps = self.timeline, self.run.steps
        line = self._lines()[-1] if self.line is None else self.line
        self.line, self._is_steered, self._is_hurried = None, False, False
        timeline.seek(steps - 1)
        if unit == "line" and line > 0 and self.run.steps < steps:
            self._before = self.run.q.copy()
            timeline.forward(1)
            self.line = min(line, self._lines()[-1]) - 1
        elif unit == "episode":
            timeline.seek(self.run.steps - self.run.at.steps - bool(self.run.held))
        self._scores = [score for score in self._scores if score[0] <= self.run.steps]

    def hurry(self, seconds: float, is_wanted: Callable[[], bool] = lambda: False) -> None:
        self.line, self._is_steered, self._is_hurried = None, False, True
        # Early on, go no more than a little further each frame, so that the learning can be seen.
        self.timeline.forward(max(200, self.run.steps), seconds, lambda now: is_wanted())

    def steer(self, action: int) -> None:
        """The first press only takes the wheel if the robot was shown at an episode's end."""
        is_elsewhere = self._robot() != self.run.row
        self.line, self._is_steered, self._is_hurried = None, True, False
        state = self.run.row % self.mdp.n_states
        if is_elsewhere:
            return
        if self.mdp.offered[state].sum() == 1:
            action = int(self.mdp.offered[state].argmax())
        if not self.mdp.offered[state, action]:
            raise InputError(f"{self.mdp.actions[action]} is not offered here")
        self.timeline.move(lambda now: now.steer(action))

    def retune(self, settings: Settings) -> None:
        self.line = None
        self.timeline.change(lambda now: now.run.retune(settings))

    def walking_policy(self) -> Floats:
        return self.run.policy()

    def _has_run(self, does: str) -> bool:
        lines = self.learner.pseudocode
        return self.line is None or any(line.does == does for line in lines[: self.line + 1])

    def _robot(self) -> int:
        """Its row. At an episode's end it lingers, unless the player needs to see the new start."""
        record = self.run.record
        if record is None or self._is_steered or self.run.held:
            return self.run.row
        return record.step.next_row if self._has_run("move") else record.step.row

    def _score(self) -> None:
        """Adds a point to the curve of what the table is worth."""
        run, began = self.run, perf_counter()
        is_free = self.mdp.n_rows <= SCORED_AT_ONCE and not self._is_hurried
        is_due = run.episodes > (GROWTH * self._scores[-1][1] if self._scores else 0)
        if not (is_due and (is_free or began >= self._next_score)):
            return
        if self.learner.predicts:
            value = float(self.mdp.start @ run.q[: self.mdp.n_states, 0])
        else:
            value = np.nan if np.isnan(run.q).any() else greedy_value(self.mdp, run.policy())
        self._scores.append((run.steps, run.episodes, value))
        self._next_score = began + (perf_counter() - began) / SCORING_SHARE

    def frame(self, optimum: Solution | None, view: str, time: int | None) -> Frame:
        mdp, run, record = self.mdp, self.run, self.run.record
        truth = self._truth if self.learner.predicts else optimum
        robot_time, robot = divmod(self._robot(), mdp.n_states)
        step = record.step if record and not self._is_steered else None
        now, focus = divmod(step.row, mdp.n_states) if step else (robot_time, robot)
        time = now if time is None else time
        rows = slice(time * mdp.n_states, (time + 1) * mdp.n_states)
        table = (run.q if self._has_run("update") else self._before)[rows].copy()
        acts = mdp.has_actions & ~np.isnan(row_max(table))
        if self.learner.predicts:
            policy = run.target[rows] if len(run.target) > mdp.n_states else run.target
            picture = Picture("V", table[:, 0], acts, best=policy > 0)
        else:
            best = tied_best(table, mdp.offered) & acts[:, None]
            picture = Picture("max Q", row_max(table), acts, "Q", table, best)
        changed = np.zeros(mdp.n_states, dtype=bool)
        if step and record and time == now and self._has_run("update"):
            changed[focus] = record.update.after != record.update.before
        self._score()
        episode = run.episodes + (run.at.steps > 0 or run.held is not None)
        return Frame(
            mdp=mdp,
            settings=run.settings,
            status=f"episode {episode:,}, step {run.steps:,}",
            detail=rates_words(run),
            code=self._code(record),
            charts=self._charts(truth),
            picture=picture,
            other_views=self._other_views(view, picture, rows, truth and truth.at(time)),
            time=time,
            focus=focus,
            action=step.action if step else None,
            robot=robot,
            changed=changed,
            truth=truth and truth.at(time),
        )

    @property
    def views(self) -> tuple[str, ...]:
        has_traces = hasattr(self.run.agent.memory, "trace")
        return ("visits", "error", *["traces"] * has_traces)

    def _other_views(
        self, view: str, main: Picture, rows: slice, truth: Values | None
    ) -> dict[str, Picture | None]:
        """Only the one in view is worked out."""
        agent, views = self.run.agent, dict.fromkeys(self.views)
        if view == "visits":
            views[view] = Picture(
                "visits", 1.0 * agent.visits[rows].sum(axis=1), self.mdp.has_actions
            )
        elif view == "traces" and view in views:
            views[view] = Picture(
                "traces",
                row_max(agent.memory.trace[rows]),
                main.acts,
                best=agent.memory.trace[rows] > 0,
            )
        elif view == "error" and truth is not None:
            if main.q is None:
                views[view] = Picture("|V − vπ|", differences(main.v, truth.v), main.acts)
            else:
                views[view] = Picture(
                    "max |Q − q*|", row_max(differences(main.q, truth.q)), main.acts
                )
        return views

    def _charts(self, truth: Values | None) -> dict[str, Chart]:
        level = truth.start_value if truth else None
        _, episodes, values = np.array(self._scores).reshape(-1, 3).T
        name, mark = ("V at the start", "V") if self.learner.predicts else ("greedy value", "g")
        return {
            "return": Chart(
                [Series(*self.timeline.now.curve.points(), "first")],
                "episode",
                level,
                keeps_beginning=True,
            ),
            name: Chart(
                [Series(episodes, values, "second", mark)], "episode", level, keeps_beginning=True
            ),
        }

    def _code(self, record: Record | None) -> list[CodeLine]:
        lines = self.learner.pseudocode
        if record is None:
            return [CodeLine(line.code, "", False) for line in lines]
        numbers = step_numbers(self.run, record)
        current = self._lines()[-1] if self.line is None else self.line
        return [
            CodeLine(line.code, line.shows.format(**numbers) * (i <= current), i == current)
            for i, line in enumerate(lines)
        ]

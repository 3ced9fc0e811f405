"""A learner on show."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from math import inf
from time import perf_counter
from typing import Self

import numpy as np

from pancakes_tui.display.charts import Chart, Series
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, PrecisionError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.learning.driver import Parts, Record
from pancakes_tui.engine.learning.exploration import title_of
from pancakes_tui.engine.learning.learner import Estimates
from pancakes_tui.engine.learning.log import Episodes
from pancakes_tui.engine.learning.run import LOG_SIZE, Run
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import random_policy, row_max, tied_best
from pancakes_tui.engine.model.sampling import row_of
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.solver.scoring import learned_value
from pancakes_tui.game.scene import Picture
from pancakes_tui.game.watch.curve import GROWTH, Curve
from pancakes_tui.game.watch.demo import CodeLine, Demo, Frame
from pancakes_tui.game.watch.narration import own_numbers, rates_words, step_numbers
from pancakes_tui.game.watch.timeline import Timeline
from pancakes_tui.study.marking import differences

# Scoring a policy costs a linear solve, so it gets only a share of the time.
SCORING_SHARE = 0.03
SCORED_AT_ONCE = 2000  # rows; a table this small is scored whenever it is stepped by hand


class Learning(Run):
    """A run that keeps its curve, as a timeline's process."""

    curve, done = Curve(), False
    episodes_at_once: float = LOG_SIZE

    def advance(self, steps: int, episodes: float = LOG_SIZE, expected: float = 0) -> Episodes:
        return super().advance(steps, min(episodes, self.episodes_at_once), expected)

    def _finished(self, parts: Parts) -> Episodes:
        self.curve = self.curve.extended((log := super()._finished(parts)).returns)
        return log

    def copy(self) -> Self:
        (twin := super().copy()).episodes_at_once = LOG_SIZE
        return twin


class LearnerDemo(Demo[Learning]):
    units, usual_speed = ("line", "step", "episode"), 15

    def __init__(self, run: Learning) -> None:
        self.learner, self.can_rewind = run.learner, run.learner.is_native
        self.timeline = Timeline(run, self.can_rewind)
        # Stepping by line reveals a step that has been taken. Until its update shows, so does the
        # table from before it.
        self.line: int | None = None
        self._before = run.estimates
        self._is_steered = self._is_hurried = False
        self._scores: list[tuple[int, int, float]] = []  # (step, episode, the policy's value)
        self._next_score = 0.0
        self._truth: Values | None = None
        if self.learner.takes_policy and (given := run.policy()) is not None:
            with suppress(PrecisionError):
                self._truth = evaluate(run.mdp, given)

    @property
    def run(self) -> Learning:
        return self.timeline.now

    def _lines(self) -> list[int]:
        """The lines of pseudocode that the last step ran."""
        own = own_numbers(self.run.record.numbers) if self.run.record else {}
        lines = enumerate(self.learner.pseudocode)
        return [i for i, line in lines if not line.only or own.get(line.only)]

    def _reveal(self, line: int) -> None:
        self.line = line if line < self._lines()[-1] else None

    def forward(self, unit: str, seconds: float) -> None:
        line, self.line, self._is_steered, self._is_hurried = self.line, None, False, False
        episodes = self.run.episodes
        if unit == "episode":
            self.run.episodes_at_once = 1
            self.timeline.forward(inf, seconds, until=lambda now: now.episodes > episodes)
            self.run.episodes_at_once = LOG_SIZE
            return
        if line is None:
            self._before = deepcopy(self.run.estimates) if unit == "line" else self._before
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
            self._before = deepcopy(self.run.estimates)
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
        is_elsewhere, state = self._robot() != self.run.place, self.run.place[0]
        self.line, self._is_steered, self._is_hurried = None, True, False
        if is_elsewhere:
            return
        if self.mdp.offered[state].sum() == 1:
            action = int(self.mdp.offered[state].argmax())
        if not self.mdp.offered[state, action]:
            raise InputError(f"{self.mdp.actions[action]} is not offered here")
        self.timeline.move(lambda now: now.steer(action))

    def retune(self, settings: Settings) -> None:
        self.line = None
        self.timeline.change(lambda now: now.retune(settings))

    def walking_policy(self) -> Floats:
        policy = self.run.policy()
        return random_policy(self.mdp) if policy is None else policy

    def _has_run(self, does: str) -> bool:
        lines = self.learner.pseudocode
        return self.line is None or any(line.does == does for line in lines[: self.line + 1])

    def _robot(self) -> tuple[int, int]:
        """Its state and time. At an episode's end it lingers, unless the player is steering."""
        record = self.run.record
        if record is None or self._is_steered or self.run.held:
            return self.run.place
        step = record.step
        return (step.next_state, step.next_time) if self._has_run("move") else step[:2]

    def _score(self) -> None:
        """Adds a point to the curve of what the table is worth."""
        run, began = self.run, perf_counter()
        is_free = self.mdp.n_rows <= SCORED_AT_ONCE and not self._is_hurried
        is_due = run.episodes > (GROWTH * self._scores[-1][1] if self._scores else 0)
        if not (is_due and (is_free or began >= self._next_score)):
            return
        if self.learner.takes_policy and (v := run.estimates.v) is not None:
            value = float(self.mdp.start @ v[: self.mdp.n_states])
        else:
            value = learned_value(self.mdp, run.policy())
        self._scores.append((run.steps, run.episodes, value))
        self._next_score = began + (perf_counter() - began) / SCORING_SHARE

    def frame(self, optimum: Solution | None, view: str, time: int | None) -> Frame:
        mdp, run, record = self.mdp, self.run, self.run.record
        truth = self._truth if self.learner.takes_policy else optimum
        step = record.step if record and not self._is_steered else None
        focus, now = step[:2] if step else self._robot()
        time = now if time is None else time
        rows = slice(time * mdp.n_states, (time + 1) * mdp.n_states)
        is_updated = self._has_run("update")
        picture = learned_picture(mdp, run.estimates if is_updated else self._before, rows)
        changed = np.zeros(mdp.n_states, dtype=bool)
        if step and record and is_updated:
            own = own_numbers(record.numbers)
            when, where = divmod(own.get("state", row_of(mdp.table, focus, now)), mdp.n_states)
            changed[where] = when == time and own.get("before", np.nan) != own.get("after")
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
            robot=self._robot()[0],
            changed=changed,
            truth=truth and truth.at(time),
        )

    def _other_views(
        self, view: str, main: Picture, rows: slice, truth: Values | None
    ) -> dict[str, Picture | None]:
        """Only the one in view is worked out."""
        own, picture = self.learner.views(self.run.agent), None
        if view == "visits":
            picture = Picture(view, 1.0 * self.run.visits[rows].sum(axis=1), self.mdp.has_actions)
        elif view in own:
            picture = Picture(view, row_max(own[view][rows]), main.acts, best=own[view][rows] > 0)
        elif view == "error" and truth is not None and main.q is not None:
            picture = Picture("max |Q − q*|", row_max(differences(main.q, truth.q)), main.acts)
        elif view == "error" and truth is not None:
            name = "|V − vπ|" if self.learner.takes_policy else "|V − v*|"
            picture = Picture(name, differences(main.v, truth.v), main.acts)
        return {name: picture if name == view else None for name in ("visits", "error", *own)}

    def _charts(self, truth: Values | None) -> dict[str, Chart]:
        level = truth.start_value if truth else None
        _, episodes, values = np.array(self._scores).reshape(-1, 3).T
        name, mark = ("V at the start", "V") if self.learner.takes_policy else ("greedy value", "g")
        returns = Series(*self.run.curve.points(), "first")
        both = {"return": returns, name: Series(episodes, values, "second", mark)}
        return {key: Chart([both[key]], "episode", level, keeps_beginning=True) for key in both}

    def _code(self, record: Record | None) -> list[CodeLine]:
        exploration = title_of(self.run.settings.get("exploration", ""))
        numbers = step_numbers(self.run, record) if record else {}
        current = (self._lines()[-1] if self.line is None else self.line) if record else -1
        lines = []
        for i, (code, shows, *_) in enumerate(self.learner.pseudocode):
            shown = shows.format(**numbers) if i <= current else ""
            lines.append(CodeLine(code.format(exploration=exploration), shown, i == current))
        return lines


def learned_picture(mdp: MDP, estimates: Estimates, rows: slice) -> Picture:
    q, v, policy = (None if table is None else table[rows].copy() for table in estimates)
    acts, best = mdp.has_actions, None if policy is None else tied_best(policy, mdp.offered)
    if q is not None:
        best = tied_best(q, mdp.offered) if best is None else best
        return Picture("max Q", row_max(q), acts, "Q", q, best)
    if v is not None:
        return Picture("V", v, acts, best=None if policy is None else policy > 0)
    if policy is not None:
        return Picture("max π", row_max(policy), acts, best=best)
    return Picture("no values", np.full(mdp.n_states, np.nan), np.zeros_like(acts))

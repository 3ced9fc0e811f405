"""A learner on show."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Self

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, PrecisionError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.learning.driver import Parts, Record
from pancakes_tui.engine.learning.exploration import title_of
from pancakes_tui.engine.learning.log import Episodes
from pancakes_tui.engine.learning.run import LOG_SIZE, Run
from pancakes_tui.engine.model.policies import random_policy, row_max
from pancakes_tui.engine.model.sampling import Step, row_of
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.game.scene import Picture, Pulls
from pancakes_tui.game.watch.curve import Curve
from pancakes_tui.game.watch.demo import CodeLine, Demo, Frame
from pancakes_tui.game.watch.learned import learned_picture
from pancakes_tui.game.watch.learning_charts import LearningCharts
from pancakes_tui.game.watch.narration import own_numbers, rates_words, step_numbers
from pancakes_tui.game.watch.timeline import Timeline
from pancakes_tui.study.marking import differences

TRAIL_STEPS = 40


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
        if np.count_nonzero(run.mdp.has_actions) == 1:  # a bandit
            run.paid = np.zeros((run.mdp.n_actions, 2))
        self.learner, self.can_rewind = run.learner, run.learner.is_native
        self.timeline = Timeline(run, self.can_rewind)
        # Stepping by line reveals a step that has been taken. Until its update shows, so does the
        # table from before it.
        self.line: int | None = None
        self._before = run.estimates
        self._is_steered = self._is_hurried = False
        self._charts = LearningCharts()
        self._seen: dict[int, Step] = {}  # by number, the recent steps that were taken singly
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
            self._step()
        if unit == "line":
            self._reveal(0 if line is None else line + 1)

    def _step(self) -> None:
        self.timeline.forward(1)
        self._remember()

    def _remember(self) -> None:
        if step := self.run.held or (self.run.record and self.run.record.step):
            self._seen[self.run.steps] = step
            if len(self._seen) > 10 * TRAIL_STEPS:
                del self._seen[next(iter(self._seen))]

    def _trail(self) -> list[Step]:
        """Back to the start of the episode, or to a stretch that went by unseen."""
        run, trail = self.run, list[Step]()
        self._remember()
        last = run.steps - (not self._has_run("move"))
        is_at_start = self._robot() == run.place and not (run.at.steps or run.held)
        while (
            not is_at_start
            and len(trail) < TRAIL_STEPS
            and (step := self._seen.get(last - len(trail)))
        ):
            goes_on = self._robot()[0] if not trail else trail[-1].state
            if step.next_state != goes_on or (step.ends and (trail or last < run.steps)):
                break
            trail.append(step)
        return trail[::-1]

    def skip(self, usual_reward: float, seconds: float) -> None:
        self.line, self._is_steered, self._is_hurried = None, False, False
        deadline = perf_counter() + seconds
        while perf_counter() < deadline:
            self._step()
            record = self.run.record
            if record and (record.step.ends or record.cut or record.step.reward != usual_reward):
                return
            report("skipping")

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
        self._seen = {
            number: step for number, step in self._seen.items() if number <= self.run.steps
        }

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

    def frame(self, optimum: Solution | None, view: str, time: int | None) -> Frame:
        mdp, run, record = self.mdp, self.run, self.run.record
        truth = self._truth if self.learner.takes_policy else optimum
        step = record.step if record and not self._is_steered else None
        focus, now = step[:2] if step else self._robot()
        time = now if time is None else time
        rows = slice(time * mdp.n_states, (time + 1) * mdp.n_states)
        is_updated = self._has_run("update")
        picture = learned_picture(
            mdp, run.estimates if is_updated else self._before, run.visits, rows
        )
        changed = np.zeros(mdp.n_states, dtype=bool)
        if step and record and is_updated:
            told = own_numbers(record.numbers)
            when, where = divmod(told.get("state", row_of(mdp.table, focus, now)), mdp.n_states)
            changed[where] = when == time and told.get("before", np.nan) != told.get("after")
        self._charts.note(run, self._is_hurried)
        own = self.learner.views(run.agent)
        opens_on = next(iter(own), "values" if picture.q is None else "q")
        episode = run.episodes + (run.at.steps > 0 or run.held is not None)
        return Frame(
            mdp=mdp,
            settings=run.settings,
            status=f"episode {episode:,}, step {run.steps:,}",
            detail=rates_words(run),
            code=self._code(record),
            charts=self._charts.charts(run, run.curve, truth.start_value if truth else None),
            picture=picture,
            other_views=self._other_views(
                view or opens_on, own, picture, rows, truth and truth.at(time)
            ),
            time=time,
            focus=focus,
            action=step.action if step else None,
            robot=self._robot()[0],
            changed=changed,
            truth=truth and truth.at(time),
            trail=self._trail(),
            steps=run.steps - (not self._has_run("move")),
            pulls=Pulls(1.0 * run.visits.sum(axis=0), *run.paid.T.copy())
            if len(run.paid)
            else None,
            opens_on=opens_on,
        )

    def _other_views(
        self, view: str, own: dict[str, Floats], main: Picture, rows: slice, truth: Values | None
    ) -> dict[str, Picture | None]:
        """Only the one in view is worked out."""
        picture = None
        if view == "visits":
            picture = Picture(view, 1.0 * self.run.visits[rows].sum(axis=1), self.mdp.has_actions)
        elif view in own:
            picture = replace(
                main, glow=row_max(own[view][rows].reshape(len(main.v), -1)).copy(), glow_name=view
            )
        elif view == "error" and truth is not None and main.q is not None:
            picture = Picture("max |Q − q*|", row_max(differences(main.q, truth.q)), main.acts)
        elif view == "error" and truth is not None:
            name = "|V − vπ|" if self.learner.takes_policy else "|V − v*|"
            picture = Picture(name, differences(main.v, truth.v), main.acts)
        return {name: picture if name == view else None for name in (*own, "visits", "error")}

    def _code(self, record: Record | None) -> list[CodeLine]:
        exploration = title_of(self.run.settings.get("exploration", ""))
        numbers = step_numbers(self.run, record) if record else {}
        current = (self._lines()[-1] if self.line is None else self.line) if record else -1
        lines = []
        for i, (code, shows, *_) in enumerate(self.learner.pseudocode):
            shown = shows.format(**numbers) if i <= current else ""
            lines.append(CodeLine(code.format(exploration=exploration), shown, i == current))
        return lines

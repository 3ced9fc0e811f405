"""A planner on show."""

from collections.abc import Callable
from math import inf

import numpy as np

from pancakes_tui.display.charts import Chart, Series
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.model.policies import evenly, marked, tied_best
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.planning.planner import Planner
from pancakes_tui.engine.planning.policy_iteration import Phase, PolicyIteration
from pancakes_tui.game.scene import Picture
from pancakes_tui.game.watch.demo import CodeLine, Demo, Frame
from pancakes_tui.game.watch.timeline import Timeline
from pancakes_tui.notation import action_names, counted, number
from pancakes_tui.study.marking import differences


class PlannerDemo(Demo[Planner]):
    units, usual_speed = ("backup", "sweep"), 2

    def __init__(self, planner: Planner) -> None:
        self.timeline, self.size = Timeline(planner), len(planner.states)

    def forward(self, unit: str, seconds: float) -> None:
        left = self.size - self.timeline.now.steps % self.size
        self.timeline.forward(1 if unit == "backup" else left)

    def back(self, unit: str) -> None:
        before = self.timeline.now.steps - 1
        self.timeline.seek(before if unit == "backup" else before // self.size * self.size)

    def hurry(self, seconds: float, is_wanted: Callable[[], bool] = lambda: False) -> None:
        self.timeline.forward(inf, seconds, until=lambda now: is_wanted())
        if self.timeline.now.steps % self.size:
            self.forward("sweep", inf)

    def _picture(self, now: Planner, time: int) -> Picture:
        mdp, v, ahead = now.mdp, now.v, now.v
        if mdp.horizon and now.steps:
            v, ahead = now.v if time == now.time else now.by_time[time], now.by_time[time + 1]
        q = mdp.lookahead(ahead)
        best = tied_best(q, mdp.offered, mdp.r_rounding)
        note = "" if mdp.horizon else "Q and arrows look a step ahead"
        if isinstance(now, PolicyIteration):
            best, note = marked(mdp, now.actions), ""
        return Picture("V", v, mdp.has_actions, "Q", q, best, note)

    def walking_policy(self) -> Floats:
        now = self.timeline.now
        if now.takes_policy and now.policy is not None:
            return now.policy
        # Before the deadline is in sight, the robot acts as at the earliest time step solved.
        times = [max(time, self._time(now)) for time in range(now.mdp.horizon or 1)]
        best = {time: self._picture(now, time).best for time in set(times)}
        chosen = np.concatenate([best[time] for time in times])
        if isinstance(now, PolicyIteration):
            chosen |= (now.mdp.offered & (now.mdp.r == 0)) & ~chosen.any(axis=1, keepdims=True)
        return evenly(chosen)

    @staticmethod
    def _time(now: Planner) -> int:
        return min(now.time, (now.mdp.horizon or 1) - 1)

    def frame(self, optimum: Solution | None, view: str, time: int | None) -> Frame:
        now = self.timeline.now.copy()
        mdp, time = now.mdp, max(time or 0, self._time(now))
        focus = int(now.states[max(0, now.position - 1)])
        picture, is_current = self._picture(now, time), time == self._time(now)
        status = f"sweep {now.passes:,}, state {now.position:,} of {self.size:,}"
        if is_whole := now.position in (0, self.size):
            status = counted(now.passes, "sweep")
            if now.changed().any():
                focus = int(np.argmax(differences(now.v, now.old) + now.changed()))
        detail = ""
        if optimum is not None and optimum.mdp is mdp and not now.takes_policy:
            error = differences(picture.v, optimum.at(time).v)[mdp.has_actions].max()
            when = " at this t" if mdp.horizon else ""
            detail = f"furthest from v*{when}: {number(float(error))}"
        sweeps, residuals = np.array(now.residuals).reshape(-1, 2).T
        policy = now.policy
        if policy is not None and len(policy) > mdp.n_states:
            policy = policy[time * mdp.n_states :][: mdp.n_states]
        changes = Chart([Series(sweeps, residuals, "accent")], "sweep", logarithmic=True)
        return Frame(
            mdp=mdp,
            settings=now.settings,
            status=f"{status}, done" if now.done else status,
            detail=detail,
            code=self._code(now, focus, picture),
            charts={"largest change Δ": changes},
            picture=picture,
            other_views={},
            time=time,
            focus=focus if not is_whole else mdp.first_start,
            changed=now.changed() if is_current else None,
            policy=policy,
            seen_from=now.seen_from if is_current else lambda state: now.by_time[time + 1],
            done=now.done,
        )

    @staticmethod
    def _code(now: Planner, state: int, picture: Picture) -> list[CodeLine]:
        assert picture.best is not None
        numbers = {
            "sweep": now.passes,
            "t": now.time,
            "s": now.mdp.name(state),
            "before": number(now.old[state], 3),
            "after": number(now.v[state], 3),
            "change": number(now.change, 3),
            "action": ", ".join(action_names(now.mdp.actions, picture.best[state])) or "rest",
            "switched": int(now.changed().sum()),
        }
        last = len(now.pseudocode) - 1
        current = last if now.done else now.line
        filled = set(range(last + 1))
        if isinstance(now, PolicyIteration):
            filled = {now.line, last} if now.line == Phase.IMPROVING else {now.line}
        if not now.steps:
            return [CodeLine(code, "", False) for code, _ in now.pseudocode]
        return [
            CodeLine(code, shows.format(**numbers) if i in filled else "", i == current)
            for i, (code, shows) in enumerate(now.pseudocode)
        ]

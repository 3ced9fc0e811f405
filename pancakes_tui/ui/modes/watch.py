"""Watch: an algorithm at work, at any speed, forwards and backwards.

Keys queue up jobs. One task runs them in the background, one at a time, and each gives a `Frame`.
"""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, ClassVar

import numpy as np
from rich.text import Text
from textual import work
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from pancakes_tui.engine.errors import InputError, PancakesError
from pancakes_tui.game.methods import Algorithm, menu
from pancakes_tui.game.scene import VIEWS
from pancakes_tui.game.session import Method, Session
from pancakes_tui.game.walk import Walk
from pancakes_tui.game.watch_learner import LearnerShow
from pancakes_tui.game.watching import Frame, Show
from pancakes_tui.ui import keys, watch_panels
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.dialogs import Field, Form, Menu
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.panel import Panel
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.files import printable
from pancakes_tui.world.grid import GridLevel

Job = Callable[[Show], object]
FLAT_OUT = 0
SPEEDS = (1, 2, 5, 15, 60, 300, FLAT_OUT)  # steps a second
FRAME_SECONDS = 1 / 15
OWN_AGENT = "An agent of your own…"


class Watch(BoardMode):
    NAME = "Watch"
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session, prefers_overview=True)
        self.code, self.charts = Panel("code"), (Panel("chart"), Panel("second-chart"))
        self.algorithm: Algorithm | None = None
        self.show: Show | None = None
        self.frame: Frame | None = None
        self.walk: Walk | None = None
        self.trouble, self.unit, self.speed, self.is_playing = "", "", 2, False
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()
        self._job: asyncio.Future[Any] | None = None

    def body(self) -> Iterable[Widget]:
        yield Horizontal(self.board, Vertical(self.inspector, *self.charts, id="side"))
        yield self.code

    def on_mount(self) -> None:
        self.action_restart()

    def level_changed(self) -> None:
        self.action_restart()

    def solution_changed(self) -> None:
        self._queue(lambda show: None)

    @property
    def is_idle(self) -> bool:
        return self._job is None and (self._jobs.empty() or bool(self.trouble))

    def _queue(self, job: Job) -> None:
        self._jobs.put_nowait(job)

    async def _background(self, job: Callable[[], Any]) -> Any:
        """None, with the reason on screen, if the job fails."""
        self._job = running = in_background(job, self.show_busy)
        try:
            if self.frame:
                self.draw()  # the last frame, while the next is being made
            return await running
        except PancakesError as error:
            self.is_playing = False
            if self.frame and isinstance(error, InputError):
                self.complain(error)
            else:
                self.trouble = printable(str(error))
        finally:
            if self._job is running:
                self._job, self.busy = None, ""

    @work(exclusive=True)
    async def _run(self, jobs: "asyncio.Queue[Job]") -> None:
        level, method, seed = self.session.level, self.session.method, self.session.seed
        self.algorithm = algorithm = await self._background(lambda: Algorithm(method.name))
        self.show = show = algorithm and await self._background(
            lambda: algorithm.show(level, method, seed)
        )
        if show and self.unit not in show.units:
            self.unit, self.speed = show.units[1], 15 if isinstance(show, LearnerShow) else 2
        job: Job = lambda show: None  # noqa: E731
        while show:
            began, asked = monotonic(), (self.session.solution, self.view, self.pinned_time)
            frame = await self._background(partial(_framed, show, job, *asked))
            self.frame = frame or self.frame
            if frame and frame.done and self.is_playing and not self.walk:
                self.walk = await self._background(partial(self._walker, frame, show))
            job = await self._next_job(jobs, began)
        self.draw()

    async def _next_job(self, jobs: "asyncio.Queue[Job]", began: float) -> Job:
        speed = min(self.speed or 5, 5) if self.walk else self.speed
        wait = began + max(1 / speed, FRAME_SECONDS) - monotonic() if speed else 0
        if not jobs.empty():
            return jobs.get_nowait()
        if wait > 0 or not self.is_playing:
            self.draw()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait if self.is_playing else None):
                    return await jobs.get()
        if self.walk:
            self._walk_on()
            return lambda show: None
        if speed == FLAT_OUT:
            return lambda show: show.hurry(FRAME_SECONDS)
        return partial(_forward, self.unit, max(1, round(speed * FRAME_SECONDS)), FRAME_SECONDS)

    def _walker(self, frame: Frame, show: Show) -> Walk:
        return Walk(frame.mdp, show.walking_policy(), self.session.rng)

    def _walk_on(self) -> None:
        assert self.walk
        self.walk.step()
        self.is_playing &= not self.walk.is_over

    @property
    def focus_state(self) -> int:
        if self.walk:
            return self.walk.episode.state
        is_a_blur = self.is_playing and not 0 < self.speed <= 15
        if self.frame is None or is_a_blur:
            return int(self.session.level.mdp().table.starts[0])
        return self.frame.focus

    @property
    def focus_time(self) -> int:
        return self.frame.time if self.frame else 0

    @property
    def time(self) -> int:
        return self.focus_time

    @property
    def horizon(self) -> int:
        return (self.frame.mdp.horizon or 1) if self.frame else 1

    @property
    def views(self) -> tuple[str, ...]:
        return (*VIEWS[:3], *(self.frame.other_views if self.frame else ()), *VIEWS[3:])

    def hints(self) -> str:
        last = "←↑→↓ take the wheel|" * isinstance(self.show, LearnerShow)
        play = "pause" if self.is_playing else "play"
        common = "n step|u back|+- speed|m method|p set|x step size|v view|g walk|r reset"
        return f"Space {play}|{common}|{last}hjkl inspect"

    def draw(self) -> None:
        super().draw()
        frame, title = self.frame, self.algorithm.title if self.algorithm else "Watch"
        if frame is None or self.trouble:
            self.code.styles.height = 6
            self.code.show_text(
                Text(self.trouble, "bad"),
                "m chooses a method; r starts again." * bool(self.trouble),
                title=title,
            )
        if frame is None:
            self.draw_board(None)
            for panel in (self.inspector, *self.charts):
                panel.show_text()
            return
        picture = frame.other_views.get(self.view) or frame.picture
        inspection, name, summary = watch_panels.inspection(self.session.level, frame, self.cursor)
        preferred = (
            frame.action
            if self.cursor == frame.focus and frame.action is not None
            else inspection.best
        )
        action = self.action_in(frame.mdp, self.cursor, preferred)
        self.inspect(replace(inspection, action=action), name, summary)
        robot = self.walk.episode.state if self.walk else frame.robot
        if robot is not None:
            size = self.session.level.n_places
            robot += self.cursor - self.cursor % size - (robot - robot % size)
        self.draw_board(picture, action, robot=robot, marked=None if self.walk else frame.changed)
        watch_panels.draw_charts(self.charts, frame.charts)
        if not self.trouble:
            pace = (
                "flat out"
                if self.speed == FLAT_OUT
                else f"{self.speed} {self.unit}{'s' * (self.speed > 1)}/s"
            )
            state = Text.assemble(("▶ " if self.is_playing else "paused · ", "key"), (pace, "ink"))
            watch_panels.draw_code(self.code, title, frame, self.walk, state)

    def action_restart(self) -> None:
        self.follow()
        self.show = self.frame = self.walk = None
        self.trouble, self.is_playing, self._jobs = "", False, asyncio.Queue()
        self._queue(lambda show: None)
        self._run(self._jobs)
        self.draw()

    def action_run(self) -> None:
        self.is_playing = not self.is_playing and not self.trouble
        if self.is_playing and self.walk and self.walk.is_over:
            self.walk = None
        self._queue(lambda show: None)
        self.draw()

    def action_next(self) -> None:
        self.is_playing = False
        if self.walk:
            self._walk_on()
            self.draw()
        elif self.frame and self.frame.done:
            self.action_walk(playing=False)
        elif not self.trouble:
            self._queue(partial(_forward, self.unit, 1, 1.0))

    def action_back(self) -> None:
        self.is_playing, unit = False, self.unit
        if self.walk and self.walk.episode.moves:
            self.walk.episode.undo()
        elif self.walk:
            self.walk = None
        else:
            self._queue(lambda show: show.back(unit if unit in show.units else show.units[1]))
        self.draw()

    def action_unit(self) -> None:
        if self.show:
            units = self.show.units
            self.unit = units[(units.index(self.unit) - 1) % len(units)]
            self.draw()

    def action_speed(self, direction: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + direction, len(SPEEDS) - 1))]
        self._queue(lambda show: None)
        self.draw()

    def action_walk(self, playing: bool = True) -> None:
        self.follow()
        if (frame := self.frame) and not self.walk:
            self.is_playing = playing
            self._queue(lambda show: setattr(self, "walk", self._walker(frame, show)))
        else:
            self.walk, self.is_playing = None, False
            self.draw()

    def action_view(self, direction: int) -> None:
        super().action_view(direction)
        self._queue(lambda show: None)

    def action_time(self, direction: int) -> None:
        self.pinned_time = (self.time + direction) % self.horizon
        self._queue(lambda show: None)

    def action_escape(self) -> None:
        if self.busy:
            self.action_restart()
        self.is_playing = False
        super().action_escape()
        self._queue(lambda show: None)

    def _steer(self, action: int | None) -> None:
        def steer(show: Show) -> None:
            if not isinstance(show, LearnerShow):
                raise InputError("only a learner can be steered; m chooses one")
            if action is None:
                raise InputError("this level has no such move")
            show.steer(action)

        self.follow()
        self.is_playing, self.walk = False, None
        self._queue(steer)

    def action_move(self, name: str) -> None:
        level = self.session.level
        if isinstance(level, GridLevel):
            self._steer(level.actions.index(name) if name in level.actions else None)
        else:
            self.action_choose(MOVES[name][0] or -MOVES[name][1])

    def action_take(self) -> None:
        self._steer(self.board.scene.action if self.board.scene else None)

    def _use(self, method: Method | None) -> None:
        if method:
            self.session.method = method
            self.action_restart()

    def action_method(self) -> None:
        methods = menu(self.session.level)

        def chosen(title: str | None) -> None:
            if title == OWN_AGENT:
                field = {"name": Field("class", "", "FILE.py:Class")}
                self.app.push_screen(
                    Form(title, field, lambda texts: Method(Algorithm(texts["name"].strip()).name)),
                    self._use,
                )
            else:
                self._use(methods.get(title or ""))

        current = self.algorithm.title if self.algorithm else ""
        self.app.push_screen(Menu("Method", [*methods, OWN_AGENT], current=current), chosen)

    def action_parameters(self) -> None:
        if not (algorithm := self.algorithm):
            return
        old = self.session.method
        settings = self.frame.settings if self.frame else algorithm.settings(old.settings)

        def apply(new: Method | None) -> None:
            if new is None:
                return
            is_live = all(
                p.live or new.settings[p.name] == settings[p.name] for p in algorithm.parameters
            )
            if (
                is_live
                and new.policy == old.policy
                and isinstance(show := self.show, LearnerShow)
                and show.can_rewind
            ):
                self.session.method = new
                self._queue(lambda _: show.retune(new.settings))
            elif new.settings != settings or new.policy != old.policy:
                self._use(new)

        self.app.push_screen(watch_panels.parameter_form(algorithm, settings, old.policy), apply)


def _forward(unit: str, count: int, seconds: float, show: Show) -> None:
    deadline = monotonic() + seconds
    for _ in range(count):
        if (
            not show.forward(unit if unit in show.units else show.units[1], seconds)
            or monotonic() > deadline
        ):
            break


def _framed(show: Show, job: Job, *asked: Any) -> Frame:
    job(show)
    with np.errstate(invalid="ignore", over="ignore"):
        return show.frame(*asked)

"""Runs a `Demo` in the background and keeps its latest `Frame`.

Keys queue up jobs, and one worker runs them in turn. Nothing else touches the demo, so it needs no
lock. Starting again means a new projector, so an abandoned job has nothing to spoil.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from pancakes_tui.engine.errors import InputError, PancakesError, printable
from pancakes_tui.game.watch.demo import Demo, Frame
from pancakes_tui.game.watch.methods import Algorithm
from pancakes_tui.game.watch.walk import Walk
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.modes.board_mode import BoardMode

T = TypeVar("T")
Job = Callable[[Demo[Any]], object]
FLAT_OUT = 0
SPEEDS = (1, 2, 5, 15, 60, 300, FLAT_OUT)  # steps a second
WALKING_SPEED = 5
RESULT_SECONDS = 1.0  # a planner's last frame stays up this long before the robot sets off
FRAME_SECONDS = 1 / 15
HURRIED_FRAME_SECONDS = 1 / 4  # drawing is what a key has to wait behind


def _nothing(demo: Demo[Any]) -> None:
    """The job of making a fresh frame."""


class Projector:
    def __init__(self, viewer: BoardMode, unit: str = "", speed: int = 0) -> None:
        self.viewer, self._session = viewer, viewer.session
        self.level, self.method = self._session.level, self._session.method
        self.unit, self.speed, self.is_playing, self.trouble = unit, speed, False, ""
        self.view = ""  # until the user chooses one, that which the algorithm opens on
        self.algorithm: Algorithm | None = None
        self.demo: Demo[Any] | None = None
        self.frame: Frame | None = None
        self.walk: Walk | None = None
        self._jobs: deque[Job] = deque()
        self._is_running = False
        self._pause: asyncio.Task[None] | None = None

    def queue(self, job: Job = _nothing) -> None:
        self._jobs.append(job)
        if self._pause:
            self._pause.cancel()
        if not (self._is_running or self.trouble):
            self._is_running = True
            self.viewer.app.run_worker(self._run(), group="watch")

    def forward(self) -> None:
        self.queue(lambda demo: demo.forward(self.unit, 1.0))

    def begin_walk(self) -> None:
        def begin(demo: Demo[Any]) -> None:
            self.walk = Walk(demo.mdp, demo.walking_policy(), self._session.rng)

        self.queue(begin)

    def walk_on(self, walk: Walk) -> None:
        extra = len(walk.episode.moves) // 30 if self.is_playing else 0  # a long walk speeds up
        for _ in range(1 + extra):
            walk.step()
        self.is_playing &= not walk.is_over

    async def _run(self) -> None:
        """Until there is nothing left to do."""
        try:
            demo = self.demo = self.demo or await self._start()
            while self._jobs:
                began = monotonic()
                await self._do(demo, self._jobs.popleft())
                await self._plan(began)
        except PancakesError as error:
            self.trouble, self.is_playing = printable(str(error)), False
            self.viewer.draw()
        self._is_running = False

    async def _start(self) -> Demo[Any]:
        method, seed = self.method, self._session.seed
        self.algorithm = await self._work(partial(Algorithm, method.name))
        demo = await self._work(partial(self.algorithm.demo, self.level, method, seed))
        if self.unit not in demo.units:
            self.unit, self.speed = demo.units[1], demo.usual_speed
        return demo

    async def _work(self, work: Callable[[], T]) -> T:
        future = in_background(work, lambda words: self.viewer.show_busy(words))
        if self.is_playing and self.speed == FLAT_OUT:
            self.viewer.draw()  # the last frame, while the next is being made
        try:
            return await future
        finally:
            self.viewer.show_busy("")

    async def _do(self, demo: Demo[Any], job: Job) -> None:
        asked = self._session.solution, self.view, self.viewer.pinned_time

        def framed() -> Frame:
            job(demo)
            return demo.frame(*asked)

        try:
            self.frame = await self._work(framed)
        except InputError as error:
            self.viewer.complain(error)

    async def _plan(self, began: float) -> None:
        """Draws the frame and, while playing, queues the next job when it is due."""
        is_done = self.frame is not None and self.frame.done and not self.walk
        speed = min(self.speed or WALKING_SPEED, WALKING_SPEED) if self.walk else self.speed
        if self.is_playing and speed == FLAT_OUT and not (self._jobs or is_done):
            self.queue(lambda demo: demo.hurry(HURRIED_FRAME_SECONDS, lambda: bool(self._jobs)))
            return
        self.viewer.draw()
        if self.is_playing and not self._jobs:
            due = began + (RESULT_SECONDS if is_done else max(1 / speed, FRAME_SECONDS))
            self._pause = asyncio.create_task(self.viewer.game.sleep(due - monotonic()))
            await asyncio.wait([self._pause])
        if self._jobs or not self.is_playing:
            return
        if is_done:
            self.begin_walk()
        elif self.walk:
            self.walk_on(self.walk)
            self.queue()
        else:
            self.queue(partial(_several, self.unit, max(1, round(speed * FRAME_SECONDS))))


def _several(unit: str, count: int, demo: Demo[Any]) -> None:
    deadline = monotonic() + FRAME_SECONDS
    for _ in range(count):
        demo.forward(unit, FRAME_SECONDS)
        if monotonic() > deadline:
            break

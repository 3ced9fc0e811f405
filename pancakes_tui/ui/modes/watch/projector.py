"""Runs a `Show` in the background and keeps its latest `Frame`.

Keys queue up jobs, and one task runs them in turn. Nothing else touches the show, so it needs no
lock. Starting again means a new projector, so an abandoned job has nothing to spoil.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Protocol, TypeVar

from pancakes_tui.engine.errors import InputError, PancakesError, printable
from pancakes_tui.game.session import Session
from pancakes_tui.game.watch.demonstration import Frame, Show
from pancakes_tui.game.watch.methods import Algorithm
from pancakes_tui.game.watch.walk import Walk
from pancakes_tui.ui.background import in_background

T = TypeVar("T")
Job = Callable[[Show], object]
FLAT_OUT = 0
SPEEDS = (1, 2, 5, 15, 60, 300, FLAT_OUT)  # steps a second
WALKING_SPEED = 5
RESULT_SECONDS = 1.0  # a planner's last frame stays up this long before the robot sets off
FRAME_SECONDS = 1 / 15
HURRIED_FRAME_SECONDS = 1 / 4  # drawing is what a key has to wait behind


class Viewer(Protocol):
    pinned_time: int | None

    @property
    def view(self) -> str: ...
    def draw(self) -> None: ...
    def show_busy(self, words: str) -> None: ...
    def complain(self, error: object) -> None: ...


class Nobody:
    """The viewer while the user is in another mode."""

    pinned_time: int | None = None
    view = "values"

    def draw(self) -> None: ...
    def show_busy(self, words: str) -> None: ...
    def complain(self, error: object) -> None: ...


def _nothing(show: Show) -> None:
    """The job of making a fresh frame."""


class Projector:
    def __init__(self, session: Session, viewer: Viewer, unit: str = "", speed: int = 0) -> None:
        self._session, self.viewer = session, viewer
        self.level, self.method = session.level, session.method
        self.unit, self.speed, self.is_playing = unit, speed, False
        self.algorithm: Algorithm | None = None
        self.show: Show | None = None
        self.frame: Frame | None = None
        self.walk: Walk | None = None
        self.trouble = ""
        self.is_waiting = False  # for a key or for the clock, with nothing left to do
        self._jobs: asyncio.Queue[Job] = asyncio.Queue()

    def queue(self, job: Job = _nothing) -> None:
        self.is_waiting = bool(self.trouble)
        self._jobs.put_nowait(job)

    def park(self) -> None:
        """Pauses, and keeps the run for when the user comes back."""
        self.viewer, self.is_playing = Nobody(), False

    def forward(self) -> None:
        self.queue(lambda show: show.forward(self.unit, 1.0))

    def begin_walk(self) -> None:
        def begin(show: Show) -> None:
            self.walk = Walk(show.mdp, show.walking_policy(), self._session.rng)

        self.queue(begin)

    def walk_on(self, walk: Walk) -> None:
        extra = len(walk.episode.moves) // 30 if self.is_playing else 0  # a long walk speeds up
        for _ in range(1 + extra):
            walk.step()
        self.is_playing &= not walk.is_over

    async def run(self) -> None:
        session, method = self._session, self.method
        try:
            self.algorithm = await self._work(partial(Algorithm, method.name))
            show = await self._work(partial(self.algorithm.show, self.level, method, session.seed))
            if self.unit not in show.units:
                self.unit, self.speed = show.units[1], show.usual_speed
            self.show = show
            job: Job = _nothing
            while True:
                began = monotonic()
                await self._do(show, job)
                job = await self._next_job(began)
        except PancakesError as error:
            self.trouble, self.is_playing, self.is_waiting = printable(str(error)), False, True
            self.viewer.draw()

    async def _work(self, work: Callable[[], T]) -> T:
        future = in_background(work, lambda words: self.viewer.show_busy(words))
        if self.is_playing and self.speed == FLAT_OUT:
            self.viewer.draw()  # the last frame, while the next is being made
        try:
            return await future
        finally:
            self.viewer.show_busy("")

    async def _do(self, show: Show, job: Job) -> None:
        asked = self._session.solution, self.viewer.view, self.viewer.pinned_time

        def framed() -> Frame:
            job(show)
            return show.frame(*asked)

        try:
            self.frame = await self._work(framed)
        except InputError as error:
            self.viewer.complain(error)
        if (
            self.frame
            and self.frame.done
            and self.is_playing
            and not self.walk
            and self._jobs.empty()
        ):
            self.viewer.draw()
            await asyncio.sleep(RESULT_SECONDS)
            if self.is_playing and self._jobs.empty():
                self.begin_walk()

    async def _next_job(self, began: float) -> Job:
        speed = min(self.speed or WALKING_SPEED, WALKING_SPEED) if self.walk else self.speed
        if self.is_playing and speed == FLAT_OUT and self._jobs.empty():
            return lambda show: show.hurry(HURRIED_FRAME_SECONDS, lambda: not self._jobs.empty())
        self.viewer.draw()
        self.is_waiting = self._jobs.empty()
        wait = began + max(1 / (speed or 1), FRAME_SECONDS) - monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(wait if self.is_playing else None):
                return await self._jobs.get()
        self.is_waiting = False
        if self.walk:
            self.walk_on(self.walk)
            return _nothing
        return partial(_several, self.unit, max(1, round(speed * FRAME_SECONDS)))


def _several(unit: str, count: int, show: Show) -> None:
    deadline = monotonic() + FRAME_SECONDS
    for _ in range(count):
        show.forward(unit, FRAME_SECONDS)
        if monotonic() > deadline:
            break

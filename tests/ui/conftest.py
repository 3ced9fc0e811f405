import asyncio
from concurrent.futures import wait
from contextlib import asynccontextmanager

import pytest
from rich.cells import cell_len
from textual import events, messages
from textual.keys import _character_to_key

from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.session import Method, Session
from pancakes_tui.ui.app import PancakesApp
from pancakes_tui.ui.background import unfinished
from pancakes_tui.world.level import Level

ROUTINE = (events.Callback, events.Idle, events.Timer, messages.InvokeLater)


class Clock:
    """Time stands still until a test lets it pass."""

    def __init__(self):
        self._tick = asyncio.Event()

    async def __call__(self, seconds):
        await self._tick.wait()

    def tick(self):
        self._tick.set()
        self._tick.clear()


class Player:
    """Drives the app by keys and mouse, and reads the screen."""

    def __init__(self, app, pilot, heard):
        self.app, self.pilot, self.session, self._heard = app, pilot, app.session, heard

    def __repr__(self):
        return f"\n{self.text}"

    @property
    def mode(self):
        return self.app.mode

    async def tap(self, key):
        """As `pilot.press`, without its wait for the processor to fall idle."""
        self.app.post_message(
            events.Key(
                _character_to_key(key) if len(key) == 1 else key,
                key if len(key) == 1 else {"space": " "}.get(key),
            )
        )
        await self.pilot.pause(0)

    async def press(self, keys):
        for key in keys.split():
            await self.tap(key)
            await self.settle()

    async def type(self, text):
        """Replaces the text of the field in focus."""
        await self.press("end ctrl+u")
        for character in text:
            await self.tap(character)

    async def _next_frame(self):
        await self.pilot.pause(0)
        self.app.call_after_refresh((drawn := asyncio.Event()).set)
        waits = [asyncio.create_task(one.wait()) for one in (drawn, self.app._exception_event)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for one in waits:
            one.cancel()
        if self.app._exception:
            raise self.app._exception

    async def _stirs(self):
        """Waits for the jobs in hand and the next frame. True if anything has happened."""
        self._heard.clear()
        jobs = list(unfinished)
        await asyncio.to_thread(wait, jobs)
        await self._next_frame()
        return jobs or unfinished or any(not isinstance(one, ROUTINE) for one in self._heard)

    async def until(self, condition):
        """Lets time pass, a frame at a time."""
        async with asyncio.timeout(120):
            while not condition():
                self.app.sleep.tick()
                await self._next_frame()

    async def settle(self):
        """Waits until the app is idle, which it never is while a learner goes flat out."""
        async with asyncio.timeout(120):
            while await self._stirs() and not self._is_flat_out:
                pass

    @property
    def _is_flat_out(self):
        projector = self.app.projector
        return projector and projector.is_playing and projector.speed == 0

    def offset_of(self, state):
        """`state` may also be a `Spot`."""
        board = self.mode.board
        spots = [
            (x, y)
            for y in range(board.size.height)
            for x in range(board.size.width)
            if (spot := board.drawing.spot_at(x, y)) and state in (spot, spot.state)
        ]
        return board.content_region.offset + spots[len(spots) // 2]

    async def mouse(self, kind, state, button=0):
        x, y = self.offset_of(state)
        self.app.post_message(kind(None, x, y, 0, 0, button, False, False, False, x, y))
        await self.settle()

    async def click(self, words):
        """With the mouse off the board, on the last place where the words stand."""
        self.mode.board.post_message(events.Leave(self.mode.board))
        await self.settle()
        y, line = [(y, s.text) for y, s in enumerate(self.strips) if words in s.text][-1]
        await self.pilot.click(offset=(cell_len(line[: line.rindex(words)]), y))
        await self.settle()

    def text_at(self, state):
        """All that the board writes on a state."""
        drawing, lines = self.mode.board.drawing, []
        for y, line in enumerate(drawing.lines):
            own = [x for x in range(line.cell_length) if drawing.spot_at(x, y) == (state, None)]
            lines += [line.crop(own[0], own[-1] + 1).text] if own else []
        return "\n".join(lines)

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    def sees(self, words):
        return words in " ".join(self.text.split())


@pytest.fixture
def game():
    @asynccontextmanager
    async def opened(
        level="pancakes", mode="Play", size=(80, 24), agent=None, is_ascii=False, **overrides
    ):
        document = Document(level) if isinstance(level, Level) else Document.open(level)
        session = Session(document, overrides, seed=1)
        session.method = Method(*agent) if agent else Method()
        app = PancakesApp(session, mode, is_ascii)
        app.animation_level = "none"
        app.sleep, heard = Clock(), []
        async with app.run_test(size=size, notifications=True, message_hook=heard.append) as pilot:
            player = Player(app, pilot, heard)
            await player.settle()
            yield player

    return opened


@pytest.fixture(params=[(80, 24), (140, 42)], ids=["80x24", "140x42"])
def size(request):
    return request.param

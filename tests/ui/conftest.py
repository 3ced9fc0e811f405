from contextlib import asynccontextmanager
from time import monotonic

import pytest
from textual import events
from textual.keys import _character_to_key

from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.session import Method, Session
from pancakes_tui.ui.app import PancakesApp
from pancakes_tui.ui.background import is_anything_running
from pancakes_tui.world.level import Level


class Player:
    """Drives the app by keys and mouse, and reads the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot, self.session = app, pilot, app.session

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

    async def until(self, condition):
        deadline = monotonic() + 60
        while not condition():
            assert monotonic() < deadline, f"gave up waiting, on this screen:{self}"
            await self.pilot.pause(0.003)

    async def settle(self):
        """Waits until the work is done and the screen has stopped changing."""
        seen = []
        while len(seen) < 3 or len(set(seen[-3:])) > 1:
            await self.until(self._is_calm)
            await self.pilot.pause(0.004)
            seen.append("" if self.is_playing else self.text)

    @property
    def is_playing(self):
        return self.mode.NAME == "Watch" and self.mode.projector.is_playing

    def _is_calm(self):
        is_waiting = self.mode.NAME != "Watch" or self.mode.projector.is_waiting
        is_solved = self.session.solution or self.session.trouble
        return is_solved and (self.is_playing or (is_waiting and not is_anything_running()))

    def offset_of(self, state):
        board = self.mode.board
        spots = [
            (x, y)
            for y in range(board.size.height)
            for x in range(board.size.width)
            if board.painter.state_at(x, y) == state
        ]
        return board.content_region.offset + spots[len(spots) // 2]

    async def mouse(self, kind, state, button=0):
        x, y = self.offset_of(state)
        self.app.post_message(kind(None, x, y, 0, 0, button, False, False, False, x, y))
        await self.settle()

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
        async with app.run_test(size=size, notifications=True) as pilot:
            player = Player(app, pilot)
            await player.settle()
            yield player

    return opened


@pytest.fixture(params=[(80, 24), (140, 42)], ids=["80x24", "140x42"])
def size(request):
    return request.param

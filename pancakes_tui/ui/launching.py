"""Runs the app as the whole of this process."""

import asyncio
import gc
import io
import signal
import sys
from typing import NoReturn

from pancakes_tui.game.session import Session
from pancakes_tui.ui.app import PancakesApp


class NoKeyboard(io.TextIOBase):
    """Stands in for `sys.stdin`, where a user's agent would take the keys from the game."""

    def read(self, size: int | None = -1) -> NoReturn:
        raise RuntimeError("an agent cannot read the keyboard while it is watched")

    readline = read


def launch(session: Session, mode: str, is_ascii: bool) -> int:
    app = PancakesApp(session, mode, is_ascii)
    app.has_few_colours = app.console.color_system in ("standard", "256")
    # What has been imported lives for ever. Leaving it out makes collections too short to notice.
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # so that a key soon gets its turn from a background job
    sys.stdin = NoKeyboard()
    loop = asyncio.new_event_loop()

    def stop(number: int, frame: object) -> None:
        """Leaves the draft, and gives the terminal back. A second signal ends us at once."""
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(app.exit, None, 128 + number)

    for name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), stop)
    app.run(loop=loop)
    return app.return_code or 0

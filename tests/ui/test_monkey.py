"""Thousands of random keys, clicks and resizes must never raise."""

import random

import pytest
from textual import events
from textual.geometry import Size

from pancakes_tui.ui import keys
from pancakes_tui.world.loading import shipped_levels

GROUPS = (keys.EVERYWHERE, keys.BOARD, *keys.BY_MODE.values())
KEYS = [
    key
    for group in GROUPS
    for entry in group
    for names in entry.actions
    for key in names.split(",")
]
KEYS = (
    [key for key in KEYS if key not in ("q", "ctrl+c")] + ["enter", "escape"] * 5 + ["0", "9", "["]
)
EVENTS = 700


@pytest.mark.parametrize("seed", range(4))
async def test_monkey(game, seed):
    rng, modes = random.Random(seed), set()
    async with game(("apple", "gambler", "corridor", "pantry-key")[seed % 4]) as player:
        app = player.app
        player.session.lineup.runs, player.session.lineup.episodes = 2, 5
        for _ in range(EVENTS):
            draw = rng.random()
            if draw < 0.02:
                size = Size(
                    *rng.choice([(80, 24), (100, 36), (rng.randint(1, 70), rng.randint(1, 22))])
                )
                app._driver._size = size
                app.post_message(events.Resize(size, size))
            elif draw < 0.12:
                x, y = rng.randrange(app.size.width), rng.randrange(app.size.height)
                for kind in rng.choice([[events.MouseDown, events.MouseUp], [events.MouseMove]]):
                    app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
            elif draw < 0.13 and app.screen is app.mode:
                app.open_level(rng.choice(list(shipped_levels())))
            else:
                await player.tap(rng.choice(KEYS))
            modes.add(app.mode.NAME)
        assert app.is_running
    assert len(modes) >= 3

"""Thousands of random keys, clicks and resizes must never raise."""

import random
import shutil
from itertools import cycle, islice

import pytest
from textual import events
from textual.geometry import Size

from pancakes_tui import load_level
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.formats.files import drafts_folder
from pancakes_tui.formats.levels.loading import shipped_levels
from pancakes_tui.ui import keys
from pancakes_tui.world.grid_level import GridLevel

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
PUZZLES = ["missing-numbers", "weighing-odds", "patience", "every-door", "breadcrumbs"]
PUZZLES += ["hundred-pulls", "trapdoors", "first-lessons", "the-ledge"]
ROUNDS, EVENTS = 10, 80


async def meddle(player, rng, pressed=KEYS):
    app, draw = player.app, rng.random()
    if draw < 0.02:
        size = Size(*rng.choice([(80, 24), (100, 36), (rng.randint(1, 70), rng.randint(1, 22))]))
        app._driver._size = size
        app.post_message(events.Resize(size, size))
    elif draw < 0.12:
        x, y = rng.randrange(app.size.width), rng.randrange(app.size.height)
        for kind in rng.choice([[events.MouseDown, events.MouseUp], [events.MouseMove]]):
            app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
    else:
        await player.tap(rng.choice(pressed))


@pytest.mark.parametrize("seed", range(4))
async def test_monkey(game, seed):
    """A monkey soon buries itself in one mode, so each round starts it afresh in the next."""
    rng = random.Random(seed)
    for mode in islice(cycle(keys.MODES), ROUNDS):
        shutil.rmtree(drafts_folder(), ignore_errors=True)
        names = [
            name
            for name in shipped_levels()
            if mode != "Edit" or isinstance(load_level(name), GridLevel)
        ]
        agent = (rng.choice([*PLANNERS, *LEARNERS]),)
        async with game(rng.choice(names), agent=agent, is_ascii=rng.random() < 0.2) as player:
            session = player.session
            session.lineup.runs, session.lineup.episodes = 2, 5
            player.app.action_mode(mode)
            await player.pilot.pause(0)
            assert mode == player.mode.NAME
            for _ in range(EVENTS):
                await meddle(player, rng)
                assert session.solution is None or session.solution.mdp is session.level.mdp()
            await player.pilot.pause()
            assert player.app.is_running


@pytest.mark.parametrize("name", PUZZLES)
async def test_monkey_at_a_puzzle(game, name):
    """With animations, and without the keys that would leave the puzzle."""
    rng = random.Random(name)
    groups = (*keys.BOARD, *keys.BY_MODE["Puzzles"])
    own = [key for entry in groups for names in entry.actions for key in names.split(",")]
    own = [key for key in own if key != "n"] + ["enter", "6", "7", "minus", "escape"] * 3
    async with game(name, is_ascii=rng.random() < 0.3) as player:
        player.app.animation_level = "full"
        for _ in range(EVENTS):
            await meddle(player, rng, own)
            player.app.sleep.tick()
        await player.settle()
        assert player.app.is_running

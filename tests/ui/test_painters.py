"""Every painter, at any size and in every view."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pancakes_tui import load_level, solve
from pancakes_tui.formats.levels.loading import shipped_levels
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.story import pulls_of, reviewed_routes
from pancakes_tui.game.scene import VIEWS, Scene, picture_of
from pancakes_tui.ui.board.motion import frames_of, staged
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.board.painters import Painters
from pancakes_tui.ui.widgets.backup import Backup
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.palette import palette_for
from tests.making import lots

NAMES = [*shipped_levels(), "gym:Taxi-v4", "gym:FrozenLake-v1", "lots"]
PALETTE = palette_for("pancakes-dark")
RUN_TOGETHER = re.compile(r"\d-\d|\.\d+\.\d|\d%\d")


@cache
def solved(name):
    level = lots() if name == "lots" else load_level(name)
    return level.geometry, solve(level.mdp())


def scene_of(name, layout):
    geometry, solution = solved(name)
    start = solution.mdp.first_start
    action = int(solution.policy[start])
    return Scene(geometry, layout, picture_of(solution), start, True, start, start, action)


def drawn(scene, width, height, is_ascii=False):
    easel = Easel(width, height, PALETTE, is_ascii)
    return Painters().choose(scene, easel).draw(scene, easel)


@settings(max_examples=250)
@given(
    st.sampled_from(NAMES),
    st.sampled_from(VIEWS),
    st.tuples(st.integers(1, 130), st.integers(1, 50)),
    st.booleans(),
    st.integers(0, 99),
)
def test_an_episode_can_be_drawn_in_any_space(name, layout, size, is_ascii, seed):
    (geometry, solution), rng = solved(name), np.random.default_rng(seed)
    mdp, episode = solution.mdp, Episode(solution.mdp, rng)
    while not (episode.is_over or len(episode.moves) > seed % 9):
        episode.take(int(rng.choice(np.flatnonzero(mdp.offered[episode.state]))))
    routes, notes = reviewed_routes(solution, geometry, episode, None)
    state, last = episode.state, episode.moves[-1]
    scene = Scene(
        geometry,
        layout,
        picture_of(solution),
        state,
        True,
        state,
        last.state,
        last.action,
        routes=routes,
        notes=notes,
        truth=solution,
        pulls=pulls_of(episode.moves, mdp.n_actions),
    )
    drawing = drawn(staged(scene, last, seed % frames_of(scene, last)), *size, is_ascii)
    for line in drawing.lines:
        assert line.cell_length == sum(segment.cell_length for segment in line)
    for x, y in rng.integers(-2, 130, (20, 2)).tolist():
        assert (spot := drawing.spot_at(x, y)) is None or 0 <= spot.state < mdp.n_states
    inspection = Inspection(
        geometry, mdp, last.state, last.action, solution.q[last.state], v_next=solution.v_next
    )
    assert len(Backup(inspection, Easel(*size, PALETTE, is_ascii)).lines("v")) <= size[1]


@pytest.mark.parametrize("size", [(48, 17), (42, 13), (80, 31), (146, 50)], ids=str)
def test_the_robot_is_in_sight_and_numbers_stay_apart(size):
    eyes = "#4ff0ff"
    for name in NAMES:
        for layout in VIEWS:
            lines = drawn(scene_of(name, layout), *size).lines
            text = "\n".join(line.text for line in lines)
            colours = {
                c.name for line in lines for s in line for c in (s.style.color, s.style.bgcolor)
            }
            assert "🤖" in text or eyes in colours, (name, layout)
            assert not RUN_TOGETHER.search(text), (name, layout, text)


@pytest.mark.parametrize("size", [(48, 17), (80, 31), (146, 50)], ids=str)
@pytest.mark.parametrize("name", ["toll-road", "book-grid", "four-by-three", "cliff"])
def test_the_q_view_writes_all_four_values_of_the_start(name, size):
    scene = scene_of(name, "q")
    drawing, q = drawn(replace(scene, robot=None), *size), scene.picture.q[scene.shown][:4]
    own = [
        "".join(
            line.crop(x, x + 1).text
            for x in range(size[0])
            if drawing.spot_at(x, y) == (scene.shown, None)
        )
        for y, line in enumerate(drawing.lines)
    ]
    written = sorted(map(float, re.findall(r"-?\d*\.?\d+", " ".join(own))))
    assert written == pytest.approx(sorted(q), abs=0.051)


def test_the_goal_is_the_brightest_ground():
    for name in ("pancakes", "cliff", "frozen-lake", "corners", "short-stack"):
        scene = scene_of(name, "values")
        drawing = drawn(replace(scene, cursor=None), 48, 17)
        brightest = max(
            (sum(next(iter(line.crop(x, x + 1))).style.bgcolor.triplet), spot.state)
            for y, line in enumerate(drawing.lines)
            for x in range(48)
            if (spot := drawing.spot_at(x, y))
        )
        assert scene.geometry.symbol_at(brightest[1]) in "PT"

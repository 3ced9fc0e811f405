"""Small levels and MDPs for tests, by hand and at random."""

from contextlib import contextmanager
from copy import copy
from functools import cache
from importlib import import_module
from itertools import product

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from pancakes_tui import MDP, PancakesError
from pancakes_tui.engine.runtime.jit import COMPILES
from pancakes_tui.formats.levels.loading import load_level
from pancakes_tui.formats.levels.parsing import grid_from, parse_table
from pancakes_tui.world.directions import MOVES


def level(rows, **keys):
    """`rows` is the map on one line, with / between rows."""
    return grid_from({"map": rows.replace("/", "\n"), **keys})


def mdp(rows, **keys):
    return level(rows, **keys).mdp()


def always(model, name):
    return np.full(model.n_states, model.actions.index(name))


REWARDS = st.sampled_from([-3, -1, -1, 0, 0, 0.5, 1, 4])
SLIPS = [
    {},
    {},
    {"left": 0.1, "right": 0.1},
    {"back": 0.25, "stay": 0.25},
    {"overshoot": 0.5},
    {"left": 0.5, "overshoot": 0.5},
]


@st.composite
def levels(draw, most_cells=12, gammas=(0, 0.5, 0.9, 1, 1), horizons=(None, None, None, 1, 4)):
    """Valid levels that mix every rule."""
    width = draw(st.integers(1, min(4, most_cells)))
    height = draw(st.integers(1, most_cells // width))
    count = width * height
    assume(count > 1)
    cells = draw(st.lists(st.sampled_from("....#PMSxwgkD"), min_size=count, max_size=count))
    start, target = draw(st.permutations(range(count)))[:2]
    cells[start] = "S"
    if "g" in cells:
        cells[target] = "t"
    if "k" not in cells:
        cells = ["." if cell == "D" else cell for cell in cells]
    assume(cells.count("k") <= 2)
    sides = [[c, c + 1] for c in range(count) if (c + 1) % width] + [
        [c + width, c] for c in range(count - width)
    ]
    keys = {
        "gamma": draw(st.sampled_from(gammas)),
        "horizon": draw(st.sampled_from(horizons)),
        "step_reward": draw(st.sampled_from([-1, -1, 0, -0.04])),
        "bump_reward": draw(st.sampled_from([None, None, -2, 0])),
        "actions": draw(
            st.just(list(MOVES)[:4])
            | st.lists(st.sampled_from(list(MOVES)), min_size=1, max_size=4, unique=True)
        ),
        "blocked": draw(st.sampled_from(["bump", "forbid"])),
        "tiles_act": draw(st.sampled_from(["on-entry", "on-exit"])),
        "origin": draw(st.sampled_from(["bottom-left", "top-left"])),
        "slip": draw(st.sampled_from(SLIPS)),
        "fences": draw(st.lists(st.sampled_from(sides), max_size=2)),
        "tiles": {
            "x": {"reward": draw(REWARDS), "reward_sd": draw(st.sampled_from([0, 2]))},
            "w": {"wind": draw(st.lists(st.integers(-2, 2), min_size=2, max_size=2))},
            "g": {"goto": "t", "reward": draw(REWARDS)},
            "t": {"once": draw(st.booleans()), "reward": draw(REWARDS)},
            "k": {"once": True, "reward": draw(REWARDS), "start": draw(st.booleans())},
            "D": {"needs": "k"},
        },
    }
    rows = "/".join("".join(cells[top : top + width]) for top in range(0, count, width))
    made = level(rows, **keys)
    try:
        made.mdp()
    except PancakesError:
        assume(False)
    return made


@st.composite
def tangles(draw, gammas=(1,)):
    """Tiny MDPs full of loops that gain, lose, break even or pay nothing. The last state ends."""
    n, actions = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    P, R = np.zeros((actions, n + 1, n + 1)), np.zeros((n + 1, actions))
    for state in range(n):
        for action in range(actions):
            reached = draw(st.lists(st.integers(0, n), min_size=1, max_size=2))
            np.add.at(P[action, state], reached, 1 / len(reached))
            R[state, action] = draw(st.sampled_from([-2, -1, -1, 0, 0, 0, 1]))
    return MDP.from_arrays(P, R, draw(st.sampled_from(gammas)), start=0)


@contextmanager
def compiling(compiles):
    token = COMPILES.set(compiles)
    try:
        yield
    finally:
        COMPILES.reset(token)


def lots(size=4):
    """Two lots of cars, named by their axes. A car can be moved, and each day one is rented."""
    rows = ["state,action,next,probability,reward"]
    for a, b, moved in product(range(size), range(size), (-1, 0, 1)):
        if 0 <= a - moved < size and 0 <= b + moved < size:
            here, there = f"north={a} south={b}", (a - moved, b + moved)
            rented = f"north={max(0, there[0] - 1)} south={there[1]}"
            rows.append(f"{here},{moved},{rented},0.5,{10 * (there[0] > 0) - abs(moved)}")
            rows.append(f"{here},{moved},north={there[0]} south={there[1]},0.5,{-abs(moved)}")
    return parse_table("\n".join(rows), "Lots").overridden(gamma=0.9, start="north=1 south=2")


@cache
def _prepared(source):
    made = load_level(source)
    kind = made.puzzle.kind
    attempt = getattr(import_module(f"pancakes_tui.game.puzzles.{kind}"), f"{kind.title()}Attempt")
    return attempt(made, made.puzzle, np.random.default_rng(0))


def attempt_at(source):
    """A fresh attempt at a level's puzzle."""
    attempt = copy(_prepared(source))
    attempt.restart()
    return attempt

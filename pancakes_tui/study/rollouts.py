"""Episodes of a level, from a policy or a list of moves, as people name them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.policies import with_noise
from pancakes_tui.engine.model.trajectories import Trajectory, follow_moves, follow_policy
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.world.directions import STOP, find_action
from pancakes_tui.world.level import Level

Follower = Callable[[Generator, int], Trajectory]  # given the most steps


def follower(level: Level, moves: str | None, policy: str | None, epsilon: float) -> Follower:
    mdp = level.mdp()
    if moves is None:
        chances = with_noise(mdp, read_policy(level, policy or "optimal"), epsilon)
        return partial(follow_policy, mdp, chances)
    if policy or epsilon:
        raise InputError("--moves fixes every action, so it takes no --policy or --epsilon")
    with inside("--moves"):
        words = filter(None, map(str.strip, moves.split(",")))
        script = [find_action(mdp.actions, word) for word in words]
    return partial(follow_moves, mdp, script, unsaid=STOP)


def roll_out(follow: Follower, episodes: int, max_steps: int, seed: int) -> Iterator[Trajectory]:
    rng = np.random.default_rng(seed)
    for index in range(episodes):
        report("rolling out", index / episodes)
        yield follow(rng, max_steps)

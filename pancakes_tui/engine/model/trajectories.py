"""Trajectories S₀ A₀ R₁ S₁ …, drawn from a policy or a list of moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Table, row_of, sample_action, take_step
from pancakes_tui.engine.runtime.jit import fitted


class Trajectory(NamedTuple):
    states: list[int]  # from S₀, so one more than there are steps
    actions: list[int]
    rewards: list[float]
    terminated: bool


def returns(rewards: Sequence[float], gamma: float) -> list[float]:
    """G₀, G₁, … and a last 0, from G_t = R_{t+1} + γ G_{t+1}."""
    backwards = [0.0]
    for reward in reversed(rewards):
        backwards.append(reward + gamma * backwards[-1])
    return backwards[::-1]


def fill_trajectory(
    table: Table, policy: Floats, rng: Generator, states: Ints, actions: Ints, rewards: Floats
) -> tuple[int, bool]:
    """Fills the arrays from `states[0]`. Gives the number of steps, and whether they ended."""
    for t in range(len(actions)):
        actions[t] = sample_action(policy, row_of(table, states[t], t), rng)
        step = take_step(table, states[t], t, actions[t], rng)
        states[t + 1], rewards[t] = step.next_state, step.reward
        if step.ends:
            return t + 1, True
    return len(actions), False


def follow_policy(mdp: MDP, policy: Floats, rng: Generator, max_steps: int) -> Trajectory:
    states, actions = np.empty(max_steps + 1, dtype=np.int64), np.empty(max_steps, dtype=np.int64)
    rewards = np.empty(max_steps)
    states[0] = mdp.reset(rng)
    n, ended = fitted(fill_trajectory, max_steps)(mdp.table, policy, rng, states, actions, rewards)
    return Trajectory(states[: n + 1].tolist(), actions[:n].tolist(), rewards[:n].tolist(), ended)


def follow_moves(
    mdp: MDP, moves: Sequence[int], rng: Generator, max_steps: int, unsaid: str
) -> Trajectory:
    """Stops when the moves or the episode do. The action `unsaid`, where forced, needs no move."""
    actions: list[int] = []
    states, rewards, ended = [mdp.reset(rng)], [], False
    script = list(reversed(moves))
    while not ended and len(actions) < max_steps:
        offered = [mdp.actions[action] for action in np.flatnonzero(mdp.offered[states[-1]])]
        if offered == [unsaid]:
            script.append(mdp.actions.index(unsaid))
        if not script:
            break
        action = script.pop()
        if not mdp.offered[states[-1], action]:
            raise InputError(
                f"move {len(actions) + 1}: {mdp.place(states[-1])} does not offer "
                f"{mdp.actions[action]}, only {', '.join(offered)}"
            )
        step = take_step(mdp.table, states[-1], len(actions), action, rng)
        states.append(step.next_state)
        actions.append(action)
        rewards.append(step.reward)
        ended = step.ends
    return Trajectory(states, actions, rewards, ended)

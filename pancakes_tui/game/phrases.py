"""Moves and routes in plain words."""

from collections.abc import Sequence

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.notation import counted, number
from pancakes_tui.world.grid import Grid


def move_words(mdp: MDP, state: int, action: int, v_next: Floats, is_brief: bool = False) -> str:
    """Such as `costs 1, then 5 to come`. Where it has several outcomes, these are their means."""
    outcomes, reward = mdp.outcomes(state, action), mdp.r[state, action]
    now = f"{'pays' if reward > 0 else 'costs'} {number(abs(reward))}" if reward else "is free"
    if all(outcome.ends for outcome in outcomes):
        return f"{now}, and ends"
    ahead = sum(o.probability * v_next[o.next_state] for o in outcomes if not o.ends)
    later = "?" if np.isnan(ahead) else "~" * (len(outcomes) > 1) + number(ahead)
    later = later if mdp.gamma == 1 else f"{number(mdp.gamma, 4)} × {later}"
    return f"{now}, then {later}" if is_brief else f"{now}, then {later} to come"


def route_words(grid: Grid, route: Sequence[Step]) -> str:
    """What the robot does, such as `ends at the biscuit after 2 steps`."""
    if not (route and route[-1].ends):
        return "never finishes"
    tile = grid.tile_at(route[-1].next_state)
    name = tile.called(grid.symbol_at(route[-1].next_state))
    where = f"ends at the {name}" if tile.terminal else "runs out of time"
    return f"{where} after {counted(len(route), 'step')}"

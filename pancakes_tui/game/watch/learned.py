"""What a learner has learned, as the board shows it."""

from dataclasses import replace

import numpy as np

from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.learning.learner import Estimates
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import row_max, tied_best
from pancakes_tui.game.routes import greedy_route
from pancakes_tui.game.scene import Picture, Pulls, Route, Scene
from pancakes_tui.study.comparison import Result
from pancakes_tui.world.geometry import Geometry


def learned_picture(mdp: MDP, estimates: Estimates, visits: Ints, rows: slice) -> Picture:
    q, v, policy = (None if table is None else table[rows].copy() for table in estimates)
    acts, best = mdp.has_actions, None if policy is None else tied_best(policy, mdp.offered)
    known = row_max(visits[rows]) > 0
    if q is not None:
        best = tied_best(q, mdp.offered) if best is None else best
        return Picture("max Q", row_max(q), acts, "Q", q, best, known=known)
    if v is not None:
        return Picture("V", v, acts, best=None if policy is None else policy > 0, known=known)
    if policy is not None:
        return Picture("max π", row_max(policy), acts, best=best, known=known)
    return Picture("no values", np.full(mdp.n_states, np.nan), np.zeros_like(acts))


def learned_scene(geometry: Geometry, result: Result) -> Scene:
    """What the first run learned: its policy and route, or for a predictor, its values."""
    run, start = result.first.run, result.first.run.mdp.first_start
    picture = learned_picture(run.mdp, run.estimates, run.visits, slice(run.mdp.n_states))
    counts = run.visits[start].astype(float)
    scene = Scene(
        geometry, "values", picture, start, pulls=Pulls(counts, *np.full((2, len(counts)), np.nan))
    )
    if run.learner.takes_policy:
        return scene
    return replace(scene, layout="arrows", routes=[Route(greedy_route(run))])

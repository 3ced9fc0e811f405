"""An episode as the board tells it: the way taken, the best way, and what each fork cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import advised, judge
from pancakes_tui.game.routes import MOST_DRAWN_STEPS, likely_route
from pancakes_tui.game.scene import Note, Picture, Pulls, Route, picture_of
from pancakes_tui.notation import squeezed
from pancakes_tui.world.geometry import Geometry


def trail_of(moves: Sequence[Step]) -> Route:
    return Route(moves[-MOST_DRAWN_STEPS:])


def reviewed_routes(
    solution: Solution, geometry: Geometry, episode: Episode, reviewed: int | None
) -> tuple[list[Route], dict[int, Note]]:
    """The best way leaves from the move under review, or else from the first mistake."""
    first = max(
        0,
        (len(episode.moves) if reviewed is None else reviewed + MOST_DRAWN_STEPS // 2)
        - MOST_DRAWN_STEPS,
    )
    moves, costs = episode.moves[first:][:MOST_DRAWN_STEPS], defaultdict[int, float](float)
    wrong = [(move, cost) for move in moves if (cost := judge(solution, move).mistake)]
    for move, cost in wrong:
        costs[move.state % geometry.n_places] += cost
    routes = [
        Route(moves, "trail", "your path"),
        Route([move for move, _ in wrong], "mistake", "a mistake"),
    ]
    fork = episode.moves[reviewed] if reviewed is not None else wrong[0][0] if wrong else None
    if fork:
        taken = {move.state: move.action for move in episode.moves}

        def choices(state: int, time: int) -> Bools:
            """Where the player's own move is as good as any, it is the best way too."""
            best = advised(solution.at(time))[state]
            is_own = state in taken and best[taken[state]]
            return np.asarray(np.arange(len(best)) == (taken[state] if is_own else best.argmax()))

        way = likely_route(solution.mdp, choices, solution.by_time[0], fork.state, fork.time)
        routes.append(Route(way, "best", "the best path"))
    notes = {
        place: Note(f"✗ cost {squeezed(cost, 5)}", "mistake", f"✗{squeezed(cost, 3)}")
        for place, cost in costs.items()
    }
    return routes, notes


def pulls_of(steps: Sequence[Step], n_arms: int) -> Pulls:
    arms = np.array([s.action for s in steps], dtype=int)
    rewards = np.array([s.reward for s in steps])
    counts, sums, squares = (
        np.bincount(arms, rewards**power, n_arms).astype(float) for power in range(3)
    )
    return Pulls(counts, sums, squares)


@lru_cache(maxsize=1)
def advised_picture(optimum: Solution, knows_v: bool = True, knows_q: bool = True) -> Picture:
    """The optimum, with no arrow that only marks time. Symbols not yet met are put in words."""
    picture = picture_of(optimum)
    names = picture.v_name if knows_v else "values", picture.q_name if knows_q else "Q-values"
    return replace(
        picture, v_name=names[0], q_name=names[1], best=advised(optimum), scale=picture.span
    )

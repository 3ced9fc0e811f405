"""Chooses among the strategies, by the structure of the equations and by how the work goes."""

from collections.abc import Callable

import numpy as np

from pancakes_tui.engine.analysis.components import components
from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.analysis.undiscounted import finite_part
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman
from pancakes_tui.engine.model.policies import row_any
from pancakes_tui.engine.model.selection import selected
from pancakes_tui.engine.solver.exact import exactly, with_hopeless
from pancakes_tui.engine.solver.free_loops import FreeLoops
from pancakes_tui.engine.solver.proof import Proven
from pancakes_tui.engine.solver.ranked import Ranked
from pancakes_tui.engine.solver.rounds import by_rounds
from pancakes_tui.engine.solver.search import Search
from pancakes_tui.engine.solver.structure import (
    in_stages,
    is_deterministic,
    is_like_a_map,
    is_sparse,
)
from pancakes_tui.engine.solver.units import in_own_unit

# Inverting so few equations takes a millisecond, which leaves no other strategy anything to save.
FEW_EQUATIONS = 200
# What a strategy may spend on its first try: backups of each state, and rounds.
LONG_WAVE, SHORT_WAVE, ROUNDS = 400, 60, 40


def optimum(bellman: Bellman) -> Proven:
    """Of equations in which no loop gains."""
    if bellman.n_states > FEW_EQUATIONS:
        if is_like_a_map(bellman):
            return _with_loops(bellman, [], is_map=True)
        if bellman.has_endings and bellman.gamma > 0:
            return _from_the_end(bellman)
    return _with_loops(bellman, [], is_map=False)


def _from_the_end(bellman: Bellman) -> Proven:
    """A state that leads to no loop needs one backup. The others are solved a stage at a time."""
    found, policy = components(bellman), np.full(bellman.n_states, NO_ACTION)
    # +∞ stands for "not yet known", as it spreads to whatever depends on it.
    v = np.append(np.where(row_any(bellman.usable()), np.inf, 0), 0)
    bellman.sweep(found.order, v, policy, margin=0.0)
    if not len(left := found.order[v[found.order] == np.inf]):
        return Proven(v, policy, 0.0, "backward")
    left, stages = in_stages(left, found.label)
    answer, error = _with_loops(selected(bellman, left, v), stages, is_map=False), np.zeros(len(v))
    v[left], policy[left] = answer.v[:-1], answer.policy
    error[left] = np.broadcast_to(answer.error, len(answer.v))[:-1]
    return Proven(v, policy, error, answer.method)


def _with_loops(bellman: Bellman, stages: list[Ints], is_map: bool) -> Proven:
    if bellman.n_states <= FEW_EQUATIONS:
        return exactly(finite_part(bellman))
    if is_map and is_deterministic(bellman):
        return _by_search(bellman, stages, is_map)  # whole numbers stay whole
    answer = _by_search(in_own_unit(bellman), stages, is_map)
    return answer._replace(v=answer.v * bellman.unit, error=answer.error * bellman.unit)


def _by_search(bellman: Bellman, stages: list[Ints], is_map: bool) -> Proven:
    search = Search(bellman, stages)
    # Where every step costs, the ranking finds any dead end, and as a rule there is none.
    if len(search.states) and (bellman.gamma < 1 or (is_map and search.proof.bounds_steps)):
        ranked = Ranked(search)
        if answer := _iterate(ranked, is_map):
            return answer
        if not ranked.meets_dead_ends:
            return exactly(finite_part(bellman), search.policy)
    return _after_analysis(bellman, stages, is_map)


def _after_analysis(bellman: Bellman, stages: list[Ints], is_map: bool) -> Proven:
    """For γ = 1, where there may be dead ends and free loops."""
    part = finite_part(bellman)
    graph, allowed = part.policies.graph, part.policies.allowed
    if not allowed.any():
        return exactly(part)
    loops = FreeLoops.among(graph, part.idle)
    safe = loops.collapsed(allowed) if loops else bellman.only(allowed)
    search = Search(safe, stages)
    if not is_map:
        search.policy = (Graph(safe) if loops else graph).heading(safe.usable())
    if is_map and not search.proof.bounds_steps:
        # If a wave cannot settle it, episodes are too long for rough evaluations to be any guide.
        answer = Ranked(search)(LONG_WAVE)
    else:
        answer = _iterate(Ranked(search), is_map)
    answer = answer or exactly(finite_part(safe) if loops else part, search.policy)
    if loops:
        answer = answer._replace(v=answer.v[loops.root], policy=loops.expanded(answer.policy))
    return with_hopeless(part, answer)


def _iterate(ranked: Ranked, is_map: bool) -> Proven | None:
    """The strategies take turns, with more patience each time round."""
    bellman = ranked.bellman

    def rounds(most: int) -> Proven | None:
        answer = by_rounds(ranked.search, most)
        if answer and (is_map or (bellman.has_endings and is_sparse(bellman))):
            ranked.steer(ranked.tolerance)
        return answer

    has_goals = is_map and bellman.has_endings and bellman.n_actions > 1
    turns: list[tuple[Callable[[int], Proven | None], int]]
    turns = [(rounds, ROUNDS), (ranked, LONG_WAVE if has_goals else SHORT_WAVE)]
    turns = turns[::-1] if is_map else turns if is_sparse(bellman) else turns[:1]
    for patience in (1, 2, 4):
        for strategy, most in turns:
            if (answer := strategy(most * patience)) or ranked.meets_dead_ends:
                return answer
    return None

"""Puts the parts together, and accepts an answer only with a proof of its accuracy."""

from dataclasses import replace

import numpy as np

from pancakes_tui.engine.analysis.improvement import optimal_policy
from pancakes_tui.engine.analysis.undiscounted import finite_part
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import ACCURACY, Solution
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.flats import steer_off_flats
from pancakes_tui.engine.solver.greedy import greedy
from pancakes_tui.engine.solver.links import Survey, survey
from pancakes_tui.engine.solver.mixing import settle_by_mixing
from pancakes_tui.engine.solver.ordering import UNRANKED, Ranking, rank_states
from pancakes_tui.engine.solver.wave import settle

# Backups per state after which policy iteration is likely to be quicker.
PATIENCE = 3000
WARM_UP = 300


def solve_large(mdp: MDP) -> Solution:
    return _by_mixing(mdp) or _by_wave(mdp) or _after_analysis(mdp)


def _by_mixing(mdp: MDP) -> Solution | None:
    if mdp.gamma == 1 or mdp.ends.any() or (v := settle_by_mixing(mdp)) is None:
        return None
    return _proven(mdp, v, _discounted_steps(mdp))


def _by_wave(mdp: MDP) -> Solution | None:
    report("ordering the states")
    found = survey(mdp)
    if not np.isfinite(steps := _most_steps(mdp, found)):
        return None
    # Where all rewards are tiny, so is the error that can be put up with.
    sizes = [abs(size) for size in (found.least_cost, found.best_ending) if 0 < abs(size) < np.inf]
    tolerance = 0.9 * ACCURACY / steps * min(1, max(sizes, default=1))
    floor = _far_from_any_goal(mdp, found) + tolerance / 100 if mdp.gamma < 1 else -np.inf
    ranking = rank_states(found, floor)
    start = np.where(mdp.has_actions, _pessimistic(mdp, found, ranking), 0)
    if mdp.gamma == 1:
        cut_off = mdp.has_actions & (ranking.rank == UNRANKED)
        if _can_fall_into(found, cut_off):
            return None
        start[cut_off] = -np.inf
    solution = None
    if mdp.is_certain:
        start = np.where(ranking.rank == UNRANKED, start, ranking.estimate)
        solution = _proven(mdp, start, steps)
    if solution is None:
        solution = _proven(mdp, _swept(mdp, found, ranking, start, tolerance, PATIENCE), steps)
    if solution and mdp.gamma < 1:
        is_sloped = mdp.has_actions & (np.abs(solution.by_time[0] - floor) > tolerance)
        steer_off_flats(mdp, found.links, solution.q, solution.policy, is_sloped)
    return solution


def _after_analysis(mdp: MDP) -> Solution:
    """For dead ends, free loops and extreme numbers. Without a proof, an exact method finishes."""
    problem = finite_part(mdp)
    policies = problem.policies
    safe = _restricted(mdp, policies.allowed)
    found = survey(safe)
    ranking, steps = rank_states(found, -np.inf), _most_steps(safe, found)
    v = np.where(policies.may_rest, 0, _pessimistic(safe, found, ranking))
    if safe.is_certain:
        v = np.maximum(v, ranking.estimate)
    if mdp.gamma == 1 and np.isfinite(steps):
        v = _swept(safe, found, ranking, v, 0.9 * ACCURACY / steps, PATIENCE)
        if proven := _proven(safe, v, steps):
            return problem.solution(proven.policy, v, proven.error)
    else:
        v = _swept(safe, found, ranking, v, 1e-12, WARM_UP)
    policy = policies.greedy_and_proper(v, np.abs(v))
    try:
        return problem.solution(*optimal_policy(policies, policy))
    except PrecisionError:
        # Being greedy in unsettled values can give a policy that takes all but for ever.
        return problem.solution(*optimal_policy(policies, policies.first_proper))


def _discounted_steps(mdp: MDP) -> float:
    return 1 / (1 - mdp.gamma) if mdp.gamma < 1 else np.inf


def _most_steps(mdp: MDP, found: Survey) -> float:
    """A bound on a good policy's expected (discounted) steps, for each unit of max(1, |v|).

    The error of v is at most its residual times the steps. If every step but the last costs at
    least c and the last pays at most k, a policy worth v takes at most 1 + (k − v) / c of them.
    """
    if found.least_cost <= 0:
        return _discounted_steps(mdp)
    return min(_discounted_steps(mdp), 1 + (max(found.best_ending, 0) + 1) / found.least_cost)


def _proven(mdp: MDP, v: Floats, steps: float) -> Solution | None:
    """The solution, if the residual of `v` proves it accurate."""
    q, policy, residual = greedy(mdp, v)
    size = np.maximum(1, np.abs(v), where=np.isfinite(v), out=np.ones(len(v)))
    error = residual * np.minimum(steps * size, _discounted_steps(mdp))
    if not np.all(error <= 0.95 * ACCURACY * size, where=mdp.has_actions):
        return None
    return Solution(mdp, v[None], chosen=policy, error=error).with_q(q)


def _far_from_any_goal(mdp: MDP, found: Survey) -> float:
    """At γ < 1, a state's value if it has nothing to head for.

    No value is below the least `assured`. With chance in play the usual one is a better guess, as
    the sweeps would otherwise climb to it everywhere, by a factor of γ at a time.
    """
    assured = found.assured[mdp.has_actions]
    if mdp.is_certain:
        return float(assured.min())
    return float(np.median(assured[:: 1 + len(assured) // 1000]))


def _pessimistic(mdp: MDP, found: Survey, ranking: Ranking) -> float:
    """A start that is too low. Sweeps correct that at once, but too high only step by step."""
    if mdp.gamma < 1:
        return _far_from_any_goal(mdp, found)
    return 4 * float(ranking.estimate[ranking.order].min(initial=0))


def _can_fall_into(found: Survey, states: Bools) -> bool:
    if not states.any():
        return False
    sources = found.links.source[np.repeat(states, np.diff(found.links.first))]
    return not states[sources].all()


def _swept(
    mdp: MDP, found: Survey, ranking: Ranking, start: Floats, tolerance: float, most: float
) -> Floats:
    rest = np.flatnonzero(mdp.has_actions & (ranking.rank == UNRANKED) & np.isfinite(start))
    order = np.concatenate([ranking.order, rest], dtype=np.int32)
    start = np.where(mdp.has_actions, start, 0)
    if not len(order):
        return start
    return settle(mdp, found.links, order, ranking.parent, start, tolerance, most)


def _restricted(mdp: MDP, allowed: Bools) -> MDP:
    """The MDP with only these actions."""
    counts = np.diff(mdp.offsets)
    kept = np.repeat(allowed.ravel(), counts)
    offsets = np.concatenate([[0], np.cumsum(counts * allowed.ravel())]).astype(np.int32)
    names = ("probability", "next_state", "reward", "ends")
    arrays = {name: getattr(mdp, name)[kept] for name in names}
    return replace(mdp, offsets=offsets, reward_sd=np.zeros(0), **arrays)

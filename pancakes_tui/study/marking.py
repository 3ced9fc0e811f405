"""Marks a policy, or a table of values, against the exact answer, as docs/commands.md says."""

from dataclasses import dataclass

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.analysis.graph import FAR, Graph
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import marked
from pancakes_tui.engine.model.values import ACCURACY, Solution
from pancakes_tui.engine.solver.scoring import start_value

USUAL_SHARE, MOST_SHARE = 1e-4, 0.05  # of the largest value: the least and the most tolerance


@dataclass(frozen=True, eq=False)
class PolicyMarks:
    start_value: float
    regret: float
    wrong: Bools  # by row: no best action is chosen
    faulty: Bools  # by row: the policy gets here, and may choose an action that is not best
    circling: Bools  # by row: it gets here, and then never ends though it should

    @property
    def optimal(self) -> bool:
        return self.regret == 0 and not (self.faulty.any() or self.circling.any())


def shortfall(solution: Solution, achieved: float) -> float:
    """How far a start value is below the optimum: 0 within the solver's accuracy, ∞ if undefined.

    Discounting can make every value tiny, so an exact solution is held to a relative accuracy.
    """
    best, starts = solution.start_value, solution.mdp.starts
    if achieved == best or best == -np.inf:
        return 0.0
    gap = best - achieved if np.isfinite(achieved) else np.inf
    size = max(np.abs(solution.v[starts]).max(), solution.mdp.bellman.unit * np.any(solution.error))
    rounding = solution.mdp.r_rounding[starts].max()
    return 0.0 if gap <= 2 * ACCURACY * size + rounding else gap


def reached_by(mdp: MDP, chosen: Bools) -> Bools:
    """The rows that an episode can come to, taking only the chosen actions."""
    if not mdp.horizon:
        return Graph(mdp.bellman).reachable(mdp.start > 0, chosen)
    by_time, slices = [mdp.start > 0], chosen.reshape(-1, *mdp.offered.shape)
    for time in range(mdp.horizon - 1):
        pairs = slices[time % len(slices)] & by_time[-1][:, None]
        goes_on = np.repeat(pairs.ravel(), np.diff(mdp.offsets)) & ~mdp.ends
        by_time.append(np.bincount(mdp.next_state[goes_on], minlength=mdp.n_states) > 0)
    return np.concatenate(by_time)


def mark_policy(solution: Solution, policy: Floats, ties_are_free: bool = False) -> PolicyMarks:
    """With `ties_are_free`, any one of a state's actions may be taken, if all of them are best."""
    mdp, ours = solution.mdp, marked(solution.mdp, solution.by_row("policy"))
    best = solution.by_row("best") | ours
    chosen = np.resize(policy > 0, best.shape)  # one that ignores time repeats
    reached, nowhere = reached_by(mdp, chosen), np.zeros(len(best), dtype=bool)
    wrong = chosen.any(axis=1) & ~(chosen & best).any(axis=1)
    faulty = reached & (chosen & ~best).any(axis=1)
    is_ours = (chosen >= ours if ties_are_free else chosen == ours)[reached].all()
    if is_ours and not faulty.any():
        return PolicyMarks(solution.start_value, 0.0, wrong, faulty, nowhere)
    try:
        achieved = start_value(mdp, policy, is_sharp=not np.any(solution.error))
    except PrecisionError:
        if not faulty.any():
            raise
        return PolicyMarks(np.nan, np.nan, wrong, faulty, nowhere)
    regret, circling = shortfall(solution, achieved), nowhere
    if not (mdp.horizon or (regret and faulty.any())):
        endless = reached & Chain.of(mdp.bellman, policy).never_ends()
        circling = endless if regret else _stalled(solution, policy, endless)
    return PolicyMarks(achieved, regret, wrong, faulty, circling)


def _stalled(solution: Solution, policy: Floats, endless: Bools) -> Bools:
    """Where a policy circles although it could do better, by less than floating point can show.

    Far from any goal, discounting makes every action tie. But going on is surely better if no step
    of the way pays less than the circling does, and the way leads to a state that is worth more.
    """
    mdp = solution.mdp
    if not (0 < mdp.gamma < 1 and endless.any()):
        return np.zeros_like(endless)
    pay = mdp.r[endless][policy[endless] > 0].max()
    floor = pay / (1 - mdp.gamma)
    # An ending gives up all later pay.
    gain = mdp.r - pay - mdp.gamma * floor * mdp.end_chance
    graph = Graph(mdp.bellman)
    safe = graph.sustainable(mdp.offered & (gain >= -mdp.r_rounding))
    margin = ACCURACY * max(abs(floor), np.abs(mdp.r).max())
    better = mdp.has_actions & (solution.v > floor + margin)
    arrives = ~Chain.following(mdp.bellman, solution.policy).never_ends()
    stalled: Bools = endless & arrives & (graph.distance(safe, better) < FAR)
    return stalled


def differences(given: Floats, truth: Floats) -> Floats:
    """|given − truth|, with 0 where nothing is given or both are the same infinity."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isnan(given) | (given == truth), 0, np.abs(given - truth))


def largest(values: Floats) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))


def tolerance_for(truth: Floats, rounding: float, is_iterate: bool) -> float:
    """An iterate is exact arithmetic, but values that have converged were stopped somewhere."""
    share = ACCURACY if is_iterate else USUAL_SHARE
    return min(max(rounding, share * largest(truth)), MOST_SHARE * largest(truth))

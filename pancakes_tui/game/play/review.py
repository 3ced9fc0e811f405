"""What each move cost, apart from luck. The account is exact: return = par − mistakes + luck."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.stars import MOST_STARS, after_hints, stake_of, stars_for_loss

IDLE_MOVES = 2  # that are forgiven
_advice: WeakKeyDictionary[Solution, Bools] = WeakKeyDictionary()


class Judgement(NamedTuple):
    mistake: float  # v*(s) − q*(s, a)
    luck: float  # r + γ v*(s′) − q*(s, a)
    best: Bools
    is_idle: bool  # it loses nothing, but gets nowhere


class Account(NamedTuple):
    total: float
    par: float
    mistakes: float
    luck: float
    wrong_moves: int
    idle_moves: int
    worst: int | None  # the move that gave most away
    stars: int
    is_unaided: bool  # perfect, with the solver hidden, and no hint or undo


def advised(optimum: Solution) -> Bools:
    """The best actions, less those that only mark time, as a free bump does at γ = 1."""
    if optimum not in _advice:
        mdp, best = optimum.mdp, optimum.best
        if mdp.gamma == 1 and not mdp.horizon and (mdp.r[best & (mdp.end_chance == 0)] >= 0).any():
            from pancakes_tui.engine.analysis.graph import Graph

            graph = Graph(mdp)
            nearer, can_repeat = graph.nearing(best)[0], graph.looping(best)[0]
            best = best & ~(can_repeat & ~nearer & nearer.any(axis=1, keepdims=True))
        _advice[optimum] = best
    return _advice[optimum]


def judge(solution: Solution, move: Step) -> Judgement:
    now, state = solution.at(move.time), move.state
    v, q = float(now.v[state]), float(now.q[state, move.action])
    ahead = 0.0 if move.ends else solution.mdp.gamma * float(now.v_next[move.next_state])
    luck = move.reward + ahead - q
    is_sure = [outcome.reward_sd for outcome in solution.mdp.outcomes(state, move.action)] == [0]
    is_fair = is_sure or abs(luck) < 1e-12 * abs(q) or np.isinf(q)
    is_best, best = now.best[state, move.action], advised(now)[state]
    is_idle = bool(is_best and not best[move.action])
    return Judgement(0.0 if is_best else v - q, 0.0 if is_fair else luck, best, is_idle)


def account(solution: Solution, episode: Episode) -> Account:
    """Of an episode that is over."""
    verdicts = [judge(solution, move) for move in episode.moves]
    weights = solution.mdp.gamma ** np.arange(len(verdicts))
    weighed = list(zip(weights, verdicts, strict=True))
    costs = [weight * verdict.mistake if weight else 0.0 for weight, verdict in weighed]
    luck = sum(weight * verdict.luck for weight, verdict in weighed)
    wrong, idle = sum(v.mistake != 0 for v in verdicts), sum(v.is_idle for v in verdicts)
    first = solution.at(episode.start_time)
    par, mistakes = float(first.v[episode.start]), float(sum(costs))
    stars = stars_for_loss(mistakes, stake_of(first, par)) if wrong else MOST_STARS
    stars = after_hints(min(stars, MOST_STARS - (idle > IDLE_MOVES)), len(episode.hints))
    had_seen = episode.saw_solver or episode.knew_answer
    had_help = had_seen or episode.was_undone or episode.was_placed or episode.hints
    worst = int(np.argmax(costs)) if mistakes else None
    return Account(
        episode.returns[0],
        par,
        mistakes,
        float(luck),
        wrong,
        idle,
        worst,
        stars,
        not (wrong or idle or had_help),
    )

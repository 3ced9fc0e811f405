"""What each move cost, apart from luck. The account is exact: return = par − mistakes + luck."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.model.policies import evenly, marked
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.stars import MOST_STARS, after_hints, stake_of, stars_for_loss

IDLE_MOVES = 2  # that are forgiven
MOST_AVERAGED = 10_000  # outcomes × horizon; beyond it, averaging would hold up the screen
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
            graph = Graph(mdp.bellman)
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


def mean_loss(solution: Solution, episode: Episode) -> float:
    """What the player's choices give away over all the runs that chance could have made of them.

    A mistake is taken to be made at any other time in that state, and all else to be perfect.
    """
    mdp, time = solution.mdp, episode.start_time
    if mdp.is_certain or len(mdp.probability) * (mdp.horizon or 1) > MOST_AVERAGED:
        return np.inf
    chosen = np.zeros((mdp.horizon or 1, *mdp.offered.shape), dtype=bool)
    for move in episode.moves:
        chosen[move.time, move.state, move.action] = True
    habits = (chosen & ~solution.by_row("best").reshape(chosen.shape)).any(axis=0)
    perfect = marked(mdp, solution.by_row("policy")).reshape(chosen.shape)
    for otherwise in (habits, perfect):
        chosen = np.where(chosen.any(axis=-1, keepdims=True), chosen, otherwise)
    policy = evenly(chosen).reshape(-1, mdp.n_actions)
    try:
        achieved = evaluate(mdp, policy).at(time).v[episode.start]
    except PrecisionError:
        return np.inf
    return float(solution.at(time).v[episode.start] - achieved) if np.isfinite(achieved) else np.inf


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
    stars = stars_for_loss(mistakes, stake := stake_of(first, par))
    if stars < MOST_STARS - 1:
        # A slip leads to choices that most runs never face. A real mistake still costs one star.
        stars = max(stars, min(stars_for_loss(mean_loss(solution, episode), stake), MOST_STARS - 1))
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

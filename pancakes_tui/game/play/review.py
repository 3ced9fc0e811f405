"""What each move cost, apart from luck. The account is exact: return = par − mistakes + luck."""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.scene import picture_of

MOST_STARS = 3


class Judgement(NamedTuple):
    mistake: float  # v*(s) − q*(s, a)
    luck: float  # r + γ v*(s′) − q*(s, a)
    best: Bools


class Account(NamedTuple):
    total: float
    par: float
    mistakes: float
    luck: float
    wrong_moves: int
    stars: int
    is_unaided: bool  # perfect, with the solver hidden and no undo


def judge(solution: Solution, move: Step) -> Judgement:
    now, state = solution.at(move.time), move.state
    v, q = float(now.v[state]), float(now.q[state, move.action])
    ahead = 0.0 if move.ends else solution.mdp.gamma * float(now.v_next[move.next_state])
    luck = move.reward + ahead - q
    is_sure = [outcome.reward_sd for outcome in solution.mdp.outcomes(state, move.action)] == [0]
    is_fair = is_sure or abs(luck) < 1e-12 * abs(q) or np.isinf(q)
    best = now.best[state]
    return Judgement(0.0 if best[move.action] else v - q, 0.0 if is_fair else luck, best)


def account(solution: Solution, episode: Episode) -> Account:
    """Of an episode that is over."""
    verdicts = [judge(solution, move) for move in episode.moves]
    weights = solution.mdp.gamma ** np.arange(len(verdicts))
    weighed = list(zip(weights, verdicts, strict=True))
    mistakes = sum(weight * verdict.mistake for weight, verdict in weighed if weight)
    luck = sum(weight * verdict.luck for weight, verdict in weighed)
    count = sum(verdict.mistake != 0 for verdict in verdicts)
    first = solution.at(episode.start_time)
    par = float(first.v[episode.start])
    # Mistakes are weighed against all that is at stake on the level.
    low, high = picture_of(first).span
    stake = max(high - low, abs(par) if np.isfinite(par) else 0)
    stars = MOST_STARS if count == 0 else 2 if mistakes <= 0.35 * stake else int(mistakes <= stake)
    is_unaided = count == 0 and not (episode.was_helped or episode.was_placed)
    return Account(episode.returns[0], par, float(mistakes), float(luck), count, stars, is_unaided)

"""Makes new equations from part of others: some states, in some order, or one policy."""

from typing import Any

import numpy as np

from pancakes_tui.engine.arrays import Floats, Ints, frozen
from pancakes_tui.engine.model.bellman import NO_ACTION, Bellman
from pancakes_tui.engine.runtime.jit import span, unsigned

EVERY_ACTION: Ints = np.zeros(0, dtype=np.int64)


def copy_rows(
    source: Bellman,
    states: Ints,
    policy: Ints,
    place: Ints,
    known: Floats,
    solves_loops: bool,
    copy: Bellman,
) -> int:
    """Gives the number of outcomes. Rows keep their length, so that branches stay predictable."""
    n, gamma, pair, size = len(states), source.gamma, unsigned(0), unsigned(0)
    for here in span(0, n):
        state = states[here]
        for action in range(copy.n_actions):
            taken = policy[unsigned(state)] if len(policy) else action
            old = unsigned(state * source.n_actions + taken)
            r, begin = source.r[old] if taken != NO_ACTION else -np.inf, size
            staying = leaving = ending = 0.0
            if r > -np.inf:
                i, end = unsigned(source.offsets[old]), unsigned(source.offsets[old + unsigned(1)])
                while i < end:
                    chance, reached = source.chance[i], source.target[i]
                    there = place[unsigned(reached)]
                    if there == n:
                        r, ending = r + gamma * chance * known[unsigned(reached)], ending + chance
                    stays = solves_loops & (reached == state)
                    moving = chance * (not stays)
                    staying, leaving = staying + (chance - moving), leaving + moving
                    copy.chance[size], copy.target[size] = moving, n if stays else there
                    i, size = i + unsigned(1), size + unsigned(1)
            if staying > 0:
                # Repeating the action until it leaves: q = r + γ (staying · q + …), solved for q.
                leaving = 1 - gamma + gamma * leaving
                scale = 1 / leaving if leaving > 0 else 0.0
                r = r * scale if leaving > 0 or r == 0 else -np.inf
                while begin < size:
                    copy.chance[begin] *= scale
                    begin += unsigned(1)
            elif size == begin:
                ending = 1.0
            if ending > 0 and not solves_loops:
                copy.end_chance[pair] = ending
            copy.r[pair] = r
            pair += unsigned(1)
            copy.offsets[pair] = size
    return size


def places_of(states: Ints, n_states: int) -> Ints:
    """By state, its place among `states`; for any other, and for the ending, their count."""
    place = np.full(n_states + 1, len(states), dtype=np.int32)
    place[states] = np.arange(len(states), dtype=np.int32)
    return place


def selected(
    bellman: Bellman,
    states: Ints,
    known: Floats | None = None,
    policy: Ints = EVERY_ACTION,
    solves_loops: bool = False,
) -> Bellman:
    """The equations of `states`, numbered in that order, for every action or only the policy's.

    To reach another state ends the episode, and pays that state's `known` value. With
    `solves_loops` the solution is the same but sweeps find it sooner; the chances then no longer
    sum to 1, and `end_chance` is left blank.
    """
    n, n_actions = len(states), 1 if len(policy) else bellman.n_actions
    room = len(bellman.chance)  # memory that is never written costs nothing
    arrays: list[Any] = [np.zeros(n * n_actions + 1, dtype=np.int32), np.empty(room)]
    arrays += [np.empty(room, dtype=np.int32), np.empty(n * n_actions), np.zeros(n * n_actions)]
    has_endings = bellman.has_endings or n < bellman.n_states
    copy = Bellman(n, n_actions, bellman.gamma, bellman.unit, has_endings, *arrays)
    size = bellman.run(copy_rows)(
        bellman,
        states.astype(np.int32, copy=False),
        policy,
        places_of(states, bellman.n_states),
        np.zeros(bellman.n_states + 1) if known is None else known,
        solves_loops,
        copy,
    )
    for array in arrays:
        frozen(array)
    return copy._replace(chance=copy.chance[:size], target=copy.target[:size])


def mixed(bellman: Bellman, policy: Floats) -> Bellman:
    """The chain of a policy that is given as π(a | s). A state where it does not act pays 0."""
    n, counts = bellman.n_states, np.diff(bellman.offsets)
    is_taken = policy > 0
    kept = np.repeat(is_taken.ravel(), counts)
    weights = np.repeat(policy[is_taken], counts[is_taken.ravel()])
    offsets = np.append(
        0, np.cumsum(counts * is_taken.ravel())[bellman.n_actions - 1 :: bellman.n_actions]
    )
    r = np.einsum("sa,sa->s", policy, np.where(is_taken, bellman.by_action(bellman.r), 0))
    end_chance = np.einsum("sa,sa->s", policy, bellman.by_action(bellman.end_chance))
    end_chance[offsets[1:] == offsets[:-1]] = 1
    arrays: list[Any] = [offsets.astype(np.int32), bellman.chance[kept] * weights]
    arrays += [bellman.target[kept], r, end_chance]
    terms = (n, 1, bellman.gamma, bellman.unit, bellman.has_endings)
    return Bellman._make((*terms, *map(frozen, arrays)))

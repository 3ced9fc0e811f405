"""What kind of MDP this is, as far as a quick look can tell."""

import numpy as np

from pancakes_tui.engine.analysis.components import components
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.model.bellman import Bellman
from pancakes_tui.engine.model.selection import places_of
from pancakes_tui.engine.runtime.jit import kernel, span

SAMPLED_STATES = 24
MOST_OUTCOMES = 64  # for each state; with more, linking the states costs more than it saves
LEAST_STAGE, MOST_STAGES = 1000, 200  # so that starting a stage costs little beside its work


@kernel
def all_outcomes(bellman: Bellman, state: int) -> range:
    first = state * bellman.n_actions
    return span(bellman.offsets[first], bellman.offsets[first + bellman.n_actions])


def two_way_share(bellman: Bellman) -> float:
    """Of the moves from some evenly spread states, the share that one move can undo."""
    n, moves, undone, state = bellman.n_states, 0, 0, 0
    for sample in range(SAMPLED_STATES):
        state = max(state, (2 * sample + 1) * n // (2 * SAMPLED_STATES))
        while state < n - 1 and len(all_outcomes(bellman, state)) == 0:
            state += 1
        for i in all_outcomes(bellman, state):
            reached = bellman.target[i]
            if reached != state and reached != n:
                moves += 1
                for j in all_outcomes(bellman, reached):
                    if bellman.target[j] == state:
                        undone += 1
                        break
    return undone / max(1, moves)


def is_sparse(bellman: Bellman) -> bool:
    return len(bellman.chance) <= MOST_OUTCOMES * bellman.n_states


def is_deterministic(bellman: Bellman) -> bool:
    return bool((bellman.chance[:64] == 1).all() and (bellman.chance == 1).all())


def is_like_a_map(bellman: Bellman) -> bool:
    """Its states have few neighbours, most moves can be undone, and few places stand out."""
    if not (is_sparse(bellman) and bellman.run(two_way_share)(bellman) > 0.6):
        return False
    if bellman.has_endings:
        return True
    best = bellman.by_action(bellman.r)[:: 1 + bellman.n_states // 100].max(axis=1)
    best = np.sort(best[best > -np.inf])
    return bool(np.isclose(best, best[len(best) // 2 :][:1], atol=0).sum() > len(best) / 2)


def in_stages(order: Ints, component: Ints) -> tuple[Ints, list[Ints]]:
    """The same states with each component together, and their new places cut between components.

    `order` is that of a depth-first search, so each stage leads only to itself and earlier ones.
    """
    places, finish = np.arange(len(order), dtype=np.int32), np.empty_like(component)
    finish[order] = places
    key = finish[component[order]]
    together = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[together])) + 1
    size = max(LEAST_STAGE, len(order) // MOST_STAGES)
    return order[together], np.split(places, firsts[np.diff(firsts // size, prepend=0) > 0])


def sweeping_order(chain: Bellman) -> Ints:
    """Depth first, if far fewer moves go against that order than against the states' own."""
    n, order = chain.n_states, components(chain).order
    source, place = np.repeat(np.arange(n), np.diff(chain.offsets)), places_of(order, n)
    weight = np.where(chain.target < n, chain.chance, 0)
    as_numbered = min(weight[chain.target > source].sum(), weight[chain.target < source].sum())
    is_better = weight[place[chain.target] > place[source]].sum() < as_numbered / 2
    return order if is_better else np.arange(n)

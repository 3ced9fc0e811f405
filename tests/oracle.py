"""Slow, independent answers: the rules walked cell by cell, every policy tried, and an LP."""

from collections import Counter
from itertools import product

import numpy as np
from scipy.optimize import linprog

COMPASS = {"north": 1j, "east": 1, "south": -1j, "west": -1, "stay": 0}
COMPASS |= {
    ns + ew: COMPASS[ns] + COMPASS[ew] for ns in ("north", "south") for ew in ("east", "west")
}
TURNS = {"left": 1j, "right": -1j, "back": -1, "stay": 0, "overshoot": 2}


class Walker:
    """Places are complex numbers: east is 1 and north is i."""

    def __init__(self, level):
        self.level = level
        rows = list(enumerate(level.map))
        rows = rows[::-1] if level.origin == "bottom-left" else rows
        self.symbols = {x - 1j * y: symbol for y, row in rows for x, symbol in enumerate(row)}
        self.places = list(self.symbols)
        self.once = [place for place in self.places if self.tile(place).once]

    def tile(self, place):
        return self.level.tiles[self.symbols[place]]

    def number(self, place, done):
        return sum(2 ** self.once.index(p) for p in done) * len(self.places) + self.places.index(
            place
        )

    def is_open(self, here, there, done):
        if there not in self.symbols or self.tile(there).wall:
            return False
        if {self.places.index(here), self.places.index(there)} in map(set, self.level.fences):
            return False
        return all(p in done for p in self.places if self.symbols[p] == self.tile(there).needs)

    def go(self, place, shift, done):
        for length, unit in ((int(shift.real), 1), (int(shift.imag), 1j)):
            for _ in range(abs(length)):
                onward = place + unit * (1 if length > 0 else -1)
                if not self.is_open(place, onward, done):
                    break
                place = onward
        return place

    def act(self, place, done):
        tile = self.tile(place)
        pays = self.level.step_reward if tile.reward is None or place in done else tile.reward
        return pays, 0 if place in done else tile.reward_sd, done | {place} if tile.once else done

    def target(self, place):
        goto = self.tile(place).goto
        return next(p for p in self.places if self.symbols[p] == goto) if goto else place

    def outcomes(self, state, action):
        """{(next state, reward, sd, ends): probability}, empty if the action is not offered."""
        level, on_exit = self.level, self.level.tiles_act == "on-exit"
        bits, cell = divmod(state, len(self.places))
        place, done = self.places[cell], {p for i, p in enumerate(self.once) if bits >> i & 1}
        tile = self.tile(place)
        if (
            tile.wall
            or (not on_exit and (tile.terminal or tile.goto))
            or (action == "stop") != tile.terminal
        ):
            return {}
        if tile.terminal or tile.goto:
            pays, sd, after = self.act(place, done)
            return {(self.number(self.target(place), after), pays, sd, tile.terminal): 1}
        free = [
            a for a in level.actions if a == "stay" or self.go(place, COMPASS[a], done) != place
        ]
        if level.blocked == "forbid" and free and action not in free:
            return {}
        slips = [(TURNS[kind], chance) for kind, chance in vars(level.slip).items()]
        found = Counter()
        for turn, chance in [*slips, (1, 1 - sum(chance for _, chance in slips))]:
            shift = COMPASS[action] * turn + complex(*tile.wind)
            stop = self.go(place, shift, done)
            if shift and stop == place and level.bump_reward is not None:
                found[state, level.bump_reward, 0, False] += chance
                continue
            pays, sd, after = self.act(place if on_exit else stop, done)
            ends = not on_exit and self.tile(stop).terminal
            found[self.number(stop if on_exit else self.target(stop), after), pays, sd, ends] += (
                chance
            )
        return {outcome: chance for outcome, chance in found.items() if chance > 1e-12}


def dense(mdp):
    """P[s, a, s'] without endings, and r[s, a]."""
    P, r = np.zeros((mdp.n_states, mdp.n_actions, mdp.n_states)), np.zeros(mdp.offered.shape)
    for state, action in np.argwhere(mdp.offered):
        for chance, reached, reward, _, ends in mdp.outcomes(state, action):
            r[state, action] += chance * reward
            P[state, action, reached] += chance * (not ends)
    return P, r.round(12)


def closure(P):
    reach = (P > 0) | np.eye(len(P), dtype=bool)
    for via in range(len(P)):
        reach |= reach[:, [via]] & reach[[via]]
    return reach


def chain_values(P, r, gamma):
    """(v, and by state whether every loop that it can reach pays only zeros)."""
    n = len(r)
    if gamma < 1:
        return np.linalg.solve(np.eye(n) - gamma * P, r), np.ones(n, dtype=bool)
    reach, leaks = closure(P), P.sum(axis=1) < 1 - 1e-9
    looping = np.array([reach[reach[s], s].all() and not leaks[reach[s]].any() for s in range(n)])
    worth = np.zeros(n)
    for state in np.flatnonzero(looping):
        members = reach[state]
        if r[members].any():
            inner, size = P[np.ix_(members, members)], members.sum()
            system = np.vstack([inner.T - np.eye(size), np.ones(size)])
            gain = np.linalg.lstsq(system, np.eye(size + 1)[-1])[0] @ r[members]
            worth[state] = np.nan if abs(gain) < 1e-9 else np.inf * gain
    v, rest = np.zeros(n), ~looping
    v[rest] = np.linalg.solve(np.eye(rest.sum()) - P[np.ix_(rest, rest)], r[rest])
    with np.errstate(invalid="ignore"):
        ahead = np.array([worth[row].sum() for row in reach])
    return v + ahead, ahead == 0


def policy_values(mdp, actions, model=None):
    P, r = model or dense(mdp)
    states = np.arange(mdp.n_states)
    return chain_values(P[states, actions], r[states, actions], mdp.gamma)


def count_policies(mdp):
    return np.prod(np.maximum(1.0, mdp.offered.sum(axis=1)))


def best_of_all_policies(mdp):
    """v*, or None if an episode can reach a loop that gains."""
    model = dense(mdp)
    best, gaining = np.full(mdp.n_states, -np.inf), np.zeros(mdp.n_states, dtype=bool)
    for actions in product(*(np.flatnonzero(row) if row.any() else [0] for row in mdp.offered)):
        v, counts = policy_values(mdp, list(actions), model)
        best, gaining = np.where(counts, np.fmax(best, v), best), gaining | (v == np.inf)
    rich = closure(model[0].sum(axis=1))[:, gaining].any(axis=1)
    return None if rich[mdp.start > 0].any() else np.where(rich, np.inf, best)


def linear_program(mdp):
    """v* at γ < 1: the least v with v ≥ r + γPv for every action."""
    P, r = dense(mdp)
    states, actions = np.nonzero(mdp.offered)
    rows = mdp.gamma * P[states, actions] - np.eye(mdp.n_states)[states]
    bounds = [(None, None) if acts else (0, 0) for acts in mdp.has_actions]
    return linprog(np.ones(mdp.n_states), rows, -r[states, actions], bounds=bounds).x


def finite_horizon(mdp):
    """v* by time step."""
    (P, r), later = dense(mdp), [np.zeros(mdp.n_states)]
    for _ in range(mdp.horizon):
        q = np.where(mdp.offered, r + mdp.gamma * P @ later[0], -np.inf)
        later.insert(0, np.where(mdp.has_actions, q.max(axis=1), 0))
    return later

"""Lays out the diagram of a small MDP: a node for each state, a dot for each action, and arrows.

The screen and `figure` both draw it. Lengths are in any unit that is the same across as down.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP, Outcome
from pancakes_tui.notation import signed

ALONG = np.linspace(0, 1, 48)[:, None]
Ways = dict[int, Outcome]  # by next state, with the mean reward


class Arrow(NamedTuple):
    outcome: Outcome
    points: Floats  # as far as the edge of the next state's node

    @property
    def words(self) -> str:
        """Its chance, unless it is certain, and its reward, unless that is 0."""
        chance, _, reward, _, ends = self.outcome
        said = [
            f"{100 * chance:.3g}%" * (chance < 1 - 1e-9),
            signed(reward) * (abs(reward) > 1e-12),
        ]
        return " ".join(filter(None, [*said, "end" * ends]))


class Branching(NamedTuple):
    """The actions of a state that have the same outcomes. A Markov chain has no dots or stems."""

    state: int
    actions: list[int]
    dot: Floats | None
    stem: Floats
    arrows: list[Arrow]

    def name(self, mdp: MDP) -> str:
        names = [mdp.actions[action] for action in self.actions]
        return f"{names[0]}…{names[-1]}" if names[2:] else "/".join(names)


class Diagram(NamedTuple):
    nodes: dict[int, Floats]  # the middle of each state
    branchings: list[Branching]


def _ways(mdp: MDP, outcomes: Iterable[Outcome]) -> Ways:
    """Here one `ends` only if the state that it leads to does not say so."""
    sums = defaultdict[int, Floats](lambda: np.zeros(3))
    for chance, state, reward, _, ends in outcomes:
        sums[state] += chance * np.array([1, reward, not ends])
    return {
        state: Outcome(
            float(p), state, float(paid / p), 0, bool(mdp.has_actions[state] and not goes_on)
        )
        for state, (p, paid, goes_on) in sums.items()
        if p > 0
    }


def _spread_out(linked: Bools, first: int) -> Floats:
    """In the unit square, with distances like those in steps: stress majorisation."""
    n = len(linked)
    steps = np.where(np.eye(n), 0, np.where(linked | linked.T, 1.0, np.inf))
    for via in range(n):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    weights = np.where(np.eye(n), 0, np.maximum(steps, 1) ** -2)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    tries = np.random.default_rng(0).normal(size=(8, n, 2))
    for _ in range(80):
        offsets = tries[:, :, None] - tries[:, None]
        gaps = norm(offsets, axis=3) + 1e-9
        tries = inverse @ ((weights * steps / gaps)[..., None] * offsets).sum(axis=2)
    at = tries[(weights * (gaps - steps) ** 2).sum(axis=(1, 2)).round(3).argmin()]
    # The long way goes across, with the first state at the top left.
    turns = np.radians(np.arange(0, 180, 3))
    spans = np.ptp(at @ np.array([np.cos(turns), np.sin(turns)]), axis=0)
    start = np.arctan2(*(at[first] - at.mean(axis=0))[::-1])
    turn = turns[(spans.round(1) + 0.01 * np.abs(np.cos(turns - start))).argmax()]
    at = at @ np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    at -= (at.max(axis=0) + at.min(axis=0)) / 2
    at *= np.where(at[first] > 1e-6, -1, 1)
    return np.asarray(0.5 + at / (2 * np.maximum(at.max(axis=0), 0.1)))


def _bezier(*points: Floats) -> Floats:
    back = 1 - ALONG
    weights = back**3, 3 * ALONG * back**2, 3 * ALONG**2 * back, ALONG**3
    return np.asarray(sum(weight * point for weight, point in zip(weights, points, strict=True)))


def _unit(way: Floats) -> Floats:
    return np.asarray(way / (norm(way) or 1))


def _left_of(way: Floats) -> Floats:
    return np.array([way[1], -way[0]])


class _Layout:
    def __init__(self, mdp: MDP, size: Floats, node: Floats) -> None:
        self.mdp, self.size, self.node = mdp, size, node
        states = np.flatnonzero(mdp.exists)
        every_action, every_state = range(mdp.n_actions), range(mdp.n_states)
        chances = np.array([[mdp.p(s, a) for a in every_action] for s in every_state])
        self.linked: Bools = chances.sum(axis=1) > 0
        self.pitch = float(np.sqrt(size.prod() / (len(states) + 1)))  # between neighbouring states
        self.spots = np.indices((61, 61)).reshape(2, -1).T * size / 60
        self.nodes: dict[int, Floats] = {}
        self.dots: list[Floats] = []
        self.inked: list[Floats] = []  # some points of each line so far
        margin = np.minimum(
            node / 2 + self.pitch * (0.16 if self.linked.trace() else 0.08), size / 2
        )
        spread = _spread_out(
            self.linked[np.ix_(states, states)], int(np.searchsorted(states, mdp.first_start))
        )
        for state, at in zip(states.tolist(), spread, strict=True):
            wanted = margin + at * (size - 2 * margin)
            spots = self._clear(np.vstack([wanted, self.spots]), node / 2, node * 1.3)
            self.nodes[state] = spots[norm(spots - wanted, axis=1).argmin()]

    def _clear(self, spots: Floats, of_edge: Floats, of_nodes: Floats) -> Floats:
        """The spots that keep these distances, unless none does."""
        middles = np.array([*self.nodes.values()]).reshape(-1, 1, 2)
        is_inside = (np.abs(spots - self.size / 2) <= self.size / 2 - of_edge + 1e-9).all(axis=1)
        is_clear = is_inside & (np.abs(spots - middles) >= of_nodes).any(axis=2).all(axis=0)
        return spots[is_clear] if is_clear.any() else spots

    def _waypoint(self, state: int, ways: Ways) -> Floats:
        """Between the state and where it leads, clear of what has been drawn."""
        here, pitch = self.nodes[state], self.pitch
        spots = self._clear(self.spots, self.size * 0.04, self.node / 2 + 0.1 * pitch)
        if onward := [other for other in ways if other != state]:
            chances = [ways[other].probability for other in onward]
            way = np.average([self.nodes[other] for other in onward], 0, chances) - here
            # Traffic keeps to the left, and an action that may come back needs room to turn.
            aside = 0.42 if state in ways else 0.16 * self.linked[onward, state].any()
            cost = norm(
                spots
                - (
                    here
                    + way * (0.5 if len(ways) == 1 else 0.42)
                    + _left_of(_unit(way)) * aside * pitch
                ),
                axis=1,
            )
        else:
            cost = 2 * np.abs(norm(spots - here, axis=1) - self.node[1] / 2 - 0.36 * pitch)
            cost -= 0.3 * norm(spots - self.size / 2, axis=1)
        for others, room in ((self.dots, 0.36 * pitch), (self.inked, 0.14 * pitch)):
            if others:
                gaps = norm(spots[:, None] - np.vstack(others)[-150:], axis=2).min(axis=1)
                cost += 3 * np.maximum(room - gaps, 0)
        self.dots.append(dot := spots[cost.argmin()])
        return np.asarray(dot)

    def _drawn(self, state: int, *controls: Floats) -> Floats:
        """A curve, without the part that the state's node hides."""
        points = np.clip(_bezier(*controls), 0, self.size * 0.999)
        shown = points[(np.abs(points - self.nodes[state]) > self.node / 2).any(axis=1)]
        self.inked.append(shown[4::8])
        return np.asarray(shown if len(shown) > 1 else points)

    def _forked(self, state: int, ways: Ways) -> tuple[Floats, Floats, list[Arrow]]:
        """A dot, the stem from the state to it, and an arrow from there for each way."""
        here, dot = self.nodes[state], self._waypoint(state, ways)
        out = dot - here
        onward = [self.nodes[other] - here for other in ways if other != state]
        heading = _unit(np.mean(onward, axis=0) if onward else _left_of(out))
        bulge = 0 if onward else heading * norm(out) * 0.3
        stem = self._drawn(
            state, here, here + out / 3 - bulge, dot - heading * norm(out) * 0.4, dot
        )
        arrows = []
        for other, outcome in ways.items():
            there = self.nodes[other]
            pull, near = heading * norm(there - dot) * 0.4, there + (dot - there) / 3 + bulge
            if other == state and onward:  # it turns back on the side that is free
                side = _left_of(out) * (-1 if _left_of(out) @ heading > 0 else 1)
                pull, near = out * 0.25 + side * 0.4, here + out * 0.45 + side * 0.55
            arrows.append(Arrow(outcome, self._drawn(other, dot, dot + pull, near, there)))
        return dot, stem, arrows

    def branching(self, state: int, actions: list[int], ways: Ways) -> Branching:
        if self.mdp.n_actions > 1:
            return Branching(state, actions, *self._forked(state, ways))
        arrows = []
        for other, way in ways.items():
            _, stem, (arrow,) = self._forked(state, {other: way})
            arrows.append(arrow._replace(points=np.vstack([stem, arrow.points])))
        return Branching(state, actions, None, np.zeros((0, 2)), arrows)


def lay_out(mdp: MDP, size: tuple[float, float], node: tuple[float, float]) -> Diagram:
    """In a space of `size`, with nodes of the size `node`."""
    layout = _Layout(mdp, np.array(size, float), np.array(node, float))
    alike = defaultdict[tuple[int, tuple[Outcome, ...]], list[int]](list)
    for state, action in np.argwhere(mdp.offered).tolist():
        alike[state, tuple(sorted(mdp.outcomes(state, action)))].append(action)
    every = [(state, actions, _ways(mdp, outcomes)) for (state, outcomes), actions in alike.items()]
    # Loops can go anywhere, so they take what room is left.
    every.sort(key=lambda one: list(one[2]) == [one[0]])
    return Diagram(layout.nodes, [layout.branching(*one) for one in every])

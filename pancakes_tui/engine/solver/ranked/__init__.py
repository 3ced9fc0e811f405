"""For MDPs like a map, where value flows a long way out from a few sources.

It ranks the states as Dijkstra's algorithm would. If nothing is random that is the answer already,
and otherwise a wave of sweeps follows the ranking.
"""

from functools import cached_property

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Ints
from pancakes_tui.engine.model.policies import TIE, row_any
from pancakes_tui.engine.solver.proof import MARGIN, Proven
from pancakes_tui.engine.solver.ranked.flats import steer_off_flats
from pancakes_tui.engine.solver.ranked.links import Links, links_of, steps_to
from pancakes_tui.engine.solver.ranked.ordering import Ranking, by_depth, rank_states
from pancakes_tui.engine.solver.ranked.wave import send_wave, touch_up
from pancakes_tui.engine.solver.rounds import settle_stage
from pancakes_tui.engine.solver.search import Search
from pancakes_tui.engine.solver.structure import is_deterministic

LOOP_REACH = 40  # steps from a paying one, within which a loop is looked for
WAVE_SHARE = 0.7  # of the tolerance, which leaves room for the policy's margin


class Ranked:
    """Each call has another try, from whatever the search has found since."""

    def __init__(self, search: Search) -> None:
        self.search, self.bellman, self.tolerance = search, search.bellman, search.proof.tolerance()
        self.is_certain, self.meets_dead_ends = is_deterministic(self.bellman), False

    @cached_property
    def links(self) -> Links:
        return links_of(self.bellman)

    @cached_property
    def floor(self) -> float:
        """At γ < 1, the usual value of a state that has nothing to head for."""
        if self.bellman.gamma == 1:
            return -np.inf
        states = self.search.states
        sample = np.sort(self.links.assured[states[:: 1 + len(states) // 300]])
        return float(sample[len(sample) // 2])

    def __call__(self, most: int) -> Proven | None:
        """`most` is the backups that it may spend on each state."""
        search, tolerance = self.search, self.tolerance
        ranking = self._rank_again() if search.policy[search.states[0]] >= 0 else self._rank()
        if self.bellman.gamma == 1 and not self._give_up_on(search.acts & ~ranking.is_ranked):
            self.meets_dead_ends = True
            return None
        if self.is_certain and (answer := self._as_ranked(ranking)):
            return answer
        order, ends = by_depth(ranking, search.states)
        search.stages = [order]
        send_wave(self.bellman, self.links, order, ends, search.v, WAVE_SHARE * tolerance, most)
        return self._proven(tolerance, "wave")

    def steer(self, tolerance: float) -> None:
        """Gives the policy a direction where discounting has made the values flat."""
        if self.bellman.gamma < 1:
            v, policy = self.search.v, self.search.policy
            steer_off_flats(self.bellman, self.links, v, policy, self.floor, MARGIN * tolerance)

    def _rank(self) -> Ranking:
        """Also starts v too low. Sweeps correct that at once, but too high only step by step."""
        search, links, floor = self.search, self.links, self.floor
        if self.bellman.gamma == 1:
            ranking = rank_states(self.bellman, links, links.alone, floor)
            search.v[search.states] = 4 * ranking.estimate.min(where=ranking.is_ranked, initial=0)
            return ranking
        search.v[search.states], sources = floor, links.alone
        if len(near := self._near_pay()):
            settle_stage(search, near, most=LOOP_REACH)
            sources = sources.copy()
            sources[near] = search.v[near]
        if not self.is_certain:
            return rank_states(self.bellman, links, sources, floor + self.tolerance / 100)
        search.v[search.states] = least = links.assured[search.states].min()
        return rank_states(self.bellman, links, sources, least + TIE / 100 * abs(least))

    def _rank_again(self) -> Ranking:
        """From the values so far, so that whatever has been found spreads across the map."""
        so_far = np.where(self.search.acts, self.search.v[:-1], -np.inf)
        return rank_states(self.bellman, self.links, so_far, -np.inf)

    def _near_pay(self) -> Ints:
        """The states near a step that would be worth repeating, nearest first.

        Sweeps settle a loop only by γ a lap, and each lap would send a new wave over the whole map.
        """
        bellman, links = self.bellman, self.links
        worthwhile = self.floor + abs(self.floor) / 2
        if (pays := links.assured > np.maximum(links.alone, worthwhile)).any():
            paid = bellman.by_action(bellman.r) > worthwhile * (1 - bellman.gamma)
            pays &= row_any(Graph(bellman).returning(paid))
        if not pays.any():
            return np.zeros(0, dtype=np.int32)
        distance, nearest_first = steps_to(bellman, links, pays)
        return nearest_first[: np.count_nonzero(distance <= LOOP_REACH)]

    def _give_up_on(self, cut_off: Bools) -> bool:
        """Values at −∞ the states that can reach no ending, unless others can fall into them."""
        search, links = self.search, self.links
        if not cut_off.any():
            return True
        if not cut_off[links.source[np.repeat(cut_off, np.diff(links.first))]].all():
            return False
        search.v[:-1][cut_off], search.acts[cut_off] = -np.inf, False
        search.policy[cut_off] = self.bellman.usable()[cut_off].argmax(axis=1)
        search.states = search.states[search.acts[search.states]]
        return bool(len(search.states))

    def _as_ranked(self, ranking: Ranking) -> Proven | None:
        """With no chance in play, the estimates are exact unless a loop is best or a step pays."""
        search, tolerance = self.search, self.tolerance
        np.copyto(search.v[:-1], ranking.estimate, where=ranking.is_ranked)
        if not search.proof.bounds_steps:
            search.stages = [by_depth(ranking, search.states)[0]]
        flat = TIE * (abs(self.floor) if self.bellman.gamma < 1 else self.bellman.unit)
        if answer := self._proven(min(tolerance, flat), "dijkstra"):
            return answer
        touch_up(self.bellman, self.links, search.acts, search.v, WAVE_SHARE * tolerance)
        return self._proven(tolerance, "wave")

    def _proven(self, tolerance: float, method: str) -> Proven | None:
        v, policy, margin = self.search.v, self.search.policy, MARGIN * tolerance
        residual, _ = self.bellman.sweep(self.search.states, v, policy, margin, in_place=False)
        if residual > tolerance - margin:
            return None
        self.steer(tolerance)
        return self.search.proof.answer(self.search.order, v, policy, tolerance, method)

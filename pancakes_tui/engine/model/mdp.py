"""A finite Markov decision process, held as one sparse table of p(s′, r | s, a)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from numbers import Integral, Real
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, check_limit
from pancakes_tui.engine.model.bellman import ROUNDING, Bellman, bellman_of
from pancakes_tui.engine.model.building import SUM_TOLERANCE, packed
from pancakes_tui.engine.model.matrices import outcomes_in_matrices
from pancakes_tui.engine.model.sampling import (
    NO_GUIDE,
    Table,
    Transition,
    guide_for,
    sample,
    sample_start,
)
from pancakes_tui.engine.model.toy_text import outcomes_in_environment

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Outcome(NamedTuple):
    probability: float
    next_state: int
    reward: float
    reward_sd: float
    ends: bool


def check_is_mdp(given: object) -> None:
    if not isinstance(given, MDP):
        raise InputError(f"expected an MDP, not a {type(given).__name__}; a level's is .mdp()")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MDP:
    """States and actions are numbers. The pair (s, a) is number `s * n_actions + a`.

    Its outcomes are entries `offsets[pair]` up to `offsets[pair + 1]` of the flat arrays. A pair
    with no outcomes is not offered, and every outcome that leads to a state with no actions `ends`.
    """

    actions: tuple[str, ...]
    offsets: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    reward_sd: Floats = field(default_factory=lambda: np.zeros(0))  # empty if nothing is noisy
    ends: Bools
    start: Floats  # by state, the chance that an episode begins there
    exists: Bools  # by state; false for a number that is no state, such as a wall's
    gamma: float
    horizon: int | None = None
    state_names: Sequence[str] | None = None
    describe: Callable[[int], str] | None = None  # says where a state is, in messages

    def __post_init__(self) -> None:
        if not (isinstance(self.gamma, Real) and 0 <= self.gamma <= 1):
            raise InputError(f"gamma must be between 0 and 1, not {self.gamma!r}")
        if self.horizon is not None:
            if not isinstance(self.horizon, Integral) or self.horizon < 1:
                raise InputError(f"horizon must be a whole number from 1, not {self.horizon}")
            check_limit("states × horizon", self.n_rows, MAX_ENTRIES)
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return f"<MDP: {self.n_states} states, {self.n_actions} actions, γ = {self.gamma:g}>"

    @staticmethod
    def from_outcomes(gamma: float, horizon: int | None = None, **terms: Any) -> MDP:
        """From the terms of p(s′, r | s, a), in any order; see `packed`."""
        fields, start = packed(**terms)
        mdp = MDP(gamma=gamma, horizon=horizon, start=np.zeros(terms["n_states"]), **fields)
        return mdp.starting_from(start)

    @staticmethod
    def from_arrays(P: Any, R: Any, gamma: float, **options: Any) -> MDP:
        """From `P[a][s, s']`, dense or sparse, and `R[s]`, `R[s, a]` or `R[a][s, s']`.

        Options: `start` (a state, or a chance for each), `horizon`, `actions`, `state_names`, and
        `layout="sas"` for `P[s, a, s']` and `R[s, a, s']`.
        """
        names, layout = options.pop("actions", None), options.pop("layout", None)
        terms = outcomes_in_matrices(P, R, names, layout)
        return MDP.from_outcomes(gamma=gamma, **terms, **options)

    @staticmethod
    def from_gymnasium(env: Any, gamma: float, **options: Any) -> MDP:
        """From any environment with a table `env.unwrapped.P`, or from that table."""
        terms = outcomes_in_environment(env, options.pop("actions", None))
        return MDP.from_outcomes(gamma=gamma, **terms | options)

    def starting_from(self, start: ArrayLike) -> MDP:
        """The same MDP with another start: one state, or a chance for each."""
        given = np.asarray(start)
        chances = 1.0 * (np.arange(self.n_states) == given if given.ndim == 0 else given)
        is_distribution = (chances >= 0).all() and abs(chances.sum() - 1) <= SUM_TOLERANCE
        if chances.shape != (self.n_states,) or not is_distribution:
            raise InputError(
                f"start must be a state from 0 to {self.n_states - 1}, "
                "or one probability for each state, with a sum of 1"
            )
        if (stuck := (chances > 0) & ~self.has_actions).any():
            place = self.place(int(stuck.argmax()))
            raise InputError(f"no episode can start in {place}: no actions")
        return replace(self, start=chances.astype(np.float64) / chances.sum(dtype=np.float64))

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @property
    def n_rows(self) -> int:
        """Rows of a table that may depend on time: (t, s) is row `t * n_states + s`."""
        return self.n_states * (self.horizon or 1)

    def name(self, state: int) -> str:
        return self.state_names[state] if self.state_names else f"s{state}"

    def place(self, state: int) -> str:
        return self.describe(state) if self.describe else f"state {self.name(state)}"

    @cached_property
    def offered(self) -> Bools:
        """By state and action."""
        return (self.offsets[1:] > self.offsets[:-1]).reshape(self.n_states, self.n_actions)

    @cached_property
    def has_actions(self) -> Bools:
        bounds = self.offsets[:: self.n_actions]
        return bounds[1:] > bounds[:-1]

    @cached_property
    def is_certain(self) -> bool:
        """No action has more than one outcome."""
        return len(self.probability) == np.count_nonzero(self.offered)

    @cached_property
    def table(self) -> Table:
        return self.bare_table._replace(guide=guide_for(self.offsets, self.probability))

    @cached_property
    def bare_table(self) -> Table:
        """Without the guide, which only sampling needs."""
        starts = np.flatnonzero(self.start)
        sizes = self.n_states, self.n_actions, float(self.gamma), int(self.horizon or 0)
        outcomes = self.probability, self.next_state, self.reward, self.reward_sd, self.ends
        starting = starts, np.cumsum(self.start[starts])
        return Table._make((*sizes, self.offsets, *outcomes, NO_GUIDE, *starting))

    @property
    def starts(self) -> Ints:
        """The states that an episode can begin in."""
        return self.bare_table.starts

    @property
    def first_start(self) -> int:
        """The lowest-numbered state that an episode can begin in."""
        return int(self.starts[0])

    def pair(self, state: int, action: int) -> int:
        if not (0 <= state < self.n_states and 0 <= action < self.n_actions):
            raise InputError(f"there is no state {state} with an action {action}")
        return int(state) * self.n_actions + int(action)

    def reset(self, rng: np.random.Generator) -> int:
        """Draws S₀."""
        return sample_start(self.table, rng)

    def step(self, state: int, action: int, rng: np.random.Generator) -> Transition:
        """Draws one step. The horizon is the caller's to count."""
        if not self.offered.flat[self.pair(state, action)]:
            raise InputError(f"state {state} does not offer action {action}")
        return sample(self.table, state, action, rng)

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """What an action can lead to, likeliest first, with identical outcomes added up."""
        pair = self.pair(state, action)
        span = slice(*self.offsets[pair : pair + 2].tolist())
        spreads = self.reward_sd[span].tolist() or repeat(0.0)
        columns = self.next_state[span].tolist(), self.reward[span].tolist(), spreads
        results = zip(*columns, self.ends[span].tolist(), strict=False)
        chances: dict[tuple[int, float, float, bool], float] = {}
        for result, chance in zip(results, self.probability[span].tolist(), strict=True):
            chances[result] = chances.get(result, 0.0) + chance
        merged = [Outcome(chance, *result) for result, chance in chances.items()]
        return sorted(merged, key=itemgetter(0), reverse=True)

    def p(self, state: int, action: int) -> Floats:
        """p(s′ | s, a), by s′."""
        chances = np.zeros(self.n_states)
        for outcome in self.outcomes(state, action):
            chances[outcome.next_state] += outcome.probability
        return chances

    @cached_property
    def bellman(self) -> Bellman:
        """The table as solvers see it."""
        return bellman_of(self.bare_table)

    @cached_property
    def r(self) -> Floats:
        """r(s, a): the expected reward, by state and action."""
        return np.where(self.offered, self.bellman.by_action(self.bellman.r), 0)

    @cached_property
    def r_rounding(self) -> Floats:
        """How far rounding can put r(s, a) out."""
        return ROUNDING * self.bellman.expect(np.abs(self.reward))

    @property
    def end_chance(self) -> Floats:
        """By state and action."""
        return self.bellman.by_action(self.bellman.end_chance)

    @cached_property
    def matrix(self) -> csr_array:
        """The sparse (S·A) × S matrix of p(s′ | s, a)."""
        from scipy.sparse import csr_array

        rows = self.probability, self.next_state, self.offsets
        matrix = csr_array(rows, shape=(self.offered.size, self.n_states), copy=True)
        matrix.sum_duplicates()
        return matrix

    def lookahead(self, v: Floats) -> Floats:
        """q(s, a) = r(s, a) + γ Σ p(s′ | s, a) v(s′), and −∞ where the action is not offered."""
        return self.bellman.lookahead(v)

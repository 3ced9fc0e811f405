"""One learner on one MDP, from one seed. It can be advanced, steered, retuned and copied."""

from copy import copy, deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, check_limit
from pancakes_tui.engine.learning.agent import STEERED, UNCHOSEN, Agent, Choice, Rates, Step
from pancakes_tui.engine.learning.driver import (
    Episodes,
    Parts,
    Plan,
    Record,
    Tally,
    begin,
    driver,
    move,
)
from pancakes_tui.engine.learning.learner import COMMON, Learner, Setup
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import (
    as_probabilities,
    greedy_policy,
    offered_by_row,
    random_policy,
)
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.runtime.jit import fitted

LOG_SIZE = 2**16
STEP_WORK = 5  # a step costs about as much as this many turns of a planner's inner loop


def empty_log(size: int) -> Episodes:
    return Episodes(np.empty(size), np.empty(size, dtype=np.int64), np.empty(size, dtype=bool))


class Run:
    def __init__(
        self,
        mdp: MDP,
        learner: Learner,
        settings: Settings,
        seed: int = 0,
        index: int = 0,
        policy: ArrayLike | None = None,
    ) -> None:
        """`index` tells apart the runs that share a seed. `policy` is the one to predict."""
        check_limit("entries in the learner's table", mdp.n_rows * mdp.n_actions, MAX_ENTRIES)
        if policy is not None and not learner.predicts:
            raise InputError(f"{learner.name} finds its own policy, so it cannot be given one")
        if seed < 0:
            raise InputError(f"seed must be 0 or more, not {seed}")
        self.mdp, self.learner = mdp, learner
        self.rng = np.random.default_rng([seed, index])
        self._adopt(learner.settings(settings))
        self.target = np.zeros((0, 0))
        offered = offered_by_row(mdp, mdp.n_rows)
        if learner.predicts:
            self.target = random_policy(mdp) if policy is None else as_probabilities(mdp, policy)
            q = np.where(offered.any(axis=1, keepdims=True), self._initial_q, 0.0)
        else:
            q = np.where(offered, self._initial_q, -np.inf)
        memory = learner.memory(Setup(mdp, q, self.settings, self.target, self.rng))
        self.agent = Agent(q, np.zeros(offered.shape, dtype=np.int64), memory)
        self.at = begin(mdp.table, self._plan, 1.0, 1.0, self.rng)
        self.steps = self.episodes = 0
        self.tally = Tally(np.zeros(0), 0, 0)
        self.record: Record | None = None
        self.held: Step | None = None  # a steered step whose update waits for A′

    def _adopt(self, settings: Settings) -> None:
        self.settings = settings
        full: dict[str, Any] = {p.name: p.default for p in COMMON} | dict(settings)
        own = np.array([full[p.name] for p in self.learner.own if not p.choices], dtype=np.float64)
        gamma = float(self.mdp.gamma)
        rates = Rates(gamma, full["alpha"], full["alpha_power"], full["epsilon"], own)
        anywhere = np.flatnonzero(self.mdp.has_actions & full["exploring_starts"])
        decays = full["alpha_decay"], full["epsilon_decay"]
        self._plan = Plan(rates, *decays, full["max_steps"], anywhere)
        self._initial_q: float = full["initial_q"]

    def retune(self, settings: Settings) -> None:
        """New settings from the next step on. A new initial Q fills the entries never tried."""
        old, old_initial = self.settings, self._initial_q
        self._adopt(self.learner.settings(settings))
        if self._initial_q != old_initial:
            tried = self.agent.visits > 0
            if self.learner.predicts:
                tried = np.any(tried, axis=1, keepdims=True)
            acts = np.tile(self.mdp.has_actions, self.mdp.horizon or 1)[:, None]
            for table in self.learner.estimates(self.agent):
                table[acts & ~tried & np.isfinite(table)] = self._initial_q
        # A new α or ε is meant as typed, not as decayed so far.
        for name in ("alpha", "epsilon"):
            if self.settings.get(name) != old.get(name):
                self.at = self.at._replace(**{f"{name}_scale": 1.0})  # type: ignore[arg-type]

    def advance(self, steps: int, episodes: float = LOG_SIZE, expected: float = 0) -> Episodes:
        """Takes up to `steps` steps, stopping early once `episodes` episodes have ended.

        `expected` is how many steps the whole job should take, which decides when to compile.
        """
        self._release(Choice(0, UNCHOSEN))
        self.tally = self.tally._replace(first_step=self.steps)
        drive, _ = driver(self.learner)
        if self.learner.native:
            drive = fitted(drive, STEP_WORK * max(steps, expected))
        parts = self._parts(int(min(steps, episodes, LOG_SIZE)), steps)
        self.at, self.record, done = drive(parts, self.at, steps)
        self.steps += done
        return self._finished(parts)

    def _parts(self, log_size: int, steps: int = 1) -> Parts:
        room = min(steps, len(self.mdp.probability) * (self.mdp.horizon or 1))
        self.agent = self.agent._replace(memory=self.learner.with_room(self.agent.memory, room))
        log, logged = empty_log(log_size), np.zeros(1, dtype=np.int64)
        return Parts(self.mdp.table, self._plan, self.agent, self.rng, log, logged, self.tally)

    def _finished(self, parts: Parts) -> Episodes:
        log, count = parts.log, int(parts.logged[0])
        self.episodes += count
        return log.only(slice(count))

    def steer(self, action: int) -> Episodes:
        """Takes one step with the player's action. SARSA learns it when it sees the next."""
        choice = Choice(action, STEERED)
        self._release(choice)
        step = move(self.mdp.table, self._plan, self.at, action, self.rng)
        self.steps += 1
        if self.learner.needs_next_action and not (step.ends or step.cut):
            self.held = step
            return empty_log(0)
        return self._digest(choice, step, Choice(0, UNCHOSEN))

    def observe(self, step: Step, next_action: int | None) -> Episodes:
        """Learns from a step that was recorded elsewhere."""
        self.at = self.at._replace(time=step.row // self.mdp.n_states)
        self.steps += 1
        next_choice = Choice(0, UNCHOSEN) if next_action is None else Choice(next_action, STEERED)
        return self._digest(Choice(step.action, STEERED), step, next_choice)

    def _release(self, next_choice: Choice) -> None:
        step, self.held = self.held, None
        if step is not None:
            self._digest(Choice(step.action, STEERED), step, next_choice)

    def _digest(self, choice: Choice, step: Step, next_choice: Choice) -> Episodes:
        (_, digest), parts = driver(self.learner), self._parts(1)
        self.at, self.record = digest(parts, self.at, choice, step, next_choice)
        return self._finished(parts)

    @property
    def row(self) -> int:
        """Where the next action will be taken."""
        if self.held:
            return self.held.next_row
        return self.at.time * self.mdp.n_states + self.at.state

    @property
    def q(self) -> Floats:
        """The live table; nan for a user's class that shows none."""
        self.learner.publish(self.agent)
        return self.agent.q

    def policy(self) -> Floats:
        """The greedy policy, or the one that is being predicted."""
        return self.target if self.learner.predicts else greedy_policy(self.mdp, self.q)

    def copy(self) -> Self:
        twin = copy(self)
        # The policy to predict never changes, so copies share it.
        twin.agent = deepcopy(self.agent, {id(self.target): self.target})
        twin.rng = deepcopy(self.rng)
        return twin

    @property
    def nbytes(self) -> int:
        memory = self.agent.memory if isinstance(self.agent.memory, tuple) else ()
        return sum(np.asarray(array).nbytes for array in (self.agent.q, self.agent.visits, *memory))

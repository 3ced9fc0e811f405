"""One learner on one MDP, from one seed. It can be advanced, steered, retuned and copied."""

from copy import copy, deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Floats, counters
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, check_limit
from pancakes_tui.engine.learning.driver import Driver, Parts, Record, Tally, begin, driver, is_cut
from pancakes_tui.engine.learning.exploration import EXPLORATIONS, USUAL
from pancakes_tui.engine.learning.exploration.choice import STEERED, UNCHOSEN, Choice, Exploration
from pancakes_tui.engine.learning.learner import Episodic, Estimates, Learner, Setup, StepSize
from pancakes_tui.engine.learning.log import Episodes, empty_log
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import as_probabilities, greedy_policy, random_policy
from pancakes_tui.engine.model.sampling import Step, take_step
from pancakes_tui.engine.parameters import Settings, built
from pancakes_tui.engine.runtime.jit import fitted

LOG_SIZE = 2**16
STEP_WORK = 5  # a step costs about as much as this many turns of a planner's inner loop


class Run:
    """It owns its world, `mdp`, which may be swapped for one with the same states and actions."""

    def __init__(
        self,
        mdp: MDP,
        learner: Learner[Any],
        settings: Settings,
        seed: int = 0,
        index: int = 0,
        policy: ArrayLike | None = None,
    ) -> None:
        """`index` tells apart the runs that share a seed. `policy` is the one to evaluate."""
        check_limit("entries in the learner's table", mdp.n_rows * mdp.n_actions, MAX_ENTRIES)
        if policy is not None and not learner.takes_policy:
            raise InputError(f"{learner.name} finds its own policy, so it cannot be given one")
        if seed < 0:
            raise InputError(f"seed must be 0 or more, not {seed}")
        self.mdp, self.learner, self.rng = mdp, learner, np.random.default_rng([seed, index])
        rates = self._adopt(settings)
        self.visits = counters((mdp.n_rows, mdp.n_actions))
        self._given: Floats = np.zeros((0, 0))
        if learner.takes_policy:
            given = random_policy(mdp) if policy is None else as_probabilities(mdp, policy)
            self._given = np.resize(given, self.visits.shape)
        self.agent = learner.start(Setup(mdp, self.settings, self._given, self.rng))
        self.steps, self.episodes, self.tally = 0, 0, Tally(np.zeros(0), 0)
        self.paid: Floats = np.zeros((0, 2))
        self.at = begin(self._parts(0), *rates)
        self.record: Record | None = None
        self.held: Step | None = None  # a steered step whose update waits for A′

    def _adopt(self, given: Settings) -> tuple[StepSize, Exploration]:
        self.settings = settings = self.learner.settings(given)
        self._own: Any = built(self.learner.own, settings)
        self._episodic = built(Episodic, settings)
        self._anywhere = np.flatnonzero(self.mdp.has_actions & self._episodic.exploring_starts)
        exploration = EXPLORATIONS[settings.get("exploration", USUAL)]
        return built(StepSize, settings), built(exploration, settings)

    def retune(self, settings: Settings) -> None:
        """New settings from the next step on."""

        def decayed(new: Any, old: Any) -> Any:
            """A new α or ε is meant as typed, not as decayed so far."""
            is_same = type(new) is type(old) and new[0] == old[0] and "scale" in new._fields
            return new._replace(scale=old.scale) if is_same else new

        old, at = self.settings, self.at
        step_size, exploration = map(decayed, self._adopt(settings), (at.step_size, at.exploration))
        self.at = at._replace(step_size=step_size, exploration=exploration)
        self.agent = self.learner.retuned(self.agent, old, self.settings, self.visits)

    @property
    def settings_now(self) -> Settings:
        """With α and ε as they have decayed."""
        parts: list[Any] = [self.at.step_size, self.at.exploration]
        now = {part._fields[0]: part[0] * getattr(part, "scale", 1) for part in parts}
        return {name: now.get(name, value) for name, value in self.settings.items()}

    @property
    def _driver(self) -> Driver:
        return driver(type(self.learner), type(self.at.exploration), len(self.paid) > 0)

    def advance(self, steps: int, episodes: float = LOG_SIZE, expected: float = 0) -> Episodes:
        """Takes up to `steps` steps, stopping early once `episodes` episodes have ended.

        `expected` is how many steps the whole job should take, which decides when to compile.
        """
        self._release(Choice(0, UNCHOSEN))
        drive = self._driver.drive
        if self.learner.is_native:
            drive = fitted(drive, STEP_WORK * max(steps, expected))
        parts = self._parts(steps, episodes)
        self.at, self.record, self.steps = drive(parts, self.at, self.steps, self.steps + steps)
        return self._finished(parts)

    def _parts(self, steps: int, episodes: float = 1) -> Parts:
        room = min(steps, len(self.mdp.probability) * (self.mdp.horizon or 1))
        self.agent = self.learner.with_room(self.agent, room)
        learning = self.agent, self._own, self.visits, self.rng
        books = empty_log(int(min(steps, episodes, LOG_SIZE))), counters(1), self.tally, self.paid
        return Parts(self.mdp.table, *learning, self._anywhere, self._episodic.max_steps, *books)

    def _finished(self, parts: Parts) -> Episodes:
        self.episodes += int(parts.logged[0])
        return parts.log.only(slice(parts.logged[0]))

    def steer(self, action: int) -> Episodes:
        """Takes one step with the player's action. SARSA learns it when it sees the next."""
        self._release(Choice(action, STEERED))
        step = take_step(self.mdp.table, self.at.state, self.at.time, action, self.rng)
        cut = is_cut(self._parts(0), self.at, step)
        if self.learner.needs_next_action and not (step.ends or cut):
            self.steps, self.held = self.steps + 1, step
            return empty_log(0)
        return self.observe(step, None, cut)

    def observe(self, step: Step, next_action: int | None, cut: bool = False) -> Episodes:
        """Learns from a step that it did not choose."""
        self.steps += 1
        next_choice = Choice(0, UNCHOSEN) if next_action is None else Choice(next_action, STEERED)
        return self._learn_from(step, cut, next_choice)

    def _release(self, next_choice: Choice) -> None:
        step, self.held = self.held, None
        if step is not None:
            self._learn_from(step, False, next_choice)

    def _learn_from(self, step: Step, cut: bool, next_choice: Choice) -> Episodes:
        parts, told = self._parts(1), (Choice(step.action, STEERED), step, cut, next_choice)
        self.at, self.record = self._driver.learn_from(parts, self.at, *told)
        return self._finished(parts)

    @property
    def place(self) -> tuple[int, int]:
        """The state and the time of the next action."""
        held = self.held
        return (held.next_state, held.next_time) if held else (self.at.state, self.at.time)

    @property
    def estimates(self) -> Estimates:
        """The live tables."""
        return self.learner.estimates(self.agent)

    def policy(self) -> Floats | None:
        q, _, policy = self.estimates
        return policy if policy is not None or q is None else greedy_policy(self.mdp, q)

    def copy(self) -> Self:
        twin = copy(self)
        # The given policy never changes, so copies share it.
        twin.agent = deepcopy(self.agent, {id(self._given): self._given})
        twin.visits, twin.rng = self.visits.copy(), deepcopy(self.rng)
        twin.paid = self.paid.copy()
        return twin

    @property
    def nbytes(self) -> int:
        def size(part: Any) -> int:
            return sum(map(size, part)) if isinstance(part, tuple) else getattr(part, "nbytes", 0)

        return size((self.agent, self.visits))

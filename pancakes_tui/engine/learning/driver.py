"""The loop that every learner runs in: choose, move, learn.

All its state is in its arguments, so it can stop after any step and go on, plain or compiled, and
the result never depends on where it stopped.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.learning.agent import STARTS, UNCHOSEN, Agent, Choice, Rates, Step, Update
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.model.sampling import Table, offers, sample, sample_start
from pancakes_tui.engine.runtime.jit import kernel


class Plan(NamedTuple):
    """The settings, as kernels read them."""

    rates: Rates
    alpha_decay: float
    epsilon_decay: float
    max_steps: int
    exploring_starts: Ints  # the states to draw from; empty for the usual start


class Position(NamedTuple):
    state: int
    time: int  # stays 0 unless there is a horizon
    choice: Choice  # the next action, if it is already chosen
    steps: int  # in this episode
    total: float  # its return so far
    discount: float
    alpha_scale: float
    epsilon_scale: float


class Record(NamedTuple):
    """All that happened in one step."""

    choice: Choice
    step: Step
    next_choice: Choice
    update: Update


class Episodes(NamedTuple):
    returns: Floats
    steps: Ints
    cut: Bools

    def only(self, kept: slice) -> "Episodes":
        return Episodes(self.returns[kept].copy(), self.steps[kept].copy(), self.cut[kept].copy())


@kernel
def rates_at(plan: Plan, at: Position) -> Rates:
    rates = plan.rates
    alpha, epsilon = rates.alpha * at.alpha_scale, rates.epsilon * at.epsilon_scale
    return Rates(rates.gamma, alpha, rates.alpha_power, epsilon, rates.own)


@kernel
def begin(table: Table, plan: Plan, alpha: float, epsilon: float, rng: Generator) -> Position:
    """A new episode, with these scales of α and ε."""
    if len(plan.exploring_starts) == 0:
        state = sample_start(table, rng)
        return Position(state, 0, Choice(0, UNCHOSEN), 0, 0.0, 1.0, alpha, epsilon)
    state = int(plan.exploring_starts[int(rng.random() * len(plan.exploring_starts))])
    time, action = int(rng.random() * table.horizon), int(rng.random() * table.n_actions)
    while not offers(table, state, action):
        action = int(rng.random() * table.n_actions)
    return Position(state, time, Choice(action, STARTS), 0, 0.0, 1.0, alpha, epsilon)


@kernel
def move(table: Table, plan: Plan, at: Position, action: int, rng: Generator) -> Step:
    drawn = sample(table, at.state, action, rng)
    time = at.time + 1 if table.horizon > 0 else 0
    ends = drawn.ends or 0 < table.horizon == time
    cut = not ends and at.steps + 1 >= plan.max_steps
    row, next_row = at.time * table.n_states + at.state, time * table.n_states + drawn.next_state
    return Step(row, action, drawn.reward, next_row, ends, cut)


@kernel
def after(table: Table, at: Position, step: Step, choice: Choice) -> Position:
    time = at.time + 1 if table.horizon > 0 else 0
    total, discount = at.total + at.discount * step.reward, at.discount * table.gamma
    state = step.next_row - time * table.n_states
    return Position(
        state, time, choice, at.steps + 1, total, discount, at.alpha_scale, at.epsilon_scale
    )


class Tally(NamedTuple):
    """Rewards, added up over spans of 2 ** `shift` steps."""

    sums: Floats  # empty if they are not wanted
    shift: int
    first_step: int


class Parts(NamedTuple):
    """What a run is made of. The driver changes their contents, but never swaps one."""

    table: Table
    plan: Plan
    agent: Agent
    rng: Generator
    log: Episodes
    logged: Ints  # one number: how much of the log is in use
    tally: Tally


@kernel
def close_episode(parts: Parts, at: Position, cut: bool) -> Position:
    log, n, plan = parts.log, parts.logged[0], parts.plan
    log.returns[n], log.steps[n], log.cut[n] = at.total, at.steps, cut
    parts.logged[0] = n + 1
    alpha, epsilon = at.alpha_scale * plan.alpha_decay, at.epsilon_scale * plan.epsilon_decay
    return begin(parts.table, plan, alpha, epsilon, parts.rng)


Drive = Callable[[Parts, Position, int], tuple[Position, Record, int]]
Digest = Callable[[Parts, Position, Choice, Step, Choice], tuple[Position, Record]]


@cache
def driver(learner: Learner) -> tuple[Drive, Digest]:
    """The loop for one learner, and its second half, for steps that come from elsewhere."""
    act, learn, needs_next_action = learner.act, learner.learn, learner.needs_next_action

    def digest(
        parts: Parts, at: Position, choice: Choice, step: Step, next_choice: Choice
    ) -> tuple[Position, Record]:
        agent, rates = parts.agent, rates_at(parts.plan, at)
        if needs_next_action and not step.ends and next_choice.why == UNCHOSEN:
            next_choice = act(agent, step.next_row, rates, parts.rng)
        agent.visits[step.row, step.action] += 1
        update = learn(agent, step, next_choice.action, rates, parts.rng)
        at = after(parts.table, at, step, next_choice)
        if step.ends or step.cut:
            at = close_episode(parts, at, step.cut)
        return at, Record(choice, step, next_choice, update)

    def drive(parts: Parts, at: Position, steps: int) -> tuple[Position, Record, int]:
        """Takes at least one step and at most `steps`, or fewer if the log fills."""
        table, plan, rng, done = parts.table, parts.plan, parts.rng, 0
        while True:
            choice = at.choice
            if choice.why == UNCHOSEN:
                choice = act(
                    parts.agent, at.time * table.n_states + at.state, rates_at(plan, at), rng
                )
            step = move(table, plan, at, choice.action, rng)
            at, record = digest(parts, at, choice, step, Choice(0, UNCHOSEN))
            if len(parts.tally.sums) > 0:
                parts.tally.sums[(parts.tally.first_step + done) >> parts.tally.shift] += (
                    step.reward
                )
            done += 1
            if done >= steps or parts.logged[0] == len(parts.log.returns):
                return at, record, done

    # Numba files its cache by name, and each learner needs a file of its own.
    drive.__qualname__ = "drive_" + learner.name.replace("-", "_")
    return drive, kernel(digest) if learner.native else digest

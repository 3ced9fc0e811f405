"""The loop that every learner runs in: choose, move, learn.

All its state is in its arguments, so it can stop after any step and go on, plain or compiled, and
the result never depends on where it stopped.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.exploration.choice import STARTS, UNCHOSEN, Choice, Exploration
from pancakes_tui.engine.learning.learner import Context, Experience, StepSize
from pancakes_tui.engine.learning.log import Episodes
from pancakes_tui.engine.model.sampling import Step, Table, offers, row_of, sample_start, take_step
from pancakes_tui.engine.runtime.jit import kernel


class Position(NamedTuple):
    state: int
    time: int  # stays 0 unless there is a horizon
    choice: Choice  # the next action, if it is already chosen
    steps: int  # in this episode
    total: float  # its return so far
    discount: float
    step_size: StepSize
    exploration: Exploration


class Record(NamedTuple):
    """All that happened in one step."""

    choice: Choice
    step: Step
    cut: bool
    next_choice: Choice
    numbers: Any  # the learner's own


class Tally(NamedTuple):
    """Rewards, added up over spans of 2 ** `shift` steps."""

    sums: Floats  # empty if they are not wanted
    shift: int


class Parts(NamedTuple):
    """What a run is made of. The driver changes their contents, but never swaps one."""

    world: Table
    agent: Any
    own: Any
    visits: Ints
    rng: Generator
    anywhere: Ints  # the states of exploring starts; empty for the usual start
    max_steps: int
    log: Episodes
    logged: Ints  # one number: how much of the log is in use
    tally: Tally
    paid: Floats  # by action, the sums of its rewards and of their squares; empty if not wanted


@kernel
def context_at(parts: Parts, at: Position) -> Context[Any]:
    gamma, rng = parts.world.gamma, parts.rng
    return Context(gamma, at.step_size, at.exploration, parts.own, parts.visits, rng, parts.world)


@kernel
def begin(parts: Parts, step_size: StepSize, exploration: Exploration) -> Position:
    world, rng = parts.world, parts.rng
    if len(parts.anywhere) == 0:
        state, time, choice = sample_start(world, rng), 0, Choice(0, UNCHOSEN)
    else:
        state = int(parts.anywhere[int(rng.random() * len(parts.anywhere))])
        time, action = int(rng.random() * world.horizon), int(rng.random() * world.n_actions)
        while not offers(world, state, action):
            action = int(rng.random() * world.n_actions)
        choice = Choice(action, STARTS)
    return Position(state, time, choice, 0, 0.0, 1.0, step_size, exploration)


@kernel
def is_cut(parts: Parts, at: Position, step: Step) -> bool:
    return not step.ends and at.steps + 1 >= parts.max_steps


@kernel
def after(parts: Parts, at: Position, step: Step, cut: bool, choice: Choice) -> Position:
    """Further into the episode, or at the start of the next."""
    steps, total = at.steps + 1, at.total + at.discount * step.reward
    if step.ends or cut:
        log, n = parts.log, parts.logged[0]
        log.returns[n], log.steps[n], log.cut[n], parts.logged[0] = total, steps, cut, n + 1
        return begin(parts, at.step_size.after_episode(), at.exploration.after_episode())
    state, time, discount = step.next_state, step.next_time, at.discount * parts.world.gamma
    return Position(state, time, choice, steps, total, discount, at.step_size, at.exploration)


class Driver(NamedTuple):
    drive: Callable[[Parts, Position, int, int], tuple[Position, Record, int]]
    learn_from: Callable[[Parts, Position, Choice, Step, bool, Choice], tuple[Position, Record]]


@cache
def driver(kind: Any, exploration: type, counts_pay: bool) -> Driver:
    """The loop for one learner, and its second half, for steps that come from elsewhere."""
    act, learn, needs_next_action = kind.act, kind.learn, kind.needs_next_action

    @kernel
    def learn_from(
        parts: Parts, at: Position, choice: Choice, step: Step, cut: bool, next_choice: Choice
    ) -> tuple[Position, Record]:
        context, a, r = context_at(parts, at), step.action, step.reward
        s = row_of(parts.world, step.state, step.time)
        next_s = row_of(parts.world, step.next_state, step.next_time)
        if needs_next_action and not step.ends and next_choice.why == UNCHOSEN:
            next_choice = act(parts.agent, next_s, context)
        parts.visits[s, a] += 1
        if counts_pay:  # known when it is compiled, so it costs other runs nothing
            parts.paid[a, 0] += r
            parts.paid[a, 1] += r * r
        experience = Experience(s, a, r, next_s, next_choice.action, step.ends, cut)
        record = Record(choice, step, cut, next_choice, learn(parts.agent, experience, context))
        return after(parts, at, step, cut, next_choice), record

    def drive(parts: Parts, at: Position, now: int, until: int) -> tuple[Position, Record, int]:
        """Takes at least one step, and stops at step `until` or when the log is full."""
        world, tally = parts.world, parts.tally
        while True:
            choice = at.choice
            if choice.why == UNCHOSEN:
                choice = act(parts.agent, row_of(world, at.state, at.time), context_at(parts, at))
            step = take_step(world, at.state, at.time, choice.action, parts.rng)
            cut = is_cut(parts, at, step)
            at, record = learn_from(parts, at, choice, step, cut, Choice(0, UNCHOSEN))
            if len(tally.sums) > 0:
                tally.sums[now >> tally.shift] += step.reward
            now += 1
            if now >= until or parts.logged[0] == len(parts.log.returns):
                return at, record, now

    # Numba files its cache by name, and each of these needs a file of its own.
    drive.__qualname__ = f"drive_{kind.__name__}_{exploration.__name__}_{counts_pay}"
    return Driver(drive, learn_from)

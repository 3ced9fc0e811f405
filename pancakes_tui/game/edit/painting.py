"""A policy that the player paints: one action for each cell, or for each state of a table."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.model.bellman import NO_ACTION
from pancakes_tui.engine.model.policies import evenly, marked, tied_best
from pancakes_tui.engine.model.values import Values
from pancakes_tui.formats.answers.arrow_grid import arrows_text, cells_with_choice, over_states
from pancakes_tui.formats.sheet import csv_text, protect
from pancakes_tui.game.history import History
from pancakes_tui.world.level import Level


@dataclass(frozen=True, eq=False)
class Painting:
    """Where it is blank, the robot acts at random."""

    actions: Ints
    is_handmade: bool = False

    @classmethod
    def blank(cls, level: Level) -> Self:
        return cls(np.full(level.geometry.n_places, NO_ACTION, dtype=np.int32))

    @classmethod
    def of(cls, level: Level, actions: Ints, state: int) -> Self:
        """From an action for each state, in the slice that holds `state`."""
        return cls(actions[level.geometry.slice_of(state)].astype(np.int32))

    @classmethod
    def random(cls, level: Level, rng: np.random.Generator, state: int) -> Self:
        offered = level.mdp().offered
        return cls.of(level, np.argmax(offered * (1 + rng.random(offered.shape)), axis=1), state)

    def with_action(self, state: int, action: int) -> Self:
        actions = self.actions.copy()
        actions[state % len(actions)] = action
        return type(self)(actions, is_handmade=True)

    def arrows(self, level: Level) -> Bools:
        """By state and action."""
        mdp = level.mdp()
        painted = np.resize(self.actions != NO_ACTION, mdp.n_states)
        arrows: Bools = over_states(level, marked(mdp, self.actions)) & painted[:, None]
        return arrows

    def policy(self, level: Level) -> Floats:
        arrows = self.arrows(level)
        return evenly(np.where(arrows.any(axis=1, keepdims=True), arrows, level.mdp().offered))

    def improved(self, level: Level, state: int, time: int) -> Self:
        """Greedy in its own values. Among ties, −∞ included, it heads for an ending."""
        mdp = level.mdp()
        values: Values = evaluate(mdp, self.policy(level)).at(time)
        best, arrows = tied_best(values.q, mdp.offered), self.arrows(level)
        kept = best & arrows
        greedy = np.where(kept.any(axis=1), kept.argmax(axis=1), best.argmax(axis=1))
        onward = Graph(mdp.bellman).heading(best)
        is_free = ~kept.any(axis=1) | ~np.isfinite(values.v)
        better = self.of(level, np.where(is_free & (onward != NO_ACTION), onward, greedy), state)
        return replace(better, is_handmade=self.is_handmade)

    def text(self, level: Level) -> str:
        """What `evaluate --policy` reads: a grid of arrows, or for a table a CSV."""
        mdp = level.mdp()
        has_choice = cells_with_choice(level)
        if blanks := int((has_choice & (self.actions == NO_ACTION)).sum()):
            raise InputError(f"fill in the blanks first ({blanks:,} left); i does it for you")
        if level.geometry.places is not None:
            return arrows_text(level, self.actions)
        chosen = over_states(level, marked(mdp, self.actions)).argmax(axis=1)
        rows = [(mdp.name(s), mdp.actions[a]) for s, a in enumerate(chosen) if mdp.has_actions[s]]
        return csv_text(["state", "action"], [list(map(protect, row)) for row in rows])


class Sketch:
    """A painting with its history, and the level that it was last shown on."""

    def __init__(self, level: Level) -> None:
        self.level, self.history = level, History(Painting.blank(level), most=200)
        self.saved = self.history.now

    @property
    def is_unsaved(self) -> bool:
        return self.history.now.is_handmade and self.history.now is not self.saved


def shape_of(level: Level) -> object:
    """A painting suits every level of one shape."""
    return tuple(getattr(level, key, None) for key in ("width", "height", "origin", "actions"))


def wrong_choices(arrows: Bools, best: Bools) -> Bools:
    wrong = np.zeros(len(arrows), dtype=bool)
    wrong[np.flatnonzero(arrows & ~best) // arrows.shape[1]] = True
    return wrong

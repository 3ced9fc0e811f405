"""Every algorithm that can be watched or compared, by name."""

import re
import shlex
from typing import Any

from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.parameters import Parameter, Settings, resolve
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.formats.own_agent import is_own, load_learner
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch.demonstration import Show
from pancakes_tui.game.watch.learner_demonstration import LearnerShow
from pancakes_tui.game.watch.planner_demonstration import PlannerShow
from pancakes_tui.study.comparison import Entrant
from pancakes_tui.world.level import Level

# Every pair is tried again and again, so the whole table becomes q*. Where nothing is random, α
# could be 1 for ever; letting it shrink also averages out any chance.
EXPLORE_FULLY = {"alpha": 1.0, "alpha_power": 0.6, "epsilon": 1.0, "exploring_starts": True}


class Algorithm:
    """A planner, a learner or a class of the user's own."""

    def __init__(self, name: str) -> None:
        name = name if is_own(name) else name.lower()
        if name not in PLANNERS | LEARNERS and not is_own(name):
            raise InputError(unknown("agent", name, PLANNERS | LEARNERS))
        self.planner = PLANNERS.get(name)
        self.learner = None if self.planner else load_learner(name)
        known = self.planner or self.learner
        assert known is not None
        self.name, self.title = name, known.title
        self.parameters: tuple[Parameter, ...] = known.parameters
        self.takes_policy = self.learner.predicts if self.learner else PLANNERS[name].takes_policy

    def settings(self, given: Settings) -> dict[str, Any]:
        return (
            self.learner.settings(given)
            if self.learner
            else resolve(self.name, self.parameters, given)
        )

    def show(self, level: Level, method: Method, seed: int) -> Show:
        settings = self.settings(method.settings)
        policy = read_policy(level, method.policy) if self.takes_policy else None
        if self.learner:
            return LearnerShow(Run(level.mdp(), self.learner, settings, seed, policy=policy))
        return PlannerShow(PLANNERS[self.name](level.mdp(), settings, policy))


def menu(level: Level) -> dict[str, Method]:
    """By title."""
    methods = {one.title: Method(name) for name, one in (PLANNERS | LEARNERS).items()}
    mdp = level.mdp()
    is_certain = mdp.is_certain and not len(mdp.reward_sd)
    fully = EXPLORE_FULLY | ({"alpha_power": 0.0} if is_certain else {})
    return methods | {"Q-learning, exploring fully": Method("q-learning", fully)}


def parse_entrant(text: str) -> Entrant:
    """Reads `sarsa alpha=0.5 epsilon=0.2`."""
    words = shlex.shlex(re.sub(r"\s*=\s*", "=", text), posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        name, *pairs = (word.rstrip(",") for word in words)
    except ValueError:
        raise InputError(f"cannot read {text!r}; write it like sarsa alpha=0.5") from None
    learner = load_learner(name)
    names = {p.label: p.name for p in learner.parameters}
    settings = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        settings[names.get(key, key.lower().replace("-", "_"))] = value or True
    learner.settings(settings)
    return Entrant(learner, settings)

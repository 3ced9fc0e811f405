"""Every algorithm that can be watched or compared, by name."""

from typing import Any

from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.parameters import Settings, parameters_of, resolve
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.formats.own_agent import is_own, load_learner
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch.demo import Demo
from pancakes_tui.game.watch.learner_demo import LearnerDemo, Learning
from pancakes_tui.game.watch.planner_demo import PlannerDemo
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
        self.learner = None if name in PLANNERS else load_learner(name)
        known = self.learner or PLANNERS[name]
        self.name, self.title, self.takes_policy = name, known.title, known.takes_policy
        self.parameters = self.learner.parameters if self.learner else parameters_of(known.own)

    def settings(self, given: Settings) -> dict[str, Any]:
        if self.learner:
            return self.learner.settings(given)
        return resolve(self.name, self.parameters, given)

    def demo(self, level: Level, method: Method, seed: int) -> Demo[Any]:
        settings = self.settings(method.settings)
        policy = read_policy(level, method.policy) if self.takes_policy else None
        if self.learner:
            return LearnerDemo(Learning(level.mdp(), self.learner, settings, seed, policy=policy))
        return PlannerDemo(PLANNERS[self.name](level.mdp(), settings, policy))


def menu(level: Level) -> dict[str, Method]:
    """By title."""
    methods = {one.title: Method(name) for name, one in PLANNERS.items()}
    methods |= {one.title: Method(name) for name, one in LEARNERS.items()}
    mdp = level.mdp()
    is_certain = mdp.is_certain and not len(mdp.reward_sd)
    fully = EXPLORE_FULLY | ({"alpha_power": 0.0} if is_certain else {})
    return methods | {"Q-learning, exploring fully": Method("q-learning", fully)}

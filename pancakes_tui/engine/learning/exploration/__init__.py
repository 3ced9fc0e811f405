"""The list of ways to explore. Any learner of action values can use any of them."""

from dataclasses import replace

from pancakes_tui.engine.learning.exploration.choice import Exploration
from pancakes_tui.engine.learning.exploration.epsilon_greedy import EpsilonGreedy
from pancakes_tui.engine.learning.exploration.softmax import Softmax
from pancakes_tui.engine.learning.exploration.ucb import UpperConfidence
from pancakes_tui.engine.parameters import Parameter, parameters_of

EXPLORATIONS: dict[str, type[Exploration]] = {
    "epsilon-greedy": EpsilonGreedy,
    "softmax": Softmax,
    "ucb": UpperConfidence,
}


def title_of(name: str) -> str:
    return name.replace("epsilon", "ε")


USUAL = next(iter(EXPLORATIONS))
EXPLORING = [
    Parameter(USUAL, "exploration", "how it chooses", choices=(*EXPLORATIONS,), name="exploration")
] + [
    replace(p, needs=("exploration", name), help=f"{title_of(name)}: {p.help}")
    for name, kind in EXPLORATIONS.items()
    for p in parameters_of(kind)
]

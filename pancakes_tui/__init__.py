"""A terminal game with a live solver, and the MDP engine that drives it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pancakes_tui.engine.errors import PancakesError as PancakesError
    from pancakes_tui.engine.evaluation import evaluate as evaluate
    from pancakes_tui.engine.learning.training import train as train
    from pancakes_tui.engine.model.mdp import MDP as MDP
    from pancakes_tui.engine.solver.solving import solve as solve
    from pancakes_tui.formats.levels.loading import load_level as load_level

__version__ = "0.1.0"

# Names load on first use, so that a command loads only what it needs.
_HOMES = {
    "MDP": "engine.model.mdp",
    "PancakesError": "engine.errors",
    "evaluate": "engine.evaluation",
    "load_level": "formats.levels.loading",
    "solve": "engine.solver.solving",
    "train": "engine.learning.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

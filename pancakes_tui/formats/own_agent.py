"""Finds a learner by name, or loads `FILE.py:Class`. Only the user's own request runs a file."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from pancakes_tui.engine.errors import InputError, inside, unknown
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners import find_learner
from pancakes_tui.engine.learning.own import OwnLearner, blaming


def is_own(name: str) -> bool:
    return ".py" in name.lower()


def load_learner(name: str) -> Learner[Any]:
    if not is_own(name):
        return find_learner(name.lower())
    whole = f"{name}:Agent" if name.lower().endswith(".py") else name
    file, _, class_name = whole.rpartition(":")
    path = Path(file).expanduser()
    with inside(file or name):
        source = path.read_bytes()
    module = ModuleType(f"own_agent_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    # As when it is run as a script, the file can import its neighbours.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    with blaming(str(path), str(path)):
        exec(compile(source, str(path), "exec"), vars(module))
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    if class_name not in classes:
        cause = unknown("class", class_name, classes) if classes else "it defines no class"
        raise InputError(f"{file}: {cause}")
    return OwnLearner(classes[class_name], name, seeds_globals=True)

"""The package keeps the shape that docs/architecture.md describes."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "pancakes_tui"
SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {name: ast.parse(path.read_text("utf-8")) for name, path in SOURCES.items()}


def imported(tree):
    """Also inside functions, and for type checking alone."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            inner = f"{node.module}.{alias.name}"
            yield inner if inner in TREES else node.module


def test_there_are_no_import_cycles():
    TopologicalSorter({name: set(imported(tree)) for name, tree in TREES.items()}).prepare()


def test_few_places_ask_for_a_levels_class():
    code = "".join(path.read_text("utf-8") for path in SOURCES.values())
    assert len(re.findall(r"isinstance\(.*Level\b", code)) <= 5


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in SOURCES.values() if path.stem != "__init__")
    assert max(sizes.values()) <= 12


def test_a_name_means_one_thing():
    """Every command is called `command`, and every learner's rule `learn`."""
    names = Counter(
        node.name
        for tree in TREES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_")
    )
    assert {name for name, count in names.items() if count > 1} == {"command", "learn"}


def test_importing_changes_no_global_setting():
    script = f"""
import gc, importlib, os, signal, sys
import gymnasium, matplotlib, numpy
def settings():
    process = gc.get_threshold(), sys.getswitchinterval(), signal.getsignal(signal.SIGINT)
    return dict(os.environ), str(matplotlib.rcParams), numpy.geterr(), sys.stdin, process
before = settings()
for name in {[name for name in TREES if not name.endswith("__main__")]}:
    importlib.import_module(name)
assert settings() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)

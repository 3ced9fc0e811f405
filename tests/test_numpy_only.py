"""Small levels need neither SciPy nor Numba, as a browser has neither."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
WITHOUT = "import sys; sys.modules['scipy'] = sys.modules['numba'] = None\n"


def python(script):
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_solving_the_campaign_imports_neither():
    script = """
import sys
from pancakes_tui import MDP, evaluate, load_level, solve
from pancakes_tui.formats.levels.loading import CAMPAIGN
for mdp in [MDP.from_arrays([[1.0]], [1.0], 0.5)] + [load_level(name).mdp() for name in CAMPAIGN]:
    evaluate(mdp, solve(mdp).by_row("policy")).q
print({"scipy", "numba"} & set(sys.modules))
"""
    assert python(script) == "set()\n"


def test_the_puzzles_and_every_mode_work_without_them():
    tour = "tests/ui/test_campaign.py::test_a_tour_of_the_puzzles_and_modes"
    script = f"import pytest; sys.exit(pytest.main(['-q', '-p', 'no:cacheprovider', '{tour}']))"
    assert "1 passed" in python(WITHOUT + script)


def test_a_level_that_needs_them_says_so():
    script = """
from pancakes_tui import PancakesError, solve
from pancakes_tui.world.generating import generate
for size, method in ((301, "auto"), (61, "policy-iteration")):
    try:
        solve(generate("field", size, size, 1).mdp(), method)
    except PancakesError as error:
        print(error)
"""
    numba, scipy = python(WITHOUT + script).splitlines()
    assert "too large to solve without Numba" in numba and "without SciPy" in scipy

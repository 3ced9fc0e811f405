"""Every command as a whole process, on a small level and on large ones."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

from benchmarks.models import Case
from benchmarks.screen import GAME
from pancakes_tui.formats.levels.saving import level_text

COMMANDS = (
    "solve {level}",
    "solve {level} --json",
    "solve {level} --csv",
    "check {level} solved.csv",
    "evaluate {level} --policy random",
    "rollout {level} --episodes 100",
    "train {level} --steps 10000000",
    "figure {level} -o figure.png",
    "export {level}",
)
FROM_FILE = """
import re, time
from pathlib import Path
from pancakes_tui import load_level, solve
solve(load_level("301.toml").mdp())
began = time.perf_counter()
mdp = load_level("huge.toml").mdp()
built = time.perf_counter()
solve(mdp).q
peak = int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
print(built - began, time.perf_counter() - built, peak / 1e9)
"""


def saved(case, name):
    Path(name).write_text(level_text(case.level()), "utf-8")
    return name


def seconds(command):
    output = Path("solved.csv" if command.endswith("--csv") else "output")
    with output.open("wb") as file:
        began = perf_counter()
        subprocess.run([GAME, *command.split()], stdout=file, check=True)
    return perf_counter() - began


def run(seed):
    levels = [
        "pancakes",
        *(saved(Case("field", n, 0.2, 0.99, seed), f"{n}.toml") for n in (301, 1001)),
    ]
    seconds("train 301.toml --steps 10000000")  # compiles
    times = [[seconds(command.format(level=level)) for command in COMMANDS] for level in levels]
    print("\n| seconds | Pancakes | slippery field 301² | 1001² |\n|---|--:|--:|--:|")
    for command, *taken in zip(COMMANDS, *times, strict=True):
        print(
            f"| `{command.replace(' {level}', '')}` |", " | ".join(f"{t:.1f}" for t in taken), "|"
        )

    from_file(seed)


def from_file(seed):
    print("\n| from a file | read and build, s | solve, s | peak memory, GB |\n|---|--:|--:|--:|")
    for kind in ("field", "meadow", "maze"):
        saved(case := Case(kind, 1001, 0.2, 0.99, seed), "huge.toml")
        runs = [
            subprocess.check_output([sys.executable, "-c", FROM_FILE]).split() for _ in range(3)
        ]
        least = (min(map(float, column)) for column in zip(*runs, strict=True))
        print(f"| {case} |", *(f"{figure:.2f} |" for figure in least), flush=True)

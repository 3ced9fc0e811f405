"""Every command as a whole process, on a small level and on large ones."""

import subprocess
import sys
from itertools import islice, product
from pathlib import Path
from string import ascii_lowercase
from time import perf_counter

import numpy as np

from benchmarks.models import Case
from benchmarks.screen import GAME
from pancakes_tui.formats.levels.exporting import table_csv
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
READ_TABLE = """
import csv, re, sys, time
from pathlib import Path
from pancakes_tui.formats.levels import loading, table
began = time.perf_counter()
with open(sys.argv[1], newline="", encoding="utf-8") as file:
    for row in csv.reader(file):
        pass
split = time.perf_counter()
loading.load_level(sys.argv[1]).mdp()
built = time.perf_counter()
peak = int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
print(built - split, split - began, peak / 1e9)
"""
TABLE_STATES = 83_334  # with 4 actions of 3 outcomes, a million rows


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
    files(seed)


def least_printed(script, *arguments):
    """The least of each figure that a script prints, over three runs."""
    command = [sys.executable, "-c", script, *arguments]
    runs = [subprocess.check_output(command).split() for _ in range(3)]
    return [min(map(float, column)) for column in zip(*runs, strict=True)]


def from_file(seed):
    print("\n| from a file | read and build, s | solve, s | peak memory, GB |\n|---|--:|--:|--:|")
    for kind in ("field", "meadow", "maze"):
        saved(case := Case(kind, 1001, 0.2, 0.99, seed), "huge.toml")
        least = least_printed(FROM_FILE)
        print(f"| {case} |", *(f"{figure:.2f} |" for figure in least), flush=True)


def random_table(names, seed):
    """Each action goes on to the next state, or slips to one of two drawn from them all."""
    slips = np.random.default_rng(seed).integers(len(names), size=(len(names), 4, 2)).tolist()
    rows = (
        f"{names[state]},{action},{names[reached]},{chance},{-(reached % 5)}\n"
        for state, by_action in enumerate(slips)
        for action, pair in zip(("up", "down", "left", "right"), by_action, strict=True)
        for chance, reached in zip((0.8, 0.1, 0.1), ((state + 1) % len(names), *pair), strict=True)
    )
    return "state,action,next,probability,reward\n" + "".join(rows)


def files(seed):
    """Reading and writing large sheets, each beside a yardstick. Writes to the current folder."""

    def row(job, taken, yardstick, its_time, peak=""):
        figures = f"{taken:.2f} | {yardstick} | {its_time:.2f} | {taken / its_time:.1f}×"
        print(f"| {job} | {figures} | {peak} |", flush=True)

    print("\n| job | s | beside | s | ratio | peak memory, GB |\n|---|--:|---|--:|--:|--:|")
    words = map("".join, islice(product(ascii_lowercase, repeat=4), TABLE_STATES))
    tables = {
        "named by numbers": random_table(range(TABLE_STATES), seed),
        "named by words": random_table([f"room {word}" for word in words], seed),
        "from `export`": table_csv(Case("field", 321, 0.2, 0.99, seed).level()),
    }
    for kind, text in tables.items():
        Path("table.csv").write_text(text, "utf-8")
        taken, alone, peak = least_printed(READ_TABLE, "table.csv")
        row(f"read a million rows, {kind}", taken, "`csv.reader`", alone, f"{peak:.2f}")

    level = saved(Case("field", 1001, 0.2, 0.99, seed), "1001.toml")
    commands = f"solve {level} --csv", f"export {level}", f"check {level} solved.csv"
    runs = [[seconds(command) for command in commands] for _ in range(3)]
    solving, exporting, checking = map(min, zip(*runs, strict=True))
    row("`export`, slippery field 1001²", exporting, "`solve --csv`", solving)
    row("`check` of that solution", checking, "`solve --csv`", solving)

"""How long a user waits: to start, after a key, and after an edit."""

import io
import os
import random
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.learning import our_rate
from benchmarks.models import Case
from benchmarks.terminal import Terminal
from pancakes_tui.formats.levels.saving import level_text

GAME = str(Path(sys.executable).with_name("pancakes-tui"))
FIRST_RELEASE = "c9e956a"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self):
        yield Label("ready")
Empty().run()
"""


def row(what, ours, against="", theirs=None):
    ratio = f"{theirs * 1000:.0f} ms | {ours / theirs:.2f}×" if theirs else " | "
    print(f"| {what} | {ours * 1000:.0f} ms | {against} | {ratio} |", flush=True)


def first_run():
    """An environment with no saved progress and nothing compiled."""
    folder = tempfile.mkdtemp(dir=".")
    return {"PANCAKES_TUI_DATA": folder, "PANCAKES_TUI_CACHE": folder}


def process_seconds(*command):
    began = perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=os.environ | first_run())
    return perf_counter() - began


def starting():
    samples = []
    for _ in range(11):
        with Terminal(sys.executable, "-c", EMPTY_APP) as empty:
            theirs = empty.wait_for("ready")
        with Terminal(GAME, **first_run()) as game:
            frame = game.wait_for("4★")
        commands = (
            process_seconds(GAME, "solve", "pancakes"),
            process_seconds(sys.executable, "-c", "import numpy"),
        )
        samples.append((theirs, frame, *commands))
    theirs, frame, solve, imports = np.median(samples, axis=0)
    row("start to first frame, with its Q-values", frame, "an empty Textual app", theirs)
    row("`solve pancakes`, whole process", solve, "importing NumPy", imports)


def key_delay(game):
    """The 95th percentile for a move of the cursor, pressed at random moments."""
    delays = []
    for turn in range(200):
        game.rest(random.uniform(0.02, 0.06))
        key, state = (("l", 1), ("h", 0))[turn % 2]
        delays.append(game.send(key).wait_for(rf"at s{state} \("))
    return np.percentile(delays, 95)


def processor_seconds(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def steps_shown(game):
    game.send(" ").wait_for(r"paused")
    game.rest(0.5)
    return int(re.findall(r"step ([\d,]+)", game.text)[-1].replace(",", ""))


def responding(size):
    at = "{}×{}".format(*size)
    with Terminal(GAME, "pancakes", size=size) as game:
        game.wait_for("4★")
        idle = key_delay(game)
        before = processor_seconds(game.process)
        game.rest(10)
        row(f"processor time in 10 idle seconds, {at}", processor_seconds(game.process) - before)

    case = Case("field", 301, 0.2, 0.99)
    Path("large.toml").write_text(level_text(case.level()), "utf-8")
    with Terminal(GAME, "watch", "large.toml", "--agent", "q-learning", size=size) as game:
        game.wait_for(r"q\* +-")
        game.send("++++++ ").wait_for(r"step \d+,\d{3},\d{3}")
        row(f"key to frame, 301² flat out, {at}", key_delay(game), "idle Pancakes", idle)
        before = steps_shown(game)
        game.send(" ").rest(10)
        rate = (steps_shown(game) - before) / 10
    headless = our_rate(case.mdp(), "q-learning", 50_000_000)
    row(f"a million steps on screen, {at}", 1e6 / rate, "headless", 1e6 / headless)


def boards():
    """The largest board, with sprites, against the plain one of the first release."""
    root = Path(__file__).parents[1]
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE], cwd=root, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall("released", filter="data")
    for level in ("pancakes", "toll-road"):
        figures = []
        for folder, options in ((root, ["--solver"]), (Path("released").resolve(), [])):
            where = {"PYTHONPATH": str(folder), "COLORTERM": "truecolor"} | first_run()
            with Terminal(
                sys.executable, "-m", "pancakes_tui", level, *options, size=(200, 55), **where
            ) as game:
                game.wait_for("★")
                cursor, moves = key_delay(game), []
                for _ in range(100):
                    game.rest(random.uniform(0.02, 0.2))
                    moves.append(game.send("d").wait_for(r"at s1 \("))
                    game.rest(random.uniform(0.02, 0.2))
                    game.send("u").wait_for(r"at s0 \(")
                game.rest(1)
                before = processor_seconds(game.process)
                game.rest(20)
                figures.append(
                    (cursor, np.percentile(moves, 95), processor_seconds(game.process) - before)
                )
        waits = "key to frame, cursor", "key to frame, a move", "processor time in 20 idle seconds"
        for what, ours, theirs in zip(waits, *figures, strict=True):
            row(f"{what}, {level} at 200×55", ours, "release 0.1.0", theirs)


def editing():
    Path("edited.toml").write_text(level_text(Case("meadow", 101, 0.2, 0.99).level()), "utf-8")
    with Terminal(GAME, "edit", "edited.toml") as game:
        delays, worth = [], r"The start is worth -?[\d.]+"
        game.wait_for(worth)
        for key in "-+" * 10:
            shown = re.findall(worth, game.text)[-1]
            delays.append(game.send(key).wait_for(f"(?!{shown}){worth}"))
            game.rest(0.3)
    row("an edit to new values, slippery 101²", median(delays))


def run():
    print("\n| wait | ours | against | theirs | ratio |\n|---|--:|---|--:|--:|")
    starting()
    responding((80, 24))
    responding((140, 42))
    boards()
    editing()

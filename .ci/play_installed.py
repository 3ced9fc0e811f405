"""Plays the installed command in a pseudo-terminal, through every mode."""

import subprocess
import sys

from terminal import Terminal

game = sys.argv[1]
with Terminal(game) as screen:
    screen.wait_for("4★")
    screen.send("\x1b[A\x1b[A").wait_for("Ouch")
    for key, words in enumerate(
        ["Value iteration", "Return per episode", "Brush", "Your policy"], 2
    ):
        screen.send(str(key)).wait_for(words)
    screen.send("q").wait_for(r"\x1b\[\?1049l")  # the terminal is given back
    assert screen.process.wait(30) == 0
assert "Start value: -13" in subprocess.check_output([game, "solve", "cliff"], encoding="utf-8")
print("The installed wheel plays and solves.")

"""Plays the installed command in a pseudo-terminal, through every mode."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time

SCRIPT = (
    ("", "north"),
    ("\x1b[A\x1b[A", "Episode over"),
    ("2", "Value iteration"),
    ("3", "Return per episode"),
    ("4", "Brush"),
    ("5", "Your policy"),
)

terminal, theirs = pty.openpty()
termios.tcsetwinsize(theirs, (24, 80))
environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
game = subprocess.Popen(sys.argv[1:], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)


def read():
    return os.read(terminal, 65536) if select.select([terminal], [], [], 0.1)[0] else b""


try:
    for keys, words in SCRIPT:
        os.write(terminal, keys.encode())
        seen, deadline = b"", time.monotonic() + 60
        while words.encode() not in re.sub(rb"\x1b\[[0-9;]*m", b"", seen):
            if time.monotonic() > deadline or game.poll() is not None:
                sys.exit(f"never saw {words!r}:\n{seen[-3000:].decode(errors='replace')}")
            seen += read()
    os.write(terminal, b"q")
    deadline = time.monotonic() + 30
    while game.poll() is None and time.monotonic() < deadline:
        read()
    if game.returncode != 0:
        sys.exit(f"quitting gave status {game.returncode}")
finally:
    game.kill()
solved = subprocess.check_output([*sys.argv[1:], "solve", "cliff"], encoding="utf-8")
if "Start value: -13" not in solved:
    sys.exit(solved)
print("The installed wheel plays and solves.")

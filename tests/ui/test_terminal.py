"""The real program, in a pseudo-terminal."""

import signal
import sys
from pathlib import Path

import pytest

from pancakes_tui.formats.files import drafts_folder

Terminal = pytest.importorskip("benchmarks.terminal", reason="needs termios").Terminal
GAME = (sys.executable, "-m", "pancakes_tui")
EXAMPLE = Path(__file__).parents[2] / "examples" / "my_agent.py"


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL", "closed"])
def test_an_edit_survives(ending):
    with Terminal(*GAME, "edit", "new.toml") as screen:
        screen.wait_for("Brush")
        screen.send("l ").wait_for("•")
        if ending == "SIGKILL":
            while not any(drafts_folder().glob("*.json")):
                screen.rest(0.01)
        if ending == "closed":
            screen.hang_up()
        screen.process.send_signal(getattr(signal, ending, signal.SIGHUP))
        if ending == "SIGTERM":
            screen.wait_for(r"\x1b\[\?1049l")  # the screen is given back
        screen.process.wait(30)
        assert ending != "SIGTERM" or screen.echoes
    with Terminal(*GAME) as screen:
        screen.wait_for("Your edit of new was not saved")
        screen.send("\r").wait_for("Brush")
        screen.send("\x13").wait_for("Saved")
    assert "S # ." in Path("new.toml").read_text()


def test_an_agent_that_asks_for_input_is_told_where(write):
    source = EXAMPLE.read_text("utf-8").replace(
        "def learn(self, step):", "def learn(self, step):\n        input()"
    )
    line = source.split("\n").index("        input()") + 1
    with Terminal(*GAME, "watch", "--agent", write("a.py", source).name) as screen:
        screen.wait_for("agent.learn")
        screen.send("n").wait_for(f"a.py, line {line}: RuntimeError: an agent cannot read")


def test_a_terminal_without_utf_8_gets_the_ascii_screen():
    with Terminal(*GAME, PYTHONIOENCODING="latin-1") as screen:
        screen.wait_for(r"4\*")
        assert screen.text.isascii() and "\\u" not in screen.text

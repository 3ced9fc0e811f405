"""Commands among awkward files, streams and settings."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_agent.py"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")


def shell(line, **environment):
    command = line.replace("pancakes-tui", f"{sys.executable} -m pancakes_tui")
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], capture_output=True, env=os.environ | environment
    )


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("export a.toml -o a.toml", "the level"),
        ("export a.toml -o sub/../a.toml", "the level"),
        ("export a.toml -o link.toml", "the level"),
        ("figure a.toml -o link.png", "the level"),
        ("train a.toml --save-q a.toml", "the level"),
        ("train a.toml --replay steps.csv --save-q steps.csv", "the replay"),
        ("train a.toml --agent mine.py --save-q mine.py", "the agent"),
        ("train a.toml --agent mine.py:Agent --save-q mine.py", "the agent"),
        ("train a.toml --agent td-prediction --policy p.txt --save-q p.txt", "the policy"),
        ("train a.toml --save-q new.png --plot new.png", "another output"),
    ],
)
def test_no_command_writes_over_its_input(run, write, tmp_path, words, role):
    level = write("a.toml", 'map = "S.P"')
    write("sub/nothing", "")
    write("p.txt", "> > P")
    write("mine.py", EXAMPLE.read_bytes())
    write("steps.csv", run("rollout a.toml --csv").out)
    for name in ("link.toml", "link.png"):
        Path(name).hardlink_to(level)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    ran = run(words)
    assert ran.status == 2
    assert f"this file is also {role}" in ran.err
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


@pytest.mark.parametrize("command", ["train", "watch"])
def test_a_second_agent_is_not_dropped(run, command):
    ran = run(f"{command} pancakes --agent sarsa --agent q-learning")
    assert (ran.status, "give --agent once" in ran.err) == (2, True)


@posix
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("solve pancakes > /dev/full", b"pancakes-tui: standard output: no space left on device\n"),
        ("export cliff > /dev/full", b"pancakes-tui: standard output: no space left on device\n"),
        ("solve pancakes >&-", b"pancakes-tui: standard output is closed\n"),
        ("export gambler | true", b""),
    ],
)
def test_output_that_cannot_be_written(line, said):
    ran = shell(f"pancakes-tui {line}")
    assert (ran.returncode, ran.stderr) == (2, said)


@posix
def test_errors_are_legible_without_utf_8(write):
    write("loop.toml", 'map = "S.P"\nstep_reward = 1')
    said = shell("pancakes-tui solve loop.toml", PYTHONIOENCODING="ascii").stderr.decode("ascii")
    assert "gamma" in said and "\\u" not in said


@posix
def test_with_the_compiler_turned_off():
    line = "pancakes-tui train cliff --steps 70000 --json"
    assert shell(line, NUMBA_DISABLE_JIT="1").stdout == shell(line).stdout != b""


@posix
def test_a_figure_is_the_same_everywhere(write):
    settings = write("theirs/matplotlibrc", "image.origin: lower\nfont.size: 30\ntext.usetex: True")
    theirs = {"MPLBACKEND": "not_installed_here", "MATPLOTLIBRC": str(settings)}
    assert shell("pancakes-tui figure cliff -o theirs.png", **theirs).returncode == 0
    assert shell("pancakes-tui figure cliff -o plain.png").returncode == 0
    assert Path("theirs.png").read_bytes() == Path("plain.png").read_bytes()


def test_a_character_that_no_font_has_is_named(run, write):
    ran = run("figure -o f.png", write("a.toml", 'name = "Map \U0010fffd"\nmap = "S.P"'))
    assert (ran.status, "no installed font has \U0010fffd" in ran.err) == (0, True)


def test_a_character_is_taken_from_any_font_that_has_it(run, write):
    """DejaVu Sans has no script g; STIX, which also comes with matplotlib, has."""
    ran = run("figure -o f.svg", write("a.toml", 'name = "Map ℊ"\nmap = "S.P"'))
    assert (ran.status, ran.err) == (0, "")
    assert "LastResort" not in Path("f.svg").read_text()

"""The examples in the manual run, in the order that each page gives them."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from pancakes_tui import load_level, train
from pancakes_tui.cli.commands.train import command as train_command
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.parameters import setting_text
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.formats.levels.loading import WORLDS
from pancakes_tui.formats.registry import FORMATS, Format
from pancakes_tui.ui import keys
from tests.making import compiling

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, run, write):
    shutil.copy(ROOT / "examples" / "my_agent.py", ".")
    text = page.read_text("utf-8")
    blocks = BLOCK.findall(text)
    for language, code in blocks:
        if language in ("toml", "text"):
            name, _, content = code.removeprefix("# ").partition("\n")
            write(name, content)
        for line in re.findall(r"^pancakes-tui (.*)", code, re.MULTILINE):
            words, _, output = line.partition(" > ")
            ran = run("", *shlex.split(words))
            assert ran.status == 0 or "needs a terminal" in ran.err, line
            write(output or "out", ran.out)
    session = "\n".join(code for language, code in blocks if language == "python")
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / link).exists(), link


def test_every_key_and_agent_is_listed():
    listed = (ROOT / "docs" / "keys.md").read_text("utf-8").replace("\\|", "|")
    for group in (keys.EVERYWHERE, keys.BOARD, *keys.BY_MODE.values()):
        for key in group:
            assert f"| `{key.shown}` | {key.help} |" in listed
    agents = (ROOT / "docs" / "agents.md").read_text("utf-8")
    assert all(f"`{name}`" in agents for name in PLANNERS | LEARNERS)


def test_every_setting_is_listed():
    agents, seen = (ROOT / "docs" / "agents.md").read_text("utf-8"), {}
    for learner in LEARNERS.values():
        for p in learner.parameters:
            option = p.name.replace("_", "-")
            seen.setdefault(option, f"| `--{option}` | {setting_text(p.default)} | {p.help} |")
    assert not (missing := [row for row in seen.values() if row not in agents]), "\n".join(missing)


def test_the_walkthroughs_work(run, write, monkeypatch):
    added = {}
    for language, code in BLOCK.findall((ROOT / "docs" / "architecture.md").read_text("utf-8")):
        if language == "py":
            exec(code, added)
    monkeypatch.setitem(LEARNERS, "hysteretic", added["Hysteretic"]())
    monkeypatch.setitem(WORLDS, "ladder", added["ladder"])
    monkeypatch.setitem(FORMATS, ".line", Format(added["parse_one_line"]))
    with compiling(False):
        result = train(load_level("ladder:1").mdp(), "hysteretic", steps=1, alpha=1, epsilon=0)
    assert result.q[0].tolist() in ([-0.5, 0], [0, -1])
    assert run("solve ladder:5 --json").json["start_value"] == -5
    assert run("solve --json", write("a.line", "..P/S..")).json["start_value"] == 8


def test_a_setting_means_one_thing():
    kinds = {(p.name, p.help) for learner in LEARNERS.values() for p in learner.parameters}
    options = [option.name for option in train_command.params]
    assert len(dict(kinds)) == len(kinds) and len(set(options)) == len(options)

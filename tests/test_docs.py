"""The examples in the manual run, in the order that each page gives them."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.ui import keys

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

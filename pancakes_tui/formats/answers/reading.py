"""What a user hands in for a level: a policy, a Q-table or a table of V."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, inside, unknown
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import as_probabilities, greedy_policy, random_policy
from pancakes_tui.engine.solver.solving import sharpened, solve
from pancakes_tui.formats.answers import dumps
from pancakes_tui.formats.answers.blocks import holds_rows, read_blocks
from pancakes_tui.formats.answers.columns import SheetReader, is_answer_heading
from pancakes_tui.formats.answers.nested import read_dump
from pancakes_tui.formats.answers.parts import Answer, Reading, joined, refuse_other_order
from pancakes_tui.formats.files import read_bytes
from pancakes_tui.formats.registry import format_of, text_in
from pancakes_tui.formats.sheet import find_sheet
from pancakes_tui.world.directions import find_action, match_action
from pancakes_tui.world.level import Level

ANSWER_MEBIBYTES = 1024
AS_IT_SEEMS = Reading()
PANDAS_FOOTER = re.compile(r"(?m)^((Name: .*, )?dtype: \w+|\[\d+ rows x \d+ columns\])$")


def read_policy(level: Level, source: str) -> Floats:
    """`optimal`, `random`, a list of actions in order of preference, or a file."""
    mdp = level.mdp()
    if source.lower() == "optimal":
        return as_probabilities(mdp, sharpened(solve(mdp)).by_row("policy"))
    if source.lower() == "random":
        return random_policy(mdp)
    words = [word.strip() for word in source.split(",")]
    listed = all(match_action(mdp.actions, word) is not None for word in words)
    with inside(source[:200]):
        is_file = not listed and (Path(source).exists() or re.search(r"[/\\.]", source))
    if is_file:
        policy = _policy_in(mdp, read_answer(level, Path(source)))
        if policy is None:
            raise InputError(f"{source}: this is a table of V, which is not a policy")
        return policy
    if len(words) == 1 and not listed and not source.isdecimal():
        raise InputError(unknown("policy", source, ["optimal", "random", *mdp.actions]))
    with inside("policy"):
        order = [*(find_action(mdp.actions, word) for word in words), *range(mdp.n_actions)]
    return as_probabilities(mdp, np.array(order)[mdp.offered[:, order].argmax(axis=1)])


def _policy_in(mdp: MDP, answer: Answer) -> Floats | None:
    """A policy that is written out comes before the greedy one of a Q-table."""
    for part in sorted(answer.parts, key=lambda part: part.kind):
        if part.kind == "q":
            return greedy_policy(mdp, part.table)
        if (policy := part.as_actions if part.kind == "v" else part.table) is not None:
            return policy
    return None


def read_answer(level: Level, path: Path, reading: Reading = AS_IT_SEEMS) -> Answer:
    with inside(path):
        data = read_bytes(path, ANSWER_MEBIBYTES)
        if dumps.PICKLE.match(data):
            raise InputError(dumps.PICKLED)
        if data.startswith((dumps.NPY, dumps.ZIP)) and not format_of(path).unpack:
            return read_dump(level, dumps.loaded(data), reading)
        return parse_answer(level, text_in(path, data, ANSWER_MEBIBYTES), reading)


def parse_answer(level: Level, text: str, reading: Reading = AS_IT_SEEMS) -> Answer:
    if not text.strip(' \t\n,;|[]{}"'):
        raise InputError("the file is empty")
    # Looking for a word takes far less time than trying a pattern on every line.
    if "..." in text and re.search(r"(?m)^\.\.+\s+\.\.\.", text):
        raise InputError("pandas printed ... for some of the rows; save them with to_csv")
    if "dtype: " in text or " columns]" in text:
        text = PANDAS_FOOTER.sub("", text)
    if re.match(r"(?i)s[,;\t] ?([vq]|a\b|action|pi)", text):
        text = "state" + text[1:]
    is_bracketed = text.lstrip().startswith(("[", "{")) and text.rstrip().endswith(("]", "}"))
    if not is_bracketed and (sheet := find_sheet(text, partial(is_answer_heading, level.mdp()))):
        return SheetReader(level, sheet).answer()
    answers = []
    for plain, bracketed in dumps.sections(text):
        if plain == text or holds_rows(level, plain):
            answers.append(read_blocks(level, plain, reading))
        if bracketed:
            refuse_other_order(level.mdp(), plain.strip().rpartition("\n")[2])
            answers.append(read_dump(level, dumps.parsed(bracketed), reading))
    return joined(answers)

"""Puzzles that a teacher writes."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from pancakes_tui import load_level
from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.levels.loading import CAMPAIGN, shipped_levels
from pancakes_tui.formats.levels.parsing import parse_level
from pancakes_tui.formats.levels.saving import level_text
from pancakes_tui.study.thresholds import stretches_of
from tests.making import attempt_at

MAP = 'map = "S..P"\n[tiles.b]\nreward = 1\n[puzzle]\n'
DIAL = 'kind = "dial"\nknob = "gamma"\nlow = 0.1\nhigh = 0.9\nstep = 0.1\n'
COACH = 'kind = "coach"\nepisodes = 5\nruns = 10\nsettings = { alpha = [0.1, 1] }\n'
CHOICE = 'kind = "choice"\nepisodes = 5\nruns = 10\n[[puzzle.rounds]]\nask = "?"\n'
REWARDS = 'kind = "rewards"\nplace = ["b"]\n'


@pytest.mark.parametrize(
    ("puzzle", "message"),
    [
        ('kind = "valeus"', "puzzle.kind: unknown kind 'valeus'; did you mean 'values'?"),
        ('kind = "values"', "needs the key blanks"),
        ('kind = "values"\nblank = [1]', "unknown key 'blank'; did you mean 'blanks'?"),
        ('kind = "values"\nblanks = [9]', "puzzle: blanks: no state '9'"),
        ('kind = "values"\nblanks = [3]', "cell 3 at (3, 0) has no value"),
        ('kind = "values"\nblanks = 1', "puzzle.blanks: expected a list"),
        ('symbols = ["x"]', "puzzle: symbols: unknown symbol"),
        ('lesson = "\\u001b[2J"', "control character"),
        (DIAL + 'route = "west"', "it cannot be won, as no γ from 0.1 to 0.9"),
        (DIAL + 'route = "east"', "it is won already"),
        (DIAL + 'route = "e e e e"', "route: move 4, e, cannot be made"),
        (DIAL.replace('"gamma"', '"wind"') + 'route = "e"', "puzzle.knob: unknown value 'wind'"),
        (DIAL.replace("0.9", "7") + 'route = "e"', "high: must be from 0.1 to 1"),
        (REWARDS + 'visit = ["b"]\nanswer = { b = [1] }', "visit: unknown tile 'b'"),
        (REWARDS + 'visit = ["P"]\nanswer = { b = [0] }', "answer: cell 0 is not floor"),
        (REWARDS + 'visit = ["P"]\nanswer = { b = [1] }', "answer: it does not win"),
        ('kind = "bandit"', "a bandit is a table of one state"),
        ('kind = "fog"\nepisodes = 1', "episodes: must be from 2 to 20"),
        (COACH + "par = 9", "par: it cannot be won"),
        (COACH + "par = -999", "par: it is won already"),
        (COACH.replace("alpha", "alfa") + "par = 0", "unknown setting 'alfa'"),
        (CHOICE + 'learners = ["sarsa", "sarsa"]', "round 1: it cannot be won fairly"),
        (CHOICE + 'learners = ["sarsa"]', "puzzle, round 1.learners: expected"),
    ],
)
def test_a_bad_puzzle_gets_a_clear_message(write, puzzle, message):
    with pytest.raises(InputError, match=re.escape(message)):
        attempt_at(write("p.toml", MAP + puzzle))


def test_blanks_that_depend_on_themselves_are_refused(write):
    with pytest.raises(InputError, match="leads to a blank that depends on it"):
        attempt_at(
            write("p.toml", "slip = { stay = 0.5 }\n" + MAP + 'kind = "values"\nblanks = [2]')
        )


@pytest.mark.parametrize(
    "puzzle",
    [
        COACH + 'par = 0\nlearner = "mine.py:Agent"',
        CHOICE + 'learners = ["sarsa", "mine.py:Agent"]',
        CHOICE + """learners = ["sarsa", '"mine.py:Agent"']""",
    ],
)
def test_a_puzzle_never_runs_code(write, puzzle):
    write("mine.py", "open('ran', 'w')")
    with pytest.raises(InputError, match="unknown learner"):
        attempt_at(write("p.toml", MAP + puzzle))
    assert not Path("ran").exists()


def test_keys_and_words_may_be_in_any_case():
    level = parse_level(
        MAP.replace("[puzzle]", "[Puzzle]")
        + 'Kind = "Dial"\nKNOB = "Step Reward"\nlow = -1\nhigh = 0\nstep = 0.1\nroute = "E"'
    )
    assert (level.puzzle.kind, level.puzzle.knob) == ("dial", "step_reward")


@pytest.mark.parametrize(
    "name", [name for name in CAMPAIGN if load_level(name).geometry.kind == "grid"]
)
def test_the_editor_saves_a_puzzle_whole(name):
    level, text = load_level(name), shipped_levels()[name].read_text("utf-8")
    edited = replace(level, name="Mine")
    assert parse_level(level_text(edited)) == parse_level(level_text(edited, text, name)) == edited


def test_the_thresholds_of_the_four_by_three_world():
    """Russell & Norvig's Figure 17.2 gives two of them: −0.0850 and −0.0221."""
    found = stretches_of(
        load_level("four-by-three"), "step_reward", -2, 0, lambda one: one.best.tobytes()
    )
    edges = [round(one.low, 4) for one in found[1:]]
    assert len(found) == 9 and {-0.085, -0.0221} <= set(edges)


def test_the_threshold_of_near_or_far():
    near, far = stretches_of(
        load_level("near-or-far"), "gamma", 0, 1, lambda one: int(one.policy[1])
    )
    assert near.high == far.low == pytest.approx(0.1 ** (1 / 5), abs=1e-6)

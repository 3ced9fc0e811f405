import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import pancakes_tui
from pancakes_tui import __version__, load_level, train
from pancakes_tui.engine.runtime import jit

PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_text("utf-8"))
EXAMPLE = Path(__file__).parents[2] / "examples" / "my_agent.py"


@pytest.mark.parametrize("entry", PUBLISHED, ids=lambda entry: f"{entry['level']} {entry['what']}")
def test_published_values(run, entry):
    command, *options = entry["command"]
    result = run(command, entry["level"], *options, "--json").json
    expected = entry["expected"]
    if entry["what"] == "grid":
        width = len(expected[0])
        rows = [result["v"][first : first + width] for first in range(0, result["states"], width)]
        for row, printed in zip(rows[::-1], expected, strict=True):
            assert row == pytest.approx(printed, abs=entry["tolerance"])
    else:
        actual = result["v"][10] if entry["what"] == "v[10]" else result[entry["what"]]
        assert actual == pytest.approx(expected, abs=entry["tolerance"])


def test_json_marks_what_does_not_exist(run, write):
    write("x.toml", 'blocked = "forbid"\nmap = "SP#."')
    assert run("solve x.toml --json").json == {
        "states": 4,
        "actions": ["north", "east", "south", "west"],
        "gamma": 1,
        "start_value": 10,
        "v": [10, 0, None, "-inf"],
        "q": [[None, 10, None, None], [None] * 4, [None] * 4, ["-inf"] * 4],
        "best": [["east"], [], [], ["north", "east", "south", "west"]],
        "policy": ["east", None, None, "north"],
    }


def test_a_grid_reads_like_the_map(run):
    lines = [line.split() for line in run("solve book-grid").out.splitlines()]
    assert ["0.566", "#", "0.572", "-1.000"] in lines
    assert ["↑", "←", "↑", "←"] in lines
    assert run("solve book-grid --ascii").out.isascii()


def test_tables_speak_in_names(run):
    assert run("solve racing-car --json").json["state_names"] == ["cool", "warm", "overheated"]
    assert "cool fast +2" in " ".join(run("rollout racing-car --moves fast").out.split())
    assert run("evaluate racing-car --policy slow --json").json["v"] == pytest.approx([10, 10, 0])


@pytest.mark.parametrize(("gamma", "total"), [(1, -11), (0.9, -10)])
def test_up_up(run, gamma, total):
    assert run("rollout pancakes --moves north,Up --json --gamma", gamma).json["episodes"] == [
        {
            "states": [0, 5, 10],
            "actions": ["north"] * 2,
            "rewards": [-1, -10],
            "terminated": True,
            "return": total,
        }
    ]


def test_stop_need_never_be_written(run):
    episode = run("rollout book-grid --noise 0 --moves n,n,e,e,e --json").json["episodes"][0]
    assert (episode["actions"][-1], episode["return"]) == ("stop", pytest.approx(0.9**5))


def test_no_route_is_said_and_rollouts_stop(run, write):
    write("x.txt", "S#P")
    assert "-∞: no ending can be reached" in run("solve x.txt").out
    assert "1 episode cut at 10,000 steps" in run("rollout x.txt").out


def test_epsilon_mixes_in_random_actions(run, write):
    write("x.txt", "SP")
    # East has chance 0.5 + 0.125, so there are 0.6 bumps on average.
    assert run("evaluate x.txt --policy east --epsilon 0.5 --json").json[
        "start_value"
    ] == pytest.approx(9.4)


def test_the_optimal_policy_under_a_horizon_knows_the_time(run):
    best = run("solve last-orders --json").json["start_value"]
    assert run("evaluate last-orders --policy optimal --json").json["start_value"] == pytest.approx(
        best
    )
    assert run("solve pancakes --horizon 7 --time 6 --json").json["start_value"] == -1


@pytest.mark.parametrize(
    "words",
    ["rollout frozen-lake --episodes 3", "train windy --episodes 3 --runs 3", "generate field"],
)
def test_a_seed_fixes_the_result(run, words):
    assert run(words, "--seed", 4) == run(words, "--seed", 4) != run(words, "--seed", 5)


def test_train_is_the_python_function(run):
    result = run(
        "train frozen-lake --agent sarsa-lambda --lambda 0.5 --episodes 40 --seed 3 --runs 2 --json"
    ).json
    same = train(
        load_level("frozen-lake").mdp(), "sarsa-lambda", episodes=40, seed=3, **{"lambda": 0.5}
    )
    assert (result["q"][0], result["steps"][0]) == (same.q[0].tolist(), same.steps.tolist())
    assert result["steps"][0] != result["steps"][1]
    assert len(run("train pancakes --episodes 5 --runs 2 --csv").out.splitlines()) == 11


def test_replay_answers_the_exam_question(run, write):
    write("x.txt", "S.P")
    write("log.csv", run("rollout x.txt --moves east,east --episodes 2 --csv").out)
    write("hand.csv", "Exam\nState;Action;Reward;Next\n" + "s0;right;-1;s1\ns1;E;10,0;s2\n" * 2)
    write(
        "exam.csv",
        "episode,state,action,reward,next\nA,0,east,-1,1\n,1,east,10,x\nB,0,east,-1,1\n,1,east,10,x",
    )
    for file in ("log.csv", "hand.csv", "exam.csv"):
        q = run("train x.txt --alpha 0.5 --json --replay", file).json["q"]
        assert (q[0][1], q[1][1]) == (-0.5 + 0.5 * (-1 + 5 + 0.5), 7.5)


def test_your_own_agent(run):
    result = run("train cliff --alpha 0.5 --episodes 300 --json --agent", f"{EXAMPLE}:Agent").json
    assert result["greedy_value"] == [-13]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ahead = 0 if", "ahead = 1 / 0 if", "mine.py, line 25: ZeroDivisionError"),
        ("self.task.rng.choice(actions)", "9", "mine.py, line 16: act returned 9"),
        ("import numpy", "import import", "line 6"),
        ("class Agent", "class Agnet", "did you mean 'Agnet'"),
    ],
)
def test_a_fault_in_your_agent_names_your_line(run, write, old, new, message):
    write("mine.py", EXAMPLE.read_text("utf-8").replace(old, new))
    status, _, err = run("train cliff --agent mine.py:Agent")
    assert status == 2
    assert message in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve racing-car --gamma 1", "pays for ever"),
        ("solve pancakes --gamma 2", "gamma: must be from 0 to 1"),
        ("solve pancakes --start 8", "no episode can start"),
        ("solve pancakes --time 1", "no time step 1"),
        ("solve student --noise 0.2", "applies to grids"),
        ("slove pancakes", "did you mean 'solve'"),
        ("evaluate pancakes --policy optimel", "did you mean 'optimal'"),
        ("rollout corridor --moves west", "does not offer west"),
        ("train pancakes --alpha big", "alpha must be a number"),
        ("train pancakes --save-q no/q.csv", "folder does not exist"),
        ("figure pancakes -o x.gif", ".png"),
        ("generate maze --size 9000x9000", "limit"),
        ("pancakes", "needs a terminal"),
    ],
)
def test_mistakes_get_one_line(run, words, message):
    status, out, err = run(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_levels_lists_yours_even_if_one_is_broken(run, write):
    write("data/levels/good.toml", 'name = "a [/] b"\nmap = "SP"')
    write("data/levels/bad.toml", "map = 3")
    out = run("levels").out
    assert all(words in out for words in ("Cliff walking", "a [/] b", "broken: map"))


@pytest.mark.parametrize(
    "words",
    [
        "figure book-grid --sweeps 2 -o",
        "figure apple --show q -o",
        "figure corridor --show policy -o",
        "figure racing-car --show q -o",
        "figure random-walk -o",
        "figure gym:Taxi-v4 --show policy -o",
        "train pancakes --runs 2 --episodes 9 --plot",
    ],
)
def test_figures(run, words):
    assert run(words, "out.png").status == 0
    assert len(np.unique(imread("out.png")[::4, ::4].sum(axis=2))) > 10


def test_a_diagram_has_the_states_actions_and_chances(run):
    assert run("figure racing-car --show graph -o x.svg").status == 0
    drawn = Path("x.svg").read_text("utf-8")
    assert all(f"<!-- {words} -->" in drawn for words in ("overheated", "slow", "50%, +2", "15.5"))
    assert "limit of 20" in run("figure gambler --show graph -o y.svg").err


def test_a_name_stays_text_in_a_figure(run, write):
    write("x.toml", 'name = "$\\\\oops$"\nmap = "SP"')
    run("figure x.toml -o x.svg"), run("figure x.toml -o x.pdf")
    assert "$\\oops$" in Path("x.svg").read_text("utf-8")
    assert Path("x.pdf").read_bytes().startswith(b"%PDF")


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=False
    )


def test_commands_load_neither_textual_nor_the_compiler():
    code = """
import sys
from pancakes_tui.cli import run
for words in ("--version", "solve pancakes", "evaluate cliff --policy random", "rollout apple"):
    run(words.split())
print({"textual", "numba"} & set(sys.modules))
"""
    out = python(code).stdout
    assert __version__ in out
    assert out.endswith("set()\n")


def test_a_missing_extra_says_how_to_install_it():
    code = "import sys; sys.modules['matplotlib'] = None; from pancakes_tui.cli import run\n"
    assert (
        'pip install ".[figures]"' in python(code + "run('figure cliff -o x.png'.split())").stderr
    )


def test_a_recording_longer_than_the_step_cap_is_replayed_whole(run, write):
    write("x.txt", "S.P")
    write("log.csv", run("rollout x.txt --moves w,w,e,e --csv").out)
    assert (
        run("train x.txt --agent monte-carlo --alpha 1 --max-steps 2 --json --replay log.csv").json[
            "q"
        ][0][3]
        == 7
    )


def test_a_cache_that_cannot_be_written_only_costs_a_compile(write, monkeypatch):
    monkeypatch.setenv("PANCAKES_TUI_CACHE", str(write("file", "") / "cache"))
    code = (
        "import pancakes_tui as p; print(p.train(p.load_level('cliff').mdp(), steps=10**6).q[0, 0])"
    )
    assert float(python(code).stdout) == pytest.approx(-13)
    assert not list(Path(pancakes_tui.__file__).parent.rglob("*.nbi"))


def test_a_task_that_never_ends_is_measured_by_step(run, write):
    write("loop.csv", "state,action,next_state,probability,reward\na,go,b,1,1\nb,go,a,1,3\n")
    words = "train loop.csv --gamma 0.5 --steps"
    assert run(words, 3, "--json").json["rewards"] == [[1, 3, 1]]
    assert run(words, 2, "--csv").out.split() == ["run,step,reward", "0,1,1.0", "0,2,3.0"]
    long = run(words, 25_001, "--json").json
    assert (long["rewards"][0][-2:], long["reward_steps"][-2:]) == ([2, 1], [25_000, 25_001])
    said = run("train teleports --steps 5000 --plot f.svg").out
    assert "1 run of 5,000 steps" in said and "Reward per step" in said
    assert "<!-- reward -->" in Path("f.svg").read_text()


def test_kernels_of_other_versions_are_removed_when_stale(write, monkeypatch):
    old, recent = (write(f"cache/kernels-{name}/x", "").parent for name in ("old", "recent"))
    os.utime(old, (0, 0))
    monkeypatch.setenv("PANCAKES_TUI_CACHE", str(old.parent))
    folder = jit._cache_folder.__wrapped__()
    assert sorted(old.parent.iterdir()) == sorted([folder, recent])


def test_an_option_before_the_level_is_not_taken_for_a_mistyped_command(run):
    assert "the game needs a terminal" in run("--solver toll-road").err
    assert "did you mean 'solve'" in run("solver toll-road").err

"""Files that were once misread, and files saved by the first release, which must always open."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pancakes_tui import load_level
from pancakes_tui.game.progress import Progress, Score

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def samples(tmp_path):
    for folder in SAMPLES.iterdir():
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("check book-grid printed-wrong-v.txt --sweeps 3", 1, "s6 0 0.4284"),
        ("check frozen-lake zeros.txt --policy random", 1, "0.439"),
        ("check pancakes edited-policy.csv", 1, "start value is -∞"),
        ("check frozen-lake stopped-v.txt --gamma 0.9", 0, "±6.39e-05"),
        ("check cliff gym-cliff-q.csv", 2, "--origin top-left"),
        ("check cliff gym-cliff-q.csv --origin top-left", 0, "-13"),
        ("check gym:CliffWalking-v1 gym-cliff-q.csv", 0, "-13"),
        ("check numbered.csv numbered-v.txt --gamma 0.9", 0, "3 of 3"),
        ("check frozen-lake lake-q.npy --gamma 0.9", 0, "Optimal"),
        ("check small.txt printed-arrows.txt", 0, "Optimal"),
        ("check frozen-lake-8x8 wrapped-policy.txt --gamma 0.99", 0, "Optimal"),
        ("check small.txt row-column-q.csv", 0, "error in Q is 0."),
        ("check frozen-lake german-q.csv", 2, "'Links', 'Unten', 'Rechts', 'Oben', but"),
        ("solve other-headings.csv", 2, "'idstateto', 'probability', 'reward', but a table needs"),
        ("solve thousands.csv", 2, "'10.000'"),
        ("solve spaces-as-floor.txt", 2, "spaces are not floor"),
    ],
)
def test_verdicts_and_refusals(run, words, status, said):
    ran = run(words)
    assert ran.status == status
    assert said in " ".join((ran.out + ran.err).split())


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("solve mixed-fraction.csv", 1.5),
        ("solve rooms.csv", 2),
        ("solve utf16.csv", 3),
        ("solve done-column.csv --gamma 0.9", -1.9),
        ("solve lake-map.txt --noise 0 --gamma 0.9", 0.81),
        ("evaluate pancakes --policy edited-policy.csv", "-inf"),
    ],
)
def test_values(run, words, value):
    assert run(words, "--json").json["start_value"] == pytest.approx(value)


@pytest.mark.parametrize(("name", "encoding"), [("a.csv", "cp1252"), ("a.txt", "utf-8")])
def test_a_table_in_other_clothes(run, write, name, encoding):
    write(name, Path("utf16.csv").read_text("utf-16").encode(encoding))
    result = run("solve --json", name).json
    assert (result["start_value"], result["state_names"]) == (3, ["café", "end"])


def test_a_q_table_as_json_or_under_numbered_headings(run, write):
    q = np.load("lake-q.npy")
    write("q.json", json.dumps(q.tolist()))
    np.savetxt("q.csv", q, delimiter=",", header="action_0,action_1,action_2,action_3")
    assert [run("check frozen-lake --gamma 0.9", f).status for f in ("q.json", "q.csv")] == [0, 0]


def test_the_first_releases_levels(run):
    mine = load_level("mine.toml")
    assert (mine.name, mine.map[3], mine.fences) == ("mine", ".#.....", ((8, 9),))
    assert run("solve mine.toml --json").json["start_value"] == 10 - 9
    # Search when high and recharge when low: v = 4 + 0.9 (0.7 v + 0.3 · 0.9 v).
    robot = run("solve robot.csv --json").json
    assert robot["v"] == pytest.approx([4 / 0.127, 3.6 / 0.127])
    assert (robot["state_names"], robot["policy"]) == (["high", "low"], ["search", "recharge"])


@pytest.mark.parametrize(
    ("level", "file", "value"),
    [
        ("cliff", "cliff-q.csv", -13),
        ("mine.toml", "mine-policy.txt", 1),
        ("gambler", "gambler-policy.csv", 0.4),
    ],
)
def test_the_first_releases_answers(run, level, file, value):
    assert run("check", level, file).status == 0
    result = run("evaluate --json", level, "--policy", file).json
    assert result["start_value"] == pytest.approx(value)


def test_the_first_releases_episodes(run):
    q = run("train pancakes --replay episodes.csv --alpha 0.5 --json").json["q"]
    assert (q[0][0], q[22][1]) == (-0.5 + 0.5 * (-1 + 0.5), 7.5)


def test_the_first_releases_progress():
    Progress(Path("progress.json")).record("toll-road", 2, unaided=False)
    saved = Progress(Path("progress.json")).saved
    assert (saved.theme, saved.level) == ("pancakes-light", "short-stack")
    assert saved.scores == {"pancakes": Score(3), "many-ways": Score(3), "toll-road": Score(2)}


def test_a_workbook_may_have_a_sheet_of_notes(run):
    with pd.ExcelWriter("robot.xlsx") as book:
        pd.DataFrame({"Read me": ["From week three"]}).to_excel(
            book, sheet_name="Notes", index=False
        )
        pd.read_csv("robot.csv").to_excel(book, sheet_name="Table", index=False)
    assert run("solve robot.xlsx --json").json == run("solve robot.csv --json").json

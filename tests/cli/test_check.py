import io

import numpy as np
import pytest

from pancakes_tui import load_level, solve
from pancakes_tui.formats.levels.loading import shipped_levels

ARROWS = "> > > P <\n^ ^ > ^ <\nM > ^ ^ ^\n> ^ ^ M ^\n^ > ^ < ^\n"
Q = "state,q_north,q_east,q_south,q_west\n0,8.5,9,8.25,8\n1,9,10,9,8\n"


@pytest.fixture
def check(run, write):
    write("line.txt", "S.P")

    def checked(level, text, *options):
        return run("check", level, write("answer.csv", text), *options)

    return checked


@pytest.mark.parametrize(
    "text",
    [
        ARROWS,
        ARROWS.replace(" ", ""),
        "My policy\n\n" + ARROWS.replace("\n", "\r\n"),
        ARROWS.translate(str.maketrans("^>v<PM ", "↑→↓←🥞🍄\t")),
        ARROWS.translate(str.maketrans("^>v< ", "nesw;", "PM")),
    ],
)
def test_any_tied_action_is_right(check, text):
    ran = check("pancakes", text, "--json")
    assert (ran.status, ran.json["regret"], ran.json["wrong_states"]) == (0, 0, [])


def test_wrong_cells_are_drawn(check):
    wrong = ARROWS.replace("> ^ ^ M ^", "^ ^ ^ M ^")
    result = check("pancakes", wrong, "--json").json
    assert [result[key] for key in ("optimal", "start_value", "regret", "wrong_states")] == [
        False,
        -11,
        15,
        [5],
    ]
    ran = check("pancakes", wrong)
    assert (ran.status, ran.out.count("[↑]")) == (1, 1)


def test_tied_actions_that_never_end_are_wrong(check):
    ran = check("line.txt", "> < P", "--step-reward", 0)
    assert ran.status == 1
    assert "never end" in ran.out


@pytest.mark.parametrize(
    "text",
    [
        Q,
        "Homework 3\n\n" + Q.upper() + ",,,,\n",
        Q.replace(",", ";").replace(".", ","),
        Q.replace("q_", "").replace("state", ""),
        Q.replace("state,q_north,q_east,q_south,q_west", ",0,1,2,3"),
        Q.replace(",", "  "),
        "Q(west),Q(south),Q(east),Q(north),State\n8,9,10,9,s1\n8,8.25,9,8.5,s0\n",
        "state,action,q\n"
        + "".join(
            f"{s},{a},{q}\n"
            for s, row in enumerate(([8.5, 9, 8.25, 8], [9, 10, 9, 8]))
            for a, q in zip("NESW", row, strict=True)
        ),
    ],
)
def test_q_tables_as_students_make_them(check, text):
    ran = check("line.txt", text, "--json")
    assert (ran.status, ran.json["largest_error"]) == (0, 0.5)


def test_probabilities(check):
    result = check("line.txt", "state,p_east,p_north\n0,0.5,0.5\n1,1,0\n", "--json").json
    assert (result["start_value"], result["wrong_states"]) == (8, [])


@pytest.mark.parametrize(
    ("level", "text", "message"),
    [
        (
            "pancakes",
            ARROWS.replace("^ > ^ <", "S > ^ <"),
            "row 5, column 1 (cell 0): 'S' is not one of ^>v<",
        ),
        ("pancakes", ARROWS.replace("M > ^ ^ ^", "M > ^"), "line 3: 3 cells"),
        ("pancakes", ARROWS + "^ ^ ^ ^ ^\n", "found 6 rows"),
        (
            "line.txt",
            "state,north,east,south,west\n0,0,1,0,0\n1,.5,.5,0,0",
            "Q-values or probabilities?",
        ),
        ("line.txt", Q + "1,0,0,0,0\n", "line 4: cell 1 at (1, 0) is already on line 3"),
        ("line.txt", Q.replace("9,10", "9,"), "Q-value of east is missing for cell 1"),
        ("line.txt", "state,action\n0,eest\n", "line 2, action: unknown action 'eest'"),
        ("line.txt", "\n", "the file is empty"),
        ("line.txt", "state,action\n7,east\n", "no state '7'"),
    ],
)
def test_unclear_answers_are_refused(check, level, text, message):
    ran = check(level, text)
    assert ran.status == 2
    assert message in ran.err


def test_values_are_marked_to_the_digits_written(check):
    printed = "0.64 0.74 0.85 1\n0.57 # 0.57 -1\n0.49 0.43 0.475 0.28\n"
    assert check("book-grid", printed).status == 0
    assert check("book-grid", printed.replace("0.74", "0.75").replace("0.28", "0"), "--json").json[
        "wrong_states"
    ] == [3, 9]
    assert (
        check("racing-car", "State;V\ncool;3,5\nwarm;2,5\n", "--gamma", 1, "--sweeps", 2).status
        == 0
    )
    assert (
        check("racing-car", "State;V\ncool;3,5\nwarm;2,5\n", "--gamma", 1, "--sweeps", 3).status
        == 1
    )


@pytest.mark.parametrize("name", shipped_levels())
def test_our_own_tables_pass_through(run, write, name):
    write("best.csv", run("solve --csv", name).out)
    assert run("check", name, "best.csv").status == 0
    learned = run("train --episodes 5 --max-steps 50 --save-q q.csv --json", name).json[
        "greedy_value"
    ][0]
    assert run("check --json", name, "q.csv").json["start_value"] == pytest.approx(learned)
    assert run("evaluate --policy q.csv --json", name).json["start_value"] == pytest.approx(learned)


def test_tiny_values_do_not_excuse_a_wrong_policy(check, write):
    write("long.txt", "S" + "." * 24 + "P")
    assert check("long.txt", "<" * 25 + "P", "--gamma", 0.5, "--step-reward", 0).status == 1


def test_values_beside_a_policy_are_marked_too(check):
    sheet = "state,v,action\ncool,{},fast\nwarm,14.5,slow\n"
    assert [check("racing-car", sheet.format(v)).status for v in (15.5, 99)] == [0, 1]


def test_the_values_of_a_policy_and_a_demand_for_digits(check):
    figure = "0 -14 -20 -22\n-14 -18 -20 -20\n-20 -20 -18 -14\n-22 -20 -14 0\n"
    assert check("corners", figure, "--policy", "random", "--digits", 2).status == 0
    rough = "0.6 0.7 0.8 1\n0.6 # 0.6 -1\n0.5 0.4 0.5 0.3\n"
    assert [check("book-grid", rough, "--digits", n).status for n in (1, 2)] == [0, 1]


def test_sweeps_under_a_horizon_pass_through(check, run):
    assert check("apple", run("solve apple --sweeps 2 --csv").out, "--sweeps", 2).status == 0


def labelled(array, index, header=None):
    """As pandas writes it."""
    rows = [header or range(array.shape[1]), *array.tolist()]
    labels = ["", *range(len(array))]
    return "".join(
        ",".join(map(str, [label, *row][not index :])) + "\n"
        for label, row in zip(labels, rows, strict=True)
    )


def saved(array):
    np.savetxt(text := io.StringIO(), array)
    return text.getvalue()


LAKE = solve(load_level("frozen-lake").mdp())
LAKE_Q, LAKE_POLICY = np.maximum(LAKE.q, 0), np.maximum(LAKE.policy, 0)


@pytest.mark.parametrize(
    "text",
    [
        saved(LAKE_Q),
        saved(LAKE.v),
        saved(LAKE_POLICY),
        saved(LAKE_POLICY.reshape(4, 4)),
        str(LAKE.v.reshape(4, 4).round(3)),
        str(LAKE_POLICY.tolist()),
        labelled(LAKE_Q, index=False),
        labelled(LAKE_Q, index=True, header=["Left", "Down", "Right", "Up"]),
        labelled(LAKE.v[:, None], index=True),
        labelled(LAKE.v.reshape(4, 4), index=True),
        labelled(LAKE.v.reshape(4, 4), index=False),
    ],
    ids=range(11),
)
def test_arrays_straight_from_numpy_and_pandas(check, text):
    assert check("frozen-lake", text).status == 0
    assert check("frozen-lake", text, "--gamma", 0.5).status == 1

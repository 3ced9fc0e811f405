"""Homework and tables as they come out of a student's script."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from pancakes_tui import load_level, solve

LAKE = solve(load_level("frozen-lake", gamma=0.9).mdp())
V, Q, POLICY = LAKE.v, np.where(np.isfinite(LAKE.q), LAKE.q, 0), LAKE.policy.clip(0)
ALL_WEST = "Policy:\n" + "← ← ← ←\n" * 4
HEADER = "state,action,next,probability,reward"


def savetxt(array, **options):
    np.savetxt(file := io.StringIO(), array, **options)
    return file.getvalue()


def workbook(merge=None, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


ANSWERS = {
    "values, then wrong arrows": (f"Values:\n{V.reshape(4, 4)}\n{ALL_WEST}", 1),
    "wrong arrows, then values": (f"{ALL_WEST}Values:\n{V.reshape(4, 4)}", 1),
    "values, then a wrong policy": (f"V {V}\npolicy {0 * POLICY}", 1),
    "values, then the policy": (f"Optimal state values\n{V}\nPolicy:\n{POLICY}\nIt took 9 s", 0),
    "a wrong pi_star": (pd.DataFrame({"V": V, "pi_star": 0}).to_csv(), 1),
    "a wrong value_function": (json.dumps({"pi": POLICY.tolist(), "value_function": [1] * 16}), 1),
    "rounded, then savetxt": (savetxt(V.round(3)), 0),
    "rounded, then %f": (savetxt(V.round(2), fmt="%f"), 0),
    "rounded in 32 bits": (str(V.astype(np.float32).round(3).tolist()), 0),
    "two figures": (savetxt(V, fmt="%.2g"), 0),
    "another order, in a title": (f"up down left right\n{Q[:, [3, 1, 0, 2]]}", 2),
    "another order, in a comment": (savetxt(Q[:, ::-1], header="Q-table: up right down left"), 2),
    "the same order, in a title": (f"left down right up\n{Q}", 0),
    "a printed frame": (str(pd.DataFrame({"state": range(16), "V": V})), 0),
    "a printed series": (str(pd.Series(V, name="V")), 0),
    "by state and action": (str({pair: float(q) for pair, q in np.ndenumerate(Q)}), 0),
    "by row and column": (str({at: float(v) for at, v in np.ndenumerate(V.reshape(4, 4))}), 0),
    "s for state": (pd.DataFrame({"s": range(16), "V(s)": V})[::-1].to_csv(index=False), 0),
    "the best action's Q": (pd.DataFrame({"best_action": POLICY, "q_value": V}).to_csv(), 0),
    "the goal's reward as its value": (str(np.append(V[:15], 1)), 0),
}


@pytest.mark.parametrize("form", ANSWERS)
def test_answers(run, write, form):
    text, status = ANSWERS[form]
    assert run("check frozen-lake --gamma 0.9", write("a.txt", text)).status == status


def test_a_sheet_of_arrows_is_not_taken_for_notes(run, write):
    book = workbook(V=V.reshape(4, 4).tolist(), Policy=[["<"] * 4] * 4)
    assert "several sheets" in run("check frozen-lake --gamma 0.9", write("a.xlsx", book)).err


def test_an_array_by_state_and_then_time(run):
    policy = solve(load_level("frozen-lake", horizon=10).mdp()).by_row("policy")
    np.save("a.npy", policy.reshape(10, 16).T.clip(0))
    assert run("check frozen-lake a.npy --horizon 10").status == 0


def test_sweeps_in_place_from_the_top_name_the_origin(run, write):
    question = "pancakes --sweeps 2 --in-place"
    printed = write("a.txt", run(f"solve {question} --origin top-left").out)
    assert "--origin top-left" in run(f"check {question}", printed).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state,next,probability,payoff\nA,end,1,$5", "'payoff'"),
        ("state,next,probability,rewards\nA,B,1,5\nB,end,1,-", "'-' is not a number"),
        (f"{HEADER},terminal\nA,go,A,1,1,yes", "'terminal'"),
        (f"gamma = 0.5\n{HEADER}\nA,go,end,1,1", "line 1: a title sets nothing"),
        (f"{HEADER}\n#A,old,end,1,100\nA,go,end,1,1", "no comments"),
        (f"{HEADER},notes\nA,go,B,1,1,000,\nB,go,C,1,5,bonus", "'notes'"),
        (f"{HEADER}\ns0,go,s1,1,1\ns1,go,sO,1,1", "did you mean 's0'"),
        (f'{HEADER}\n"(0,0)",go,"0, 1",1,1\n"(0,1)",go,end,1,1', "did you mean '(0,1)'"),
        ("S\t\tP\n.\t\t.", "spaces are not floor"),
    ],
)
def test_a_level_that_would_be_misread_is_refused(run, write, text, cause):
    assert cause in run("solve", write("a.txt", text)).err


def test_formulas_and_merged_cells(run, write):
    rows = [HEADER.split(","), ["A", "go", "x", 0.5, 10], ["A", "go", "y", 0.5]]
    merged = write("merged.xlsx", workbook(merge="E2:E3", table=rows))
    assert run("solve --json", merged).json["start_value"] == 10
    rows[1][4] = "=2*5"
    assert "E2: its formula" in run("solve", write("formula.xlsx", workbook(table=rows))).err


def test_a_q_table_is_not_saved_under_another_formats_name(run):
    assert "end its name in .csv" in run("train pancakes --save-q q.npy").err


def test_a_header_may_begin_with_a_key(run, write):
    table = write("a.csv", "gamma,state,next,probability,reward\n0.5,A,A,1,1")
    assert run("solve --json", table).json["start_value"] == 2

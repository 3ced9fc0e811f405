"""The same right answer, and the same wrong one, as each tool writes it."""

import io
import json
import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancakes_tui import PancakesError, load_level
from pancakes_tui.formats.answers.reading import parse_answer

NAMES = ["Left", "Down", "Right", "Up"]


def lake_q(gamma):
    """By value iteration on Gymnasium's own table, as a student would."""
    import gymnasium

    P, q = gymnasium.make("FrozenLake-v1").unwrapped.P, np.zeros((16, 4))
    for _ in range(400):
        v = q.max(axis=1)
        for s, a in np.ndindex(16, 4):
            q[s, a] = sum(p * (r + gamma * v[to] * (not end)) for p, to, r, end in P[s][a])
    return q


RIGHT, WRONG = lake_q(0.9), lake_q(0.99)


def binary(save):
    def form(array):
        save(file := io.BytesIO(), array)
        return file.getvalue()

    return form


def powershell(frame):
    table = frame.reset_index(names="State")
    return ("#TYPE System.Object\r\n" + table.to_csv(index=False, quoting=1)).encode("utf-16")


ANY_ARRAY = {
    "npy": binary(np.save),
    "npz": binary(np.savez),
    "savetxt": binary(np.savetxt),
    "savetxt commas": binary(lambda f, a: np.savetxt(f, a, "%.6f", ",", header="my results")),
    "print": str,
    "repr": lambda a: f"answer = {a!r}",
    "float32": lambda a: repr(a.astype(np.float32)),
    "list": lambda a: str(list(a)),
    "json": lambda a: json.dumps(a.tolist(), indent=1),
    "dict": lambda a: str(defaultdict(list, reversed(list(enumerate(a))))),
    "json dict": lambda a: json.dumps(dict(enumerate(a.tolist()))),
    "to_csv": lambda a: pd.DataFrame(a).to_csv(),
    "to_csv, no index": lambda a: pd.DataFrame(a).to_csv(index=False),
    "to_csv, no header": lambda a: pd.DataFrame(a).to_csv(header=False),
    "to_csv, German": lambda a: pd.DataFrame(a).to_csv(sep=";", decimal=","),
    "to_json": lambda a: pd.DataFrame(a).to_json(),
    "print frame": lambda a: str(pd.DataFrame(a)),
    "redirected": lambda a: str(a).replace("\n", "\r\n").encode("utf-16"),
    "map": lambda a: str(a.reshape(4, 4, *a.shape[1:])),
}
FRAMES = {
    "to_csv": pd.DataFrame.to_csv,
    "no index": lambda frame: frame.to_csv(index=False),
    "two indexes": lambda frame: frame.reset_index(names="state")[::-1].to_csv(),
    "print": str,
    "records": lambda frame: frame.to_json(orient="records"),
    "columns": pd.DataFrame.to_json,
    "index": lambda frame: frame.to_json(orient="index"),
    "split": lambda frame: frame.to_json(orient="split"),
    "powershell": powershell,
}
PARTS = {"q": lambda q: q, "v": lambda q: q.max(axis=1), "policy": lambda q: q.argmax(axis=1)}
TABLES = {
    "names": lambda q: pd.DataFrame(q, columns=NAMES),
    "numbers": lambda q: pd.DataFrame(q).add_prefix("action_"),
    "value": lambda q: pd.DataFrame({"Value": q.max(axis=1)}),
    "both": lambda q: pd.DataFrame({"V": q.max(1), "Best action": np.array(NAMES)[q.argmax(1)]}),
}


@pytest.fixture
def verdicts(run, write):
    def of(form, name="answer", level="frozen-lake"):
        ran = [run("check --gamma 0.9", level, write(name, form(q))) for q in (RIGHT, WRONG)]
        return [one.err or one.status for one in ran]

    return of


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("form", ANY_ARRAY)
def test_arrays(verdicts, form, part):
    assert verdicts(lambda q: ANY_ARRAY[form](PARTS[part](q))) == [0, 1]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("form", FRAMES)
def test_data_frames(verdicts, form, table):
    def written(q):
        frame = TABLES[table](q)
        return FRAMES[form](frame.rename(columns=lambda name: name.replace(" ", "_")))

    assert verdicts(written) == [0, 1]


def long_form(q):
    return pd.DataFrame(q).stack().rename_axis(["state", "action"]).rename("value").to_csv()


@pytest.mark.parametrize(
    "form",
    [
        long_form,
        lambda q: binary(lambda f, q: np.savetxt(f, q, header="Up Right Down Left"))(q[:, ::-1]),
        lambda q: str(q.T),
        lambda q: str(np.eye(4)[q.argmax(axis=1)]),
        lambda q: str(pd.Series(q.max(axis=1))),
        lambda q: str(np.array(list("LDRU"))[q.argmax(axis=1)].reshape(4, 4)),
        lambda q: json.dumps({"V": q.max(axis=1).tolist(), "policy": RIGHT.argmax(1).tolist()}),
        lambda q: binary(lambda f, q: np.savez(f, Q=RIGHT, policy=q.argmax(axis=1)))(q),
        lambda q: "Values after learning\n" + "\n".join(f"{v:.3g}" for v in q.max(axis=1)),
    ],
)
@pytest.mark.parametrize("level", ["frozen-lake", "gym:FrozenLake-v1"])
def test_other_shapes(verdicts, form, level):
    assert verdicts(form, level=level) == [0, 1]


def test_a_workbook(verdicts):
    excel = binary(lambda file, q: TABLES["names"](q).to_excel(file, startrow=2, startcol=1))
    assert verdicts(excel, "answer.xlsx") == [0, 1]


class Bomb:
    def __reduce__(self):
        return Path("ran").touch, ()


@pytest.mark.parametrize("form", [pickle.dumps, binary(np.save), binary(np.savez)])
def test_a_pickle_is_never_loaded(run, write, form):
    ran = run("check frozen-lake", write("q.npy", form(np.array([Bomb()]))))
    assert (ran.status, Path("ran").exists()) == (2, False)
    assert "pickle" in ran.err and "numpy.save" in ran.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.array2string(RIGHT, threshold=9), "save it with numpy.save"),
        (str(RIGHT[:15]), "found 15 × 4"),
        (pd.DataFrame(RIGHT, columns=["Links", "Unten", "Rechts", "Oben"]).to_csv(), "'Links'"),
        ("Links,Unten,Rechts,Oben\n" + "0.5,1,2,3\n" * 16, "'Links'"),
        ("state,v,Aktion\n" + "".join(f"{s},0,left\n" for s in range(16)), "'Aktion'"),
        ("[[1, 2], [3]]", "not all of one length"),
        (b"\x93NUMPY\x01", "not an array"),
    ],
)
def test_what_cannot_be_read_is_said(run, write, content, message):
    ran = run("check frozen-lake", write("answer", content))
    assert ran.status == 2
    assert message in ran.err


def test_stakes_are_read_by_name_or_by_position(run, write):
    bold = np.array([min(s, 100 - s) for s in range(101)])
    assert run("check gambler", write("stakes.txt", str(bold))).status == 0
    assert run("check gambler", write("indexes.txt", str(bold - 1))).status == 0
    assert run("check gambler", write("timid.txt", str(np.minimum(bold, 1)))).status == 1


def test_a_map_that_is_upside_down_is_not_called_wrong(run, write):
    ran = run("check", write("x.txt", "..P\nS.."), write("v.txt", "8 9 10\n9 10 0"))
    assert (ran.status, "upside down" in ran.err) == (2, True)


LEVELS = [load_level(name) for name in ("book-grid", "racing-car", "last-orders", "random-walk")]
PIECES = "state v q policy action row column time north cool 0 1 -1 0.5 1e999 nan ^ [ ] { } : '"


@given(
    st.sampled_from(LEVELS),
    st.lists(st.sampled_from([*PIECES.split(), *",,,;\t  \n\n\n"]), max_size=40),
)
def test_any_text_is_read_or_refused(level, pieces):
    try:
        answer = parse_answer(level, "".join(pieces))
    except PancakesError as error:
        assert "\n" not in str(error)
    else:
        assert all(len(part.table) % level.mdp().n_states == 0 for part in answer.parts)

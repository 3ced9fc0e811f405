"""Our own output passes in every form, and one change for the worse fails it."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pancakes_tui import PancakesError, load_level, solve
from pancakes_tui.formats.levels.saving import level_text
from pancakes_tui.world.directions import ARROWS
from pancakes_tui.world.generating import generate
from pancakes_tui.world.tiles import Slip
from tests.making import levels


def rows_on_the_way(model, policy):
    """Walks every outcome of a policy, by row."""
    queue = np.flatnonzero(model.start).tolist()
    seen = set(queue)
    for row in queue:
        time, state = divmod(row, model.n_states)
        later = time + 1 if model.horizon else 0
        for outcome in model.outcomes(state, policy[row]):
            reached = later * model.n_states + outcome.next_state
            if not (outcome.ends or later == model.horizon or reached in seen):
                seen.add(reached)
                queue.append(reached)
    return queue


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def sheet(model, **columns):
    time, state = np.divmod(np.arange(model.n_rows), model.n_states)
    frame = pd.DataFrame({"time": time, "state": state, **columns})
    return frame[np.resize(model.has_actions, len(frame))].to_csv(index=False)


def policy_forms(level, policy, q):
    model = level.mdp()
    names, onehot = np.array(model.actions)[policy], np.eye(model.n_actions)[policy]
    yield sheet(model, action=names)
    yield sheet(model, **{f"q_{name}": q[:, a] for a, name in enumerate(model.actions)})
    yield sheet(model, **{f"p_{name}": onehot[:, a] for a, name in enumerate(model.actions)})
    if min(level.width, level.height) > 1:  # or else a list and the map have the same shape
        yield json.dumps({"policy": policy.tolist()})
        yield npy(q)
    if model.n_rows == level.n_places:
        yield "\n".join(" ".join(ARROWS[name] for name in row) for row in names[level.places])


def value_forms(level, v):
    yield sheet(level.mdp(), v=v)
    yield json.dumps({"v": v.tolist()})
    if level.mdp().n_rows == level.n_places:
        yield "\n".join(",".join(f"{x:.8e}" for x in row) for row in v[level.places])


def hold_to_the_rules(run, write, level, pick):
    path, model = write("level.toml", level_text(level)), level.mdp()

    def status(content):
        ran = run("check --json", path, write("answer", content))
        # A changed answer can happen to be the right one, upside down.
        return 1 if "--origin" in ran.err or "upside" in ran.err else ran.err or ran.status

    solution = solve(model)
    v, q, policy = (solution.by_row(field) for field in ("v", "q", "policy"))
    assert status(run("solve --csv", path).out) == 0
    if not model.horizon and min(level.width, level.height) > 1:
        assert status(run("solve --json", path).out) == 0
    assert {*map(status, [*policy_forms(level, policy, q), *value_forms(level, v)])} == {0}

    rows = rows_on_the_way(model, policy)
    size = np.abs(v[np.isfinite(v)]).max(initial=0)
    offered = np.resize(model.offered, q.shape)
    worse = [(r, a) for r in rows for a in np.flatnonzero(offered[r] & (q[r] < v[r] - size / 1e3))]
    if worse:
        row, action = pick(worse)
        policy, q = policy.copy(), q.copy()
        policy[row], q[row, action] = action, v[row] + 1
        if level.tile_at(row % model.n_states).goto is None:
            assert {*map(status, policy_forms(level, policy, q))} == {1}
    if np.isfinite(v[row := pick(rows)]):
        v = v.copy()
        v[row] += 0.051 * size + 1e-6
        assert {*map(status, value_forms(level, v))} == {1}


@settings(max_examples=60)
@given(levels(), st.randoms())
def test_small_levels(run, write, level, rng):
    try:
        solve(level.mdp())
    except PancakesError:
        assume(False)
    hold_to_the_rules(run, write, level, rng.choice)


@pytest.mark.parametrize(
    ("kind", "side", "gamma", "step_reward", "noise"),
    [
        ("field", 103, 0.95, -1, 0.2),
        ("maze", 101, 0.8, -1, 0),
        ("maze", 71, 0.99, 0, 0.2),
        ("field", 45, 0.7, -1, 0),
    ],
)
def test_either_side_of_ten_thousand_states(run, write, kind, side, gamma, step_reward, noise):
    level = generate(kind, side, side, seed=side)
    level = replace(level, gamma=gamma, step_reward=step_reward, slip=Slip(noise / 2, noise / 2))
    hold_to_the_rules(run, write, level, lambda choices: choices[len(choices) // 2])


def test_free_steps_make_ties_that_could_wander_for_ages(run, write):
    run("generate field --size 101x101 -o field.toml")
    level = "field.toml --step-reward 0 --noise 0.2"
    assert run(f"check {level}", write("a.csv", run(f"solve {level} --csv").out)).status == 0


@pytest.mark.parametrize(
    ("size", "options"),
    [("41x21", "0.8"), ("41x21", "0.5 --noise 0.2"), ("121x121", "0.8"), ("121x121", "0.3")],
)
def test_a_policy_that_never_arrives_fails_however_flat_the_values(run, write, size, options):
    run("generate maze -o maze.toml --size", size)
    width, height = map(int, size.split("x"))
    ran = run(f"check maze.toml --gamma {options}", write("up.txt", ("^" * width + "\n") * height))
    assert (ran.status, "never end" in ran.out) == (1, True)


def test_staying_away_from_a_bad_ending_is_right(run, write):
    # Bumping for ever is worth −2, and the mushroom −10.
    assert run("check --gamma 0.5", write("x.txt", "S.M"), write("a.txt", "^ ^ M")).status == 0


def test_a_worse_action_fails_however_seldom_it_is_met(run, write):
    rows = "a,go,b,1e-12,0\na,go,end,0.999999999999,5\nb,go,end,1,1\nb,quit,end,1,0\n"
    write("rare.csv", "state,action,next,probability,reward\n" + rows)
    assert run("check rare.csv", write("a.csv", "state,action\nb,quit\n")).status == 1


@pytest.mark.parametrize(
    "question",
    ["solve --sweeps 2", "evaluate --policy random", "evaluate --policy random --sweeps 3"],
)
def test_every_part_is_marked_whatever_the_question(run, write, question):
    table, options = run(question, "book-grid", "--csv").out, question.partition(" ")[2]
    assert run(f"check book-grid {options}", write("a.csv", table)).status == 0
    for column in table.partition("\n")[0].split(",")[1:-1]:
        frame = pd.read_csv(io.StringIO(table), index_col="state")
        frame.loc[10, column] = "west" if column == "policy" else 0.333
        assert run(f"check book-grid {options}", write("a.csv", frame.to_csv())).status == 1


@pytest.mark.parametrize("name", ["book-grid", "cliff", "frozen-lake", "teleports"])
def test_what_solve_prints_passes(run, write, name):
    assert run("check", name, write("a.txt", run("solve", name).out)).status == 0


def test_both_grids_of_a_printout_are_marked(run, write):
    write("a.txt", run("solve book-grid").out.replace("0.566", "0.666"))
    assert run("check book-grid a.txt --json").json["wrong_states"] == [4]


def test_the_tolerance(run, write):
    # v* is 15.5 and 14.5, so the tolerance runs from 0.00155 to 0.775.
    def ran(cool, warm, *options):
        write("v.csv", f"state,v\ncool,{cool}\nwarm,{warm}\n")
        return run("check racing-car v.csv", *options)

    assert [ran(v, "14.50000").status for v in ("15.50150", "15.50160")] == [0, 1]
    assert "to ±0.00155" in ran("15.50150", "14.50000").out
    assert (ran(16, 14).status, ran(17, 14).status) == (0, 1)
    assert [ran(17.25, 14.5, "--tolerance", t).status for t in (1.75, 1.7, -1, "nan")] == [
        0,
        1,
        2,
        2,
    ]
    assert ran("3.35010", "2.35000", "--sweeps", 2).status == 1


def test_a_tolerance_holds_a_q_table_too(run, write):
    write("x.txt", "SP")
    write("q.csv", "state,q_north,q_east,q_south,q_west\n0,9,10,9,8.7\n")
    options = ["", "--tolerance 0.31", "--tolerance 0.29"]
    assert [run(f"check x.txt q.csv {option}").status for option in options] == [0, 0, 1]


def test_a_rounded_q_star_is_right_though_rounding_makes_ties(run, write):
    q = solve(load_level("frozen-lake", gamma=0.9).mdp()).q.round(2)
    assert q[0, 0] == q[0, 1]
    assert run("check frozen-lake --gamma 0.9", write("q.txt", str(q))).status == 0


@given(levels())
def test_the_other_origin_is_the_same_world(level):
    other = level.overridden(origin=level.other_origin)
    ours, theirs = (solve(one.mdp(), sweeps=5) for one in (level, other))
    assert ours.start_value == pytest.approx(theirs.start_value)
    np.testing.assert_allclose(ours.v[level.places], theirs.v[other.places])


def test_origin_keeps_a_fence_and_renumbers_the_start(run, write):
    write("x.toml", 'fences = [[0, 1]]\nmap = """\n. .\nS P\n"""')
    assert run("solve x.toml --origin top-left --json").json["v"] == [9, 10, 8, 0]
    assert run("solve x.toml --origin top-left --start 0 --json").json["start_value"] == 9


def test_the_largest_q_of_each_state_passes_as_v(run, write):
    v = solve(load_level("frozen-lake").mdp()).q.max(axis=1)
    assert run("check frozen-lake", write("v.npy", npy(v))).status == 0

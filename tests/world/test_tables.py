import csv
import io

import pytest
from numpy.testing import assert_allclose

from pancakes_tui import PancakesError, load_level, solve
from pancakes_tui.formats.levels import exporting
from pancakes_tui.formats.levels.loading import shipped_levels
from pancakes_tui.formats.rows import BATCH

CAR = """state,action,next,probability,reward
cool,slow,cool,1,1
cool,fast,cool,0.5,2
cool,fast,warm,0.5,2
warm,slow,cool,0.5,1
warm,slow,warm,0.5,1
warm,fast,overheated,1,-10
"""


@pytest.mark.parametrize(
    "text",
    [
        CAR,
        "```\n" + CAR.replace("reward", "reward,remarks").replace(",-10", ",-10,too hot") + "```\n",
        "\ufeff" + CAR.replace("\n", "\r\n"),
        CAR.replace(",", ";").replace(".", ","),
        CAR.replace(",", "\t").replace("0.5", "50%"),
        CAR.replace(",", ",   ").replace("0.5", "1/2").replace("-", "−"),
        "The state of my car,,,,\n,,,,\n"
        + CAR.replace("state,action,next", "State,ACTION,Next state")
        + ",,,,\n",
        "".join(",".join(line.split(",")[::-1]) + "\n" for line in CAR.splitlines()),
    ],
)
def test_spreadsheet_forms(write, text):
    model = load_level(write("car.csv", text), gamma=0.9).mdp()
    assert model.state_names == ("cool", "warm", "overheated")
    assert_allclose(solve(model).v, [15.5, 14.5, 0])


def test_thirds_to_six_decimals_are_scaled_to_sum_to_one(write):
    def spinner(third):
        rows = "".join(f"start,prize {prize},{third},{prize}\n" for prize in (1, 2, 3))
        return load_level(write("spinner.csv", "state,next,probability,reward\n" + rows))

    assert_allclose(solve(spinner("0.333333").mdp()).start_value, 2, rtol=1e-12)
    with pytest.raises(PancakesError, match=r"probabilities sum to 0\.99999,"):
        spinner("0.33333")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("warm,0.5,2", "warm,0.4,2", "state cool, action fast: probabilities sum to 0.9"),
        ("fast,warm", "fast,wram", "line 4, next: 'wram' has no rows.*did you mean 'warm'"),
        ("fast,warm", "fast,Warm", "did you mean 'warm'"),
        ("0.5,2", "half,2", "line 3, probability: 'half' is not a number"),
        ("0.5,2", "0,5,2", "line 3: 6 cells under 5 headings"),
        ("-10", '"-1,000"', "could be a decimal or a number of thousands"),
        ("reward", "rewrad", "did you mean 'reward'"),
        ("reward", "payoff", "unknown column 'payoff'"),
        ("cool,fast,cool,0.5,2\ncool,", "Cool,fast,cool,0.5,2\nCool,", "nothing leads to 'Cool'"),
        ("warm,fast", ",fast", "line 7, state: the cell is empty"),
    ],
)
def test_bad_tables(write, old, new, message):
    with pytest.raises(PancakesError, match=f"car.csv: .*{message}"):
        load_level(write("car.csv", CAR.replace(old, new)))


def test_a_terminal_that_looks_like_a_typo_can_be_declared(write):
    model = load_level(write("car.csv", CAR.replace("overheated", "worm") + "worm\n")).mdp()
    assert model.has_actions.tolist() == [True, True, False]


def test_a_chain_needs_no_actions_or_rewards(write):
    model = load_level(
        write("chain.csv", "state,next,probability\na,b,1\nb,a,1/4\nb,b,3/4\n")
    ).mdp()
    assert model.matrix.toarray().tolist() == [[0, 1], [0.25, 0.75]]


def values(name):
    model = load_level(name).mdp()
    return {
        model.name(state): value
        for state, value in enumerate(solve(model).v)
        if model.has_actions[state]
    }


def test_values_from_the_books():
    assert values("random-walk") == pytest.approx(
        {name: n / 6 for n, name in enumerate("ABCDE", 1)}
    )
    assert [values("gambler")[name] for name in ("25", "50", "75")] == pytest.approx(
        [0.16, 0.4, 0.64]
    )
    assert values("racing-car") == pytest.approx({"cool": 15.5, "warm": 14.5})


@pytest.mark.parametrize("name", shipped_levels())
def test_an_export_has_the_same_values(run, write, name):
    write("out.csv", run("export", name).out)
    run("export", name, "-o", "out.toml")
    for copy in ("out.csv", "out.toml"):
        assert values(copy) == pytest.approx(values(name), abs=1e-9)
        assert solve(load_level(copy).mdp()).start_value == pytest.approx(
            solve(load_level(name).mdp()).start_value
        )


def test_names_that_look_like_formulas_stay_text(run, write):
    write("odd.csv", "state,action,next,probability\n=1+1,@go,''+x,1\n''+x,-b,-2,1\n")
    out = run("export odd.csv").out
    rows = list(csv.reader(io.StringIO(out)))
    assert [row[:3] for row in rows[1:]] == [["'=1+1", "'@go", "''+x"], ["''+x", "'-b", "-2"]]
    model = load_level(write("again.csv", out)).mdp()
    assert (model.state_names, model.actions) == (("=1+1", "'+x", "-2"), ("@go", "-b"))
    write("q.csv", run("solve odd.csv --csv").out)
    assert run("check odd.csv q.csv").status == 0


def table(write, rows, header="state,action,next,probability,reward"):
    return load_level(write("t.csv", header + "\n" + rows.replace(" ", "\n")), gamma=0.5).mdp()


@pytest.mark.parametrize(
    "names", ["roomA roomB roomC", "room_a room_b room_c", "HHT HTT HHH", "rooma roomb roomc"]
)
def test_names_in_a_series_are_no_typos(write, names):
    first, second, last = names.split()
    assert solve(table(write, f"{first},go,{second},1,1 {second},go,{last},1,2")).start_value == 2


def test_numbered_states_and_actions_are_in_the_order_of_their_numbers(write):
    model = table(write, "10,1,2,1,0 10,0,-1.0,1,0 2.0,0,1.000e+01,1,4")
    assert (model.state_names, model.actions) == (("-1", "2", "10"), ("0", "1"))
    assert model.start.tolist() == [0, 0, 1]


def test_done_and_weighted_starts_survive_an_export(run, write):
    header = "state,action,next,probability,reward,terminated,start"
    model = table(write, "a,go,b,1,8,False,1 b,go,a,1,4,TRUE,3", header)
    again = load_level(write("again.csv", run("export t.csv --gamma 0.5").out)).mdp()
    for one in (model, again):
        assert solve(one).start_value == (8 + 0.5 * 4) / 4 + 4 * 3 / 4


@pytest.mark.parametrize("name", ["Taxi-v4", "CliffWalking-v1", "FrozenLake-v1"])
def test_an_environment_keeps_its_numbers_through_an_export(run, write, name):
    write("out.csv", run(f"export gym:{name}").out)
    theirs, ours = (run("solve --gamma 0.9 --json", x).json for x in (f"gym:{name}", "out.csv"))
    assert ours["state_names"] == [str(state) for state in range(theirs["states"])]
    assert_allclose(ours["q"], theirs["q"])
    assert ours["start_value"] == pytest.approx(theirs["start_value"])


def chain(n_rows):
    return "state,next,probability,reward\n" + "".join(
        f"{s},{s + 1},1,{s}\n" for s in range(n_rows)
    )


@pytest.mark.parametrize("n_rows", [BATCH - 2, BATCH - 1, BATCH, 3 * BATCH + 7])
def test_no_row_is_lost_between_batches(write, n_rows):
    model = load_level(write("chain.csv", chain(n_rows))).mdp()
    assert model.reward.tolist() == list(range(n_rows))
    assert model.next_state.tolist() == list(range(1, n_rows + 1))


def test_a_late_fault_names_its_first_line(write):
    # After the header and 1,200 rows: an empty line, a rule, the header, and a row of two lines.
    tail = '\n---,---\nstate,next,probability,reward\n"far\naway",0,1,0\nx,0,1,lots\ny,0,1,lots\n'
    with pytest.raises(PancakesError, match="line 1207, reward: 'lots' is not a number"):
        load_level(write("chain.csv", chain(1200) + tail))


def test_tables_are_equal_when_their_cells_are(write):
    texts = CAR, CAR.replace(",", ", "), CAR.replace("-10", "-9")
    one, same, other = (load_level(write("car.csv", text)) for text in texts)
    assert one == same != other


@pytest.mark.parametrize("block", [1, 1000])
def test_export_adds_up_outcomes_and_lists_the_likeliest_first(write, monkeypatch, block):
    monkeypatch.setattr(exporting, "BLOCK", block)
    text = """state,action,next,probability,reward,start,gamma
"a,b",=go,"a,b",0.25,1,1,0.5
"a,b",=go,c,0.25,0,,
"a,b",=go,"a,b",0.25,2,,
"a,b",=go,c,0.25,-0,,
c,=go,"a,b",1,3,3,
"""
    assert exporting.table_csv(load_level(write("two.csv", text))).splitlines() == [
        "state,action,next,probability,reward,gamma,start",
        '"a,b",\'=go,c,0.5,0,0.5,0.25',
        '"a,b",\'=go,"a,b",0.25,1,,',
        '"a,b",\'=go,"a,b",0.25,2,,',
        'c,\'=go,"a,b",1,3,,0.75',
    ]

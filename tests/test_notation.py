import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancakes_tui.display.charts import Chart, Series, draw, legend_of
from pancakes_tui.display.scales import round_ticks
from pancakes_tui.notation import counted, notation_for


@pytest.mark.parametrize(
    ("values", "width", "written", "unit"),
    [
        ([0.01, 0.011, 6e-6, 0, 0.72], 5, ["0.01", "0.01", "0.00", "0.00", "0.72"], ""),
        ([2.62144, 10, 6.4], 5, ["2.62", "10.00", "6.40"], ""),
        ([2.62144, 10, 6.4], 3, ["2.6", "10", "6.4"], ""),
        ([0.59, 0.07], 3, [".59", ".07"], ""),
        ([4, -13], 5, ["4", "-13"], ""),
        ([6e-6, 1.5e-6], 4, ["6.0", "1.5"], "×1e-6"),
        ([-65_000, -63_100, -41_900], 3, ["-65", "-63", "-42"], "×1,000"),
        ([-0.001, -13.2, -np.inf], 5, ["0.0", "-13.2", "-∞"], ""),
    ],
)
def test_a_board_writes_all_its_numbers_alike(values, width, written, unit):
    notation = notation_for(np.array(values, dtype=float), width)
    assert ([*map(notation, values)], notation.unit) == (written, unit)


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=9), st.integers(2, 8))
def test_a_number_fits_and_is_right_to_its_last_digit(values, width):
    notation = notation_for(np.array(values), width)
    for value in values:
        text = notation(value)
        assert len(text) <= width
        if not text.endswith("…"):
            error = abs(float(text) - value / 10.0**notation.power)
            assert error <= 0.5001 * 10.0**-notation.decimals


def test_plurals():
    nouns = ("berry", "key", "box", "step")
    assert [counted(2, noun) for noun in nouns] == ["2 berries", "2 keys", "2 boxes", "2 steps"]


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(3, 9))
def test_ticks_are_round_and_inside_the_range(low, span, most):
    ticks = round_ticks(low, low + span, most)
    assert 1 <= len(ticks) <= most
    assert low - 1e-6 * span <= ticks[0] and ticks[-1] <= low + span * (1 + 1e-6)
    assert {f"{gap:.1e}"[:3] for gap in np.diff(ticks)} <= {"1.0", "2.0", "5.0"}


def test_a_chart_has_round_ticks_and_keeps_the_optimum_in_sight():
    x = np.arange(1.0, 488)
    curve = Series(x, np.minimum(-13, x - 97), mark="g", name="greedy value")
    chart = Chart([curve], "episode", level=-13)
    lines = [
        line.plain
        for line in draw(chart._replace(series=[curve._replace(x=x[:99], y=curve.y[:99])]), 60, 11)
    ]
    assert [line[:6].strip() for line in lines if line[6] == "┤"] == ["-13", "-40", "-60", "-80"]
    assert "20┴" in lines[-1] and lines[-1].startswith("episode")
    assert "╌" in draw(chart, 60, 11)[0].plain[30:]
    assert legend_of(chart).plain == "g greedy value ╌ optimum"

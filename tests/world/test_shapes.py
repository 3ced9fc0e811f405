import numpy as np
import pytest

from pancakes_tui import load_level
from pancakes_tui.formats.levels.parsing import parse_table
from pancakes_tui.game.routes import possible_steps
from tests.making import lots


def table(*rows):
    return parse_table("\n".join(["state,next,probability", *rows]), "")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("student", "graph"),
        ("recycling-robot", "graph"),
        ("maximisation-bias", "graph"),
        ("random-walk", "line"),
        ("gambler", "line"),
        ("ten-armed-bandit", "arms"),
        ("gym:Taxi-v4", "map"),
        ("gym:CliffWalking-v1", "map"),
    ],
)
def test_each_level_gets_the_drawing_that_suits_it(name, kind):
    assert load_level(name).geometry.kind == kind


def test_a_line_is_in_the_order_of_its_links_or_its_numbers():
    def names(level):
        return [level.geometry.label(state) for state in level.geometry.order]

    assert names(load_level("random-walk")) == ["left", *"ABCDE", "right"]
    assert names(load_level("gambler")) == [str(capital) for capital in range(101)]
    shuffled = table("c,d,1", "a,b,1", "e,over,1", "b,c,1", "d,e,1")
    assert names(shuffled) == [*"abcde", "over"]


def test_a_ring_is_no_line_and_a_large_tangle_is_a_list():
    assert table(*(f"n{i}x,n{(i + 1) % 6}x,1" for i in range(6))).geometry.kind == "graph"
    assert table(*(f"n{i}x,n{(i + 1) % 30}x,1" for i in range(30))).geometry.kind == "list"


def test_names_give_the_axes_of_a_map():
    level = lots()
    geometry, state = level.geometry, level.find_state("north=1 south=2")
    assert geometry.axes == {"north": [*"0123"], "south": [*"0123"]}
    assert geometry.row_column(state) == (1, 1)
    assert geometry.label(geometry.neighbour(state, 1, -5)) == "north=2 south=3"


def test_a_third_axis_gives_slices_and_gaps_are_stepped_over():
    level = table(
        '"(0, 0, no)","(2, 0, no)",1', '"(2, 0, no)","(1, 1, yes)",1', '"(1, 1, yes)",end,1'
    )
    geometry = level.geometry
    assert geometry.slice_words(0) == "z no" and geometry.neighbour(0, 1, 0) == 1
    assert geometry.label(geometry.other_slice(0, 1)) == "(1, 1, yes)"


def test_two_states_in_one_place_are_no_map():
    assert table("a=1 b=1,a=1; b=1,1", "a=1; b=1,a=2 b=2,1").geometry.kind == "graph"


def test_taxi_is_laid_out_as_gymnasium_decodes_it():
    import gymnasium

    geometry, taxi = load_level("gym:Taxi-v4").geometry, gymnasium.make("Taxi-v4").unwrapped
    for state in range(0, 500, 7):
        row, column, passenger, destination = taxi.decode(state)
        assert geometry.row_column(state) == (row, column)
        assert geometry.ticks[state, 2:].tolist() == [passenger, destination]


def test_items_are_counted_in_words():
    berries, brunch = load_level("berry-picking"), load_level("grand-brunch")
    assert berries.slice_words(0b01010 * 35) == "2 of 5 berries"
    assert brunch.slice_words(0) == "0 of 2 berries, no key"
    assert brunch.slice_words(0b111 * 50) == "2 of 2 berries, with key"


@pytest.mark.parametrize(
    ("name", "state", "action", "cells"),
    [
        ("pancakes", 0, 3, (0,)),  # a bump
        ("cliff", 0, 1, (0, 1)),  # into the cliff, and not back to the start
        ("windy", 36, 1, (36, 37, 47, 57)),
        ("teleports", 21, 0, (21,)),
        ("bandit", 4, 4, (4, 8)),
    ],
)
def test_a_step_is_drawn_through_the_cells_that_it_crosses(name, state, action, cells):
    level = load_level(name)
    ((_, step),) = possible_steps(level.mdp(), state, 0, action)
    assert level.crossing(step) == cells


def test_entering_a_cell_gives_the_state_that_the_rules_reach():
    level = load_level("berry-picking")
    reached = np.asarray(level.mdp().next_state)
    assert np.array_equal(level.entered(reached), reached)
    assert level.entered(0) == 35 and level.entered(1) == 1

"""What the board tells of an episode, and how it answers the mouse."""

import re

import numpy as np
import pytest
from textual import events

from pancakes_tui.game.progress import Progress
from pancakes_tui.ui.board.painter import Spot
from tests.making import lots

LARGE = (200, 55)


def cells(route):
    return [route.steps[0].state, *(step.next_state for step in route.steps)]


async def test_a_review_shows_both_paths_and_the_cost_of_each_fork(game):
    async with game(size=(120, 35)) as player:
        await player.press("up right right right")
        yours, mistakes, best = player.mode.board.scene.routes
        assert (cells(yours), cells(mistakes)) == ([0, 5, 6, 7, 8], [7, 8])
        assert cells(best)[:2] == [7, 12] and cells(best)[-1] == 23 and len(best.steps) == 4
        assert all(map(player.sees, ["✗ cost 17", "your path", "the best path"]))


async def test_chances_stand_on_the_cells_where_the_action_lands(game):
    async with game("book-grid") as player:
        assert player.mode.board.scene.chances == pytest.approx({4: 0.8, 0: 0.1, 1: 0.1})
        assert [player.text_at(state).count("0%") for state in (4, 0, 1, 2)] == [1, 1, 1, 0]
        assert "80%" in player.text_at(4)


async def test_an_items_cell_shows_the_value_after_taking_it(game, write):
    level = write("a.toml", 'map = "bSP"\n[tiles.b]\nname = "berry"\nreward = 4\nonce = true')
    async with game(level) as player:
        # From the berry, once it is eaten, it is one step back and then the pancakes: 9.
        assert re.findall(r"\d+", player.text_at(3)) == ["9", "4"]
        assert player.sees("v* · no berry") and player.sees("west 13★ 4 + 9")
        await player.press("left")
        assert player.sees("v* · with berry")


async def test_the_robots_own_value_keeps_its_decimals(game):
    async with game("short-stack") as player:
        await player.press("c")
        assert "2.62" in player.text_at(9) and "🤖" in player.text_at(9)


async def test_every_wrong_arrow_is_marked(game):
    async with game("buttered-floor") as player:
        await player.press("5 i")
        wrong = int(re.search(r"wrong choices +(\d+)", player.text)[1])
        assert sum("✗" in player.text_at(state) for state in range(35)) == wrong > 10


async def test_the_q_view_of_toll_road_fits(game):
    async with game("toll-road", size=(120, 35)) as player:
        await player.press("c v")
        assert not player.sees("scrolls") and "+20" in player.text_at(8)


async def test_a_tables_review_keeps_the_names_of_its_actions(game):
    async with game("recycling-robot", start="low") as player:
        await player.press("enter e")
        assert re.search(r"✓0 +low +recharge +0 +0", player.text)


async def test_a_click_on_a_neighbour_an_action_or_a_footer_key_acts(game):
    async with game() as player:
        await player.mouse(events.MouseDown, 5, 1)
        await player.mouse(events.MouseDown, 19, 1)
        assert player.session.episode.state == 5 and player.mode.cursor == 19
        await player.press("escape")
        await player.mouse(events.MouseMove, 2)
        await player.click("→ costs")
        assert player.session.episode.state == 6
        await player.click("undo")
        await player.click("←")
        assert [move.action for move in player.session.episode.moves] == [0, 3]


async def test_a_click_steers_a_learner_and_paints_a_policy(game):
    async with game("pancakes", "Watch", agent=("q-learning",)) as player:
        await player.mouse(events.MouseDown, 1, 1)
        assert player.mode.frame.picture.q[0].tolist() == [0, -0.1, 0, 0]
        await player.press("5")
        await player.mouse(events.MouseDown, 22, 1)
        await player.mouse(events.MouseMove, 24)
        await player.click("▸ east")
        assert player.mode.worth.arrows[22].tolist() == [False, True, False, False]


async def test_one_plays_on_a_diagram(game, size, snapshot):
    async with game("racing-car", size=size) as player:
        assert all(map(player.sees, ["slow +1", "50% +2", "15.5", "14.5"]))
        assert player.text == snapshot
        await player.mouse(events.MouseDown, Spot(0, 0), 1)
        await player.mouse(events.MouseDown, 1, 1)
        assert [move.action for move in player.session.episode.moves] == [0, 1]
        await player.press("z")
        assert player.sees("state v* slow fast")


async def test_a_map_has_labelled_axes_and_slices(game, snapshot):
    async with game(lots()) as player:
        await player.press("l k")
        assert player.sees("→ north ↑ south") and player.sees("q* at north=2 south=3")
        assert player.text == snapshot
    async with game("gym:Taxi-v4", start=1) as player:
        await player.press("down .")
        assert player.session.episode.state == 101 and player.sees("passenger R, bound for Y")


async def test_a_bandit_keeps_a_tally_of_its_pulls(game, snapshot):
    async with game("ten-armed-bandit", size=(120, 35)) as player:
        await player.press("enter enter enter right enter u right enter")
        paid = [step.reward for step in player.session.pulls[:3]]
        pulls = player.mode.board.scene.pulls
        assert pulls.counts.tolist() == [0, 0, 0, 0, 0, 0, 3, 1, 0, 0]
        assert pulls.means[6] == pytest.approx(np.mean(paid))
        assert pulls.errors[6] == pytest.approx(np.std(paid, ddof=1) / np.sqrt(3))
        assert player.text == snapshot


async def test_the_backup_diagram_has_the_numbers_of_the_book(game, snapshot):
    async with game("book-grid") as player:
        await player.press("v v v")
        assert all(map(player.sees, ["backup of s0", "v* = 0.491", "80% 10% 10%", "v 0.57"]))
        assert player.text == snapshot


async def test_an_animation_never_holds_up_a_key_and_can_be_turned_off(game):
    async with game(size=LARGE) as player:
        await player.press("M")
        still = player.text_at(0)
        await player.press("right")
        assert player.sees("state s1 (1, 0)") and "▀" in player.text_at(0)  # it is still leaving
        await player.press("left")
        assert player.sees("state s0 (0, 0) step 2")
        await player.press("r")
        assert player.text_at(0) == still
        await player.press("left")
        assert player.sees("💥")
        await player.until(lambda: not player.sees("💥"))
        await player.press("M left")
        assert not player.sees("💥") and not Progress().saved.animates


async def test_pick_ups_and_endings_are_announced_on_the_board(game, write):
    level = write("a.toml", 'map = "Sb\\n.P"\n[tiles.b]\nreward = 4\nonce = true')
    async with game(level) as player:
        await player.press("M right")
        await player.until(lambda: "+4" in player.text_at(7))
        await player.press("down")
        await player.until(lambda: player.sees("✨"))
        await player.until(lambda: not player.sees("✨"))


@pytest.mark.parametrize("theme", ["", "t"])
async def test_the_board_in_colour(game, snapshot, theme):
    """Text cannot show a sprite, so each character's two pixels are kept."""
    async with game("grand-brunch", size=(120, 35)) as player:
        await player.press(f"{theme} c up")
        colours = {}
        rows = [
            "".join(
                chr(
                    0x100
                    + colours.setdefault(
                        (s.style.color.name if "▀" in s.text else "", s.style.bgcolor.name),
                        len(colours),
                    )
                )
                * s.cell_length
                for s in line
            )
            for line in player.mode.board.drawing.lines
        ]
        assert player.session.episode.state == 10
        assert "\n".join([*rows, *(" ".join(pair).strip() for pair in colours)]) == snapshot

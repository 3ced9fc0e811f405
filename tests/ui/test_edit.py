import re
from pathlib import Path

import numpy as np
from textual import events

from pancakes_tui import load_level
from pancakes_tui.formats.levels.loading import own_levels

SAMPLES = Path(__file__).parents[1] / "samples"
MINE = '# keep me\nmap = """\n. . .\nS . P\n"""  # and me\n'


async def test_values_follow_the_brush(game, write, size, snapshot):
    async with game(write("mine.toml", MINE), "Edit", size) as player:
        await player.press("right space")
        assert player.sees("The start is worth 7")
        await player.press("u")
        assert player.sees("The start is worth 9")
        await player.press("| U left")
        assert player.session.level.fences == ((1, 2),)
        assert player.text == snapshot


async def test_the_policy_flips_with_the_step_reward(game):
    async with game("four-by-three", "Edit") as player:
        assert player.session.solution.policy[2] == 3
        await player.press("- -")
        assert (player.session.level.step_reward, player.session.solution.policy[2]) == (-0.1, 0)


async def test_a_drag_is_one_edit_and_can_draw_fences(game):
    async with game(mode="Edit") as player:
        await player.mouse(events.MouseDown, 15, 1)
        await player.mouse(events.MouseMove, 18, 1)
        await player.mouse(events.MouseMove, 19)
        assert player.session.level.map[1] == "####."
        await player.press("u shift+tab shift+tab")
        await player.mouse(events.MouseDown, 0, 1)
        await player.mouse(events.MouseMove, 5, 1)
        assert (player.session.level.map[1], player.session.level.fences) == (".....", ((0, 5),))


async def test_an_invalid_level_says_why_and_stays_editable(game):
    async with game(mode="Edit") as player:
        await player.press("space 1")
        assert player.mode.NAME == "Edit" and player.sees("there is no start")
        await player.press("tab right space 1 up")
        assert player.session.episode.state == 6


async def test_rules_and_tiles(game, snapshot):
    async with game("corridor", "Edit") as player:
        await player.press("p down down")
        await player.type("5")
        assert player.text == snapshot
        await player.press("down down down down down down down right enter A")
        await player.type("g")
        await player.press("down down down")
        await player.type("2,5")
        await player.press("enter")
        level = player.session.level
        assert (level.width, level.blocked, level.fences) == (
            5,
            "bump",
            ((11, 12), (12, 13), (12, 17)),
        )
        assert (player.mode.brush, level.tiles["g"].reward) == ("g", 2.5)


async def test_saving_keeps_comments_and_asks_about_a_change_outside(game, write):
    path = write("mine.toml", MINE)
    async with game(path, "Edit") as player:
        await player.press("up space ctrl+s")
        assert path.read_text() == MINE.replace(". . .", "# . .")
        write("mine.toml", "# theirs\n" + MINE)
        await player.press("right space ctrl+s")
        assert player.sees("outside") and player.sees("Overwrite it")
        await player.press("escape")
        assert path.read_text().startswith("# theirs")
        await player.press("ctrl+s down enter")
        assert load_level(path).map[0] == "##."


async def test_a_shipped_level_is_saved_as_a_copy(game, write):
    other = write("other.toml", "precious")
    async with game(mode="Edit") as player:
        await player.press("up space ctrl+s enter")
        assert [path.name for path in own_levels()] == ["my-pancakes.toml"]
        assert load_level("my-pancakes") == player.session.level != load_level("pancakes")
        await player.press("S")
        await player.type("other.toml")
        await player.press("enter")
        assert player.sees("already exists") and other.read_text() == "precious"


async def test_quitting_with_unsaved_work_asks_first(game, write):
    path = write("mine.toml", MINE)
    async with game(path, "Edit") as player:
        await player.press("up space 1 q")
        assert player.sees("not saved")
        await player.press("escape N down down enter")
        assert player.app.is_running and player.session.level.name == "mine"
        await player.press("ctrl+q")
        await player.tap("enter")
    assert load_level(path).map[0] == "#.."


async def test_paint_a_policy(game, run, size, snapshot):
    async with game(mode="Policy", size=size) as player:
        await player.press("right l left")
        assert player.mode.worth.values.start_value == -np.inf
        assert player.sees("wrong choices 1")
        assert player.text == snapshot
        await player.press("i i i i i")
        assert player.sees("✓ optimal")
        await player.press("ctrl+s enter")
    assert run("evaluate pancakes --policy pancakes-policy.txt --json").json["start_value"] == 4


async def test_a_policy_for_a_table(game, run):
    async with game("racing-car", "Policy") as player:
        await player.press("m down down enter ctrl+s enter")
    assert Path("racing-car-policy.csv").read_text() == "state,action\ncool,fast\nwarm,slow\n"


async def test_undo_steps_keep_no_mdp_and_reshaping_loses_no_policy(game):
    async with game(mode="Policy") as player:
        await player.press("up 4 right space right space p down down")
        await player.type("9")
        await player.press("enter u")
        assert "_mdp" not in vars(player.session.document.level)
        await player.press("5")
        assert player.session.sketch.is_unsaved and player.mode.worth.arrows[0, 0]


async def test_a_new_tile_is_saved_among_dotted_keys(game, write):
    path = write("dotted.toml", (SAMPLES / "cases/dotted.toml").read_bytes())
    async with game(path, "Edit") as player:
        await player.press("A k enter ctrl+s")
        assert "k" in load_level(path).tiles
        assert load_level(path) == player.session.level


async def test_the_keypad_works_as_plus_and_minus(game):
    async with game(mode="Edit") as player:
        await player.press("add add subtract")
        assert player.session.level.step_reward == -0.75


async def test_a_policy_is_not_saved_over_its_level(game, write):
    path = write("mine.txt", "S.P")
    async with game(path, "Policy") as player:
        await player.press("i ctrl+s")
        await player.type("mine.txt")
        await player.press("enter")
        assert player.sees("this file is the level")
        assert path.read_text() == "S.P"


async def test_painting_the_first_exit_gives_the_level_its_action_to_stop(game):
    async with game("teleports", "Edit") as player:
        await player.press("tab tab right right space")
        assert player.session.solution.mdp.actions[-1] == "stop" and player.sees("stop")


async def test_a_narrow_list_of_brushes_cuts_names_and_not_rewards(game):
    async with game("teleports", "Edit") as player:
        assert re.search(r"panca\S* \+10", player.text) and re.search(r"mush\S* -10", player.text)

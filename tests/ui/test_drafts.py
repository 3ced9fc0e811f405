"""Unsaved work outlives the game."""

import json

import pytest

from pancakes_tui import load_level
from pancakes_tui.formats.files import drafts_folder


def drafts():
    return sorted(drafts_folder().glob("*.json"))


async def test_an_edit_is_offered_back_and_saves_into_its_file(game, write):
    path = write("mine.toml", '# mine\nmap = "S..P"\n')
    async with game(path, "Edit") as player:
        await player.press("right space [")
    async with game() as player:
        assert player.sees("Your edit of mine was not saved")
        await player.press("enter")
        assert (player.mode.NAME, player.session.level.map) == ("Edit", ("S#.P",))
        await player.press("ctrl+s")
    assert (load_level(path).map, load_level(path).gamma) == (("S#.P",), 0.999)
    assert path.read_text().startswith("# mine")
    assert drafts() == []


@pytest.mark.parametrize("level", ["pancakes", "racing-car", "gym:FrozenLake-v1"])
async def test_a_painted_policy_is_offered_back(game, level):
    async with game(level, "Policy", gamma=0.5) as player:
        await player.press("tab enter")
        painted, name = player.session.sketch.history.now.actions, player.session.level.name
    for _ in range(2):  # and again, if the game ends once more before it is saved
        async with game("cliff") as player:
            await player.press("enter")
            session = player.session
            assert (player.mode.NAME, session.level.name, session.level.gamma) == (
                "Policy",
                name,
                0.5,
            )
            assert session.sketch.history.now.actions.tolist() == painted.tolist()
        assert len(drafts()) == 1


async def test_a_level_that_breaks_a_rule_is_kept_too(game):
    async with game(mode="Edit") as player:
        await player.press("backspace")
        broken = player.session.level
    async with game() as player:
        await player.press("enter")
        assert player.session.level == broken
        assert player.sees("there is no start")


@pytest.mark.parametrize(
    ("keys", "left"), [("escape", 1), ("down enter", 1), ("down down enter", 0)]
)
async def test_only_discarding_loses_a_draft(game, keys, left):
    async with game(mode="Edit") as player:
        await player.press("up space")
    async with game() as player:
        await player.press(keys)
        assert not player.session.document.is_changed
    assert len(drafts()) == left


@pytest.mark.parametrize("keys", ["u", "q down"])
async def test_work_that_is_undone_or_given_up_leaves_no_draft(game, keys):
    async with game(mode="Edit") as player:
        await player.press("up space")
        await player.until(drafts)
        await player.press(keys)
        await player.tap("enter" if "q" in keys else "escape")
    assert list(drafts_folder().iterdir()) == []


async def test_a_running_games_draft_is_not_offered_to_another(game):
    async with game(mode="Edit") as first:
        await first.press("up space")
        await first.until(drafts)
        async with game() as second:
            assert not second.sees("Unsaved work")


async def test_a_draft_that_cannot_be_read_is_left_alone(game, write):
    files = [
        write("data/drafts/a.json", "{"),
        write("data/drafts/b.json", json.dumps({"format": 9})),
    ]
    async with game() as player:
        assert not player.sees("Unsaved work")
    assert drafts() == files


async def test_damaged_progress_is_not_dropped_in_silence(game, write):
    write("data/progress.json", "[]")
    async with game() as player:
        assert player.sees("damaged")

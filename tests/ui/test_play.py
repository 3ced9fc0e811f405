import subprocess
import sys

import pytest
from textual import events

from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.game.progress import Progress
from pancakes_tui.world.named_level import ModelLevel

PERFECT = "up right up up up right right"
ARROW_KEYS = {"north": "up", "east": "right", "south": "down", "west": "left"}


async def test_up_up_then_another_gamma_undo_and_restart(game):
    async with game(size=(140, 42)) as player:
        assert all(map(player.sees, ["state s0", "return 0", "north costs 1, then 5 to come = 4★"]))
        await player.press("up w e")
        assert player.session.episode.returns[0] == -11
        assert player.sees("s0 ▴ -1 s5 ▴ -10 s10") and player.sees("Return -11, and the best is 4")
        await player.press("up [ [ [ [")
        assert player.sees("γ 0.9") and player.sees("Return -10,")
        await player.press("u")
        assert player.sees("state s5 (0, 1) step 1")
        await player.press("r")
        assert player.sees("state s0 (0, 0) step 0")


async def test_views(game, size, snapshot):
    async with game(size=size) as player:
        await player.press("up right l")
        assert (player.session.episode.state, player.mode.cursor) == (6, 7)
        assert player.sees("= 7★")
        for view in ("values", "q", "arrows", "backup", "plain", "states"):
            assert player.mode.view == view
            assert player.text == snapshot(name=view)
            await player.press("v")


async def test_the_mouse_moves_the_cursor_and_g_drops_the_robot_there(game):
    async with game() as player:
        await player.mouse(events.MouseMove, 22)
        assert player.sees("Q-values at s22 (2, 4)")
        await player.press("g right")
        assert (player.session.episode.returns[0], player.mode.cursor) == (10, 23)
        assert Progress().score("pancakes").stars == 0


async def test_review(game, size, snapshot):
    async with game(size=size) as player:
        await player.press("up left up left")
        assert player.sees("Move 1: west from s5 ✗ gave away 1; best was east")
        assert player.sees("From here on, you collected -11")
        assert player.text == snapshot


async def test_a_hint_names_the_best_moves(game):
    async with game() as player:
        await player.press("b")
        assert player.sees("Best from here: north or east")


async def test_a_slip_is_luck_and_not_a_mistake(game):
    async with game("buttered-floor", noise=1) as player:
        await player.press("c up")
        assert player.sees("💫 slipped") and player.sees("luck")


@pytest.mark.parametrize(
    ("keys", "is_marked"),
    [
        (f"c {PERFECT}", True),
        (PERFECT, False),
        (f"c up u {PERFECT}", False),
        ("c up 5 1 " + PERFECT[3:], False),
    ],
)
async def test_only_an_unaided_challenge_earns_the_mark(game, keys, is_marked):
    async with game() as player:
        await player.press(keys)
        score = Progress().score("pancakes")
        assert (score.stars, score.unaided) == (3, is_marked)


@pytest.mark.parametrize(
    ("level", "keys", "words"),
    [
        ("book-grid", "tab", "80% → s1 0 + 0.9×0.43"),
        ("corridor", "left", "west is not offered here"),
        ("windy", "l l l", "breeze, wind 1 north"),
        ("teleports", "K l", "rocket, pays +10, leads to a"),
        ("apple", "space . >", "1 of 4 meadows, no apple · t = 2"),
        ("bandit", "pageup", "No mistakes"),
        ("pantry-key", "L h h k", "door, needs k"),
        ("racing-car", "down enter", "cool slow +1 cool"),
        ("student", "space", "class1 step -2"),
        ("gambler", "enter", "Perfect play"),
    ],
)
async def test_every_kind_of_level(game, snapshot, level, keys, words):
    async with game(level) as player:
        await player.press(keys)
        assert player.sees(words)
        assert player.text == snapshot


async def test_a_level_without_an_optimum_stays_playable(game):
    async with game("teleports", gamma=1) as player:
        await player.press("right b e")
        assert player.session.episode.state == 1
        await player.press("e")
        assert player.sees("pays for ever")


async def test_the_picker_previews_and_survives_a_broken_file(game, write, size, snapshot):
    write("data/levels/broken.toml", "map = 3")
    write("data/levels/odd.toml", 'name = "a [/] b"\nabout = "[b]x"\nmap = "SP"')
    async with game(size=size) as player:
        await player.press("o down")
        assert player.sees("The solver is hidden now")
        assert player.text == snapshot
        await player.press("end up up up up up up")
        assert player.sees("map: a level needs")
        await player.press("o d d enter")
        assert player.text.startswith(" a [/] b")
        await player.press("?")
        assert player.sees("[b]x")


async def test_help(game, snapshot):
    async with game() as player:
        await player.press("?")
        assert player.sees("move the robot")
        assert player.text == snapshot


async def test_the_palette_runs_a_command(game):
    async with game() as player:
        await player.press("ctrl+p")
        await player.type("open windy")
        await player.until(lambda: player.sees("Open windy"))
        await player.press("enter")
        await player.until(lambda: player.session.level.name == "Windy gridworld")
        await player.press("ctrl+p")
        await player.type("go to edit")
        await player.until(lambda: player.sees("Go to Edit"))
        await player.press("enter")
        await player.until(lambda: player.mode.NAME == "Edit")


async def test_a_new_maze(game):
    async with game() as player:
        await player.press("N")
        assert player.session.level.about.startswith("Made by")


async def test_the_theme_is_kept(game):
    async with game() as player:
        await player.press("t")
    async with game() as player:
        assert {segment.style.bgcolor.name for segment in player.strips[-1]} == {"#fbf7ef"}


async def test_ascii(game, size, snapshot):
    async with game(size=size, is_ascii=True) as player:
        await player.press("up")
        assert player.text == snapshot
        for key in ["2", "n", "4", "5", "o", "escape", "?"]:
            await player.press(key)
            assert player.text.isascii()


async def test_no_color(game, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with game() as player:
        colours = {
            segment.style.bgcolor.triplet
            for strip in player.strips
            for segment in strip
            if segment.style and segment.style.bgcolor
        }
        assert all(colour is None or len(set(colour)) == 1 for colour in colours)
        assert player.sees("= 4★")


async def test_a_table_reloads_when_its_file_changes(game, write):
    table = "state,next,probability,reward\na,end,1,{}\n"
    async with game(write("t.csv", table.format(3)), horizon=3) as player:
        await player.press("4")
        assert player.sees("paints grids only")
        write("t.csv", table.format(25))
        await player.until(lambda: player.sees("v* = 25"))
        assert player.session.level.horizon == 3


def test_the_first_frame_has_its_values_from_numpy_alone():
    code = """
import sys
import pancakes_tui.ui.app, pancakes_tui.ui.modes.play
from pancakes_tui.cli.commands import play as screens
session = screens.open_session("pancakes", {}, 0)
pancakes_tui.ui.app.PancakesApp(session)
print(session.solution.q[0].tolist(), {"scipy", "numba"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "[4.0, 4.0, 3.0, 3.0] set()\n"
    )


async def test_an_mdp_with_unnamed_states_plays_in_every_mode(game):
    wait, cash = [[0, 1, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 1]] * 3
    model = MDP.from_arrays([wait, cash], [[0, 1], [0, 6], [0, 0]], gamma=0.5, start=0)
    async with game(ModelLevel.of(model), agent=("sarsa",)) as player:
        assert player.sees("a0 3★")
        await player.press("enter down up enter")
        assert player.sees("Return 3 = par 3") and player.sees("Perfect play")
        player.session.lineup.runs = 2
        for keys, words in (
            ("e", "Move 0"),
            ("2 n", "step 1"),
            ("3", "SARSA"),
            ("5 i i", "optimal"),
        ):
            await player.press(keys)
            assert player.sees(words)

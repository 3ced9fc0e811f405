"""The campaign as a player meets it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from textual import events

from pancakes_tui.cli.screens import open_session
from pancakes_tui.formats.levels.loading import CAMPAIGN
from pancakes_tui.game.edit.document import Document
from pancakes_tui.game.progress import Progress, Score

KEYS = {"n": "up", "e": "right", "s": "down", "w": "left"}
MANY_WAYS = " ".join(KEYS[move] for move in "nneeneeene")
DETOUR = " ".join(KEYS[move] for move in "nnnneeeseene")


def walk(moves):
    return " ".join(KEYS[move] for move in moves)


def typed(*values):
    return " ".join(f"{' '.join(str(value))} enter" for value in values)


ANSWERS = {
    "missing-numbers": typed(10, 6, 6, 5, 4, 3),
    "patience": "up " * 7 + "enter",
    "hundred-robots": f"{walk('nneeeess')} h up j h up j h up enter",
    "breadcrumbs": f"{walk('nnnne')} space {walk('ee')} space enter",
    "half-price": typed(16, 12, 16, 8, 4),
    "rising-rent": "down down down enter",
    "weighing-odds": typed(2, 6, 8.4, 6.4),
    "thin-ice": "up up enter",
    "every-door": f"{walk('wwnnneeeesss')} h right h h h left enter",
    "sweet-tooth": "up space up right space right space right right space enter",
    "lights-out": " enter ".join([walk("nnneeseenee")] * 4),
    "first-lessons": "right right up right right enter",
    "the-ledge": "down down enter enter " + "down enter enter " * 2,
    "trapdoors": f"{walk('nnnweee')} space",
    "daydreams": "right up right right enter",
    "head-chef": "down down enter enter " * 2 + "down enter enter " * 2,
}


async def win(player, name):
    session = player.session
    if name in ANSWERS:
        for key in ANSWERS[name].split():
            await player.tap(key)
    elif name == "hundred-pulls":
        while not session.attempt.award:
            pulls = session.attempt.pulls
            hopes = np.where(pulls.counts < 2, np.inf, pulls.means + 2 * pulls.errors)
            player.mode.act(int(hopes.argmax()))
    else:
        while not (episode := session.episode).is_over:
            action = session.solution.at(episode.time).policy[episode.state]
            await player.tap(KEYS[episode.mdp.actions[action][0]])
    await player.settle()


async def test_a_tour_of_the_puzzles_and_modes(game):
    """Short enough to be run again without a compiler."""
    for name in (
        "grand-brunch",
        "half-price",
        "thin-ice",
        "every-door",
        "sweet-tooth",
        "trapdoors",
    ):
        async with game(name) as player:
            await win(player, name)
            assert player.sees("★★★"), name
    async with game("pancakes", "Watch", agent=("policy-iteration",)) as player:
        await player.press("+ + + + + + space")
        await player.until(lambda: player.sees("7 steps, return 4"))
        await player.press("4")
        assert player.session.solution.start_value == 4
        await player.press("5")
        assert player.sees("the optimum 4")
        player.session.lineup.runs = 2
        await player.press("3")
        assert [one.result.median_greedy for one in player.mode.finished] == [4, 4]


async def test_the_whole_campaign_can_be_won_from_a_fresh_start(game):
    async with game() as player:
        for name in CAMPAIGN:
            assert player.session.scored_as == name
            await win(player, name)
            assert player.sees("★★★"), name
            await player.press("enter")
        assert player.sees("Breakfast is served") and player.sees("87 of 87 stars")
        await player.press("enter")
        assert player.sees("Act III: Learn")


@pytest.mark.parametrize("name", ["pancakes", *CAMPAIGN[12:]])
async def test_enter_alone_never_wins_three_stars(game, name):
    async with game(name) as player:
        for _ in range(101 if name == "hundred-pulls" else 9):
            await player.tap("enter")
        await player.settle()
        assert Progress().score(name).stars < 3


@pytest.mark.parametrize("name", CAMPAIGN[1:])
async def test_a_level_opens_with_nothing_given_away(game, name):
    async with game(name) as player:
        scene = player.mode.board.scene
        assert player.sees("c solver (unscored)")
        assert (
            scene.truth is None
            and scene.advice is None
            and scene.action
            in (None, int(player.session.level.mdp().offered[scene.cursor or 0].argmax()))
        )
        if name in CAMPAIGN[:12]:
            assert scene.picture is None and "★" not in player.text.replace("−★", "")


@pytest.mark.parametrize(
    "name",
    [
        "missing-numbers",
        "patience",
        "hundred-robots",
        "sweet-tooth",
        "hundred-pulls",
        "lights-out",
        "first-lessons",
        "the-ledge",
    ],
)
async def test_each_kind_of_puzzle_gives_a_hint_at_a_price(game, name, snapshot):
    async with game(name) as player:
        await player.press("b")
        assert player.sees("💡") and player.session.attempt.hints == 1
        assert player.text == snapshot
        await player.press("2 1")
        assert player.sees("Unscored") == (name != "missing-numbers")


async def test_the_values_sweep_in_and_the_review_opens_on_the_worst_move(game, size, snapshot):
    async with game("many-ways", size=size) as player:
        await player.press(f"M {DETOUR}")
        shown = []
        await player.until(
            lambda: shown.append(player.mode.board.scene.picture.acts.sum()) or not player.mode.reel
        )
        await player.until(lambda: not player.mode.board.scene.travel)
        await player.settle()
        assert shown == sorted(shown) and shown[0] < 5 and shown[-1] == 28
        assert all(
            map(
                player.sees,
                ["★★☆", "Move 2: north from s14", "retry from here", "next: Short stack"],
            )
        )
        assert player.text == snapshot
        await player.press(f"M g {walk('eeneeene')}")
        assert player.sees("Unscored") and Progress().score("many-ways").stars == 2


@pytest.mark.parametrize(
    ("keys", "stars", "words"),
    [
        ("", 3, "Perfect play"),
        ("b b b", 2, "1 hint"),
        ("up b u b", 1, "2 hints"),
        ("c", 0, "Unscored, as the solver was seen"),
        ("c c", 0, "Unscored, as the solver was seen"),
        ("c c r", 3, "Perfect play"),
        ("2 1", 0, "Unscored, as the solver was seen"),
        ("[", 0, "Unscored, as γ was changed"),
    ],
)
async def test_what_help_costs(game, keys, stars, words):
    async with game("many-ways", size=(140, 42)) as player:
        await player.press(f"{keys} {MANY_WAYS}")
        assert Progress().score("many-ways").stars == stars and player.sees(words)


async def test_showing_the_solver_or_changing_gamma_says_so_at_once(game):
    async with game("many-ways", size=(140, 42)) as player:
        await player.press("c")
        assert player.sees("Episode · unscored") and player.sees("The solver is showing")
        await player.press("c r [")
        assert player.sees("Episode · unscored") and player.sees("With another γ")


async def test_classics_and_your_own_levels_open_with_the_solver(game, write):
    for level in ("cliff", write("mine.txt", "S.P")):
        async with game(level) as player:
            assert player.sees("q* at s0")


def test_the_option_shows_the_solver_on_every_level(run):
    assert "needs a terminal" in run("--solver").err
    session = open_session("toll-road", {}, 0, solver=True)
    session.open(Document.open("patience"))
    assert not session.hides_solver and open_session("toll-road", {}, 0).hides_solver


async def test_running_out_of_time_is_explained(game):
    async with game("last-orders") as player:
        await player.press("left left left")
        assert player.sees("t = 3, 5 steps left") and player.sees("step 3/8")
        await player.press("left left left left left e")
        assert player.sees("Time ran out after 8 steps") and player.sees("time is up")


async def test_the_map_keeps_the_stars_of_the_first_release_and_locks_nothing(
    game, write, snapshot
):
    write(
        "data/progress.json",
        (Path(__file__).parents[1] / "samples/released/progress.json").read_text(),
    )
    async with game() as player:
        await player.press("0 left")
        assert player.app.theme == "pancakes-light" and player.sees("6 of 87 stars")
        assert player.text == snapshot
        await player.press("enter")
        assert player.session.scored_as == "head-chef"


async def test_an_episode_is_saved_and_reviewed_by_someone_else(game):
    async with game("buttered-floor") as player:
        await player.press("right " * 12 + "ctrl+s enter")
        played = player.session.episode.moves
        assert played[-1].ends and player.sees("Saved")
    shutil.rmtree("data")
    async with game("buttered-floor", size=(200, 40)) as player:
        await player.press("o end enter")
        await player.type("buttered-floor-episode.csv")
        await player.press("enter")
        assert player.session.episode.moves == played and player.mode.reviewed is not None
        assert player.sees("played elsewhere") and Progress().score("buttered-floor").stars == 0


def test_an_episode_of_another_level_is_refused(run, write):
    write("e.csv", run("rollout cliff --moves east --csv").out)
    assert "cannot lead to" in run("play toll-road --episode e.csv").err
    assert "needs a terminal" in run("play cliff --episode e.csv").err


async def test_an_unwinnable_puzzle_says_why(game, write):
    level = write("p.toml", 'map = "S.P"\n[puzzle]\nkind = "values"\nblanks = [2]')
    async with game(level, size=(200, 40)) as player:
        await player.press("enter up b c r space")
        assert player.sees("p.toml: puzzle:") and player.sees("no value")


async def test_a_wrong_value_is_explained(game):
    async with game("half-price", size=(200, 40)) as player:
        await player.press(typed(32))
        assert player.sees("That leaves out γ")
        await player.press(typed(16, 14))
        assert player.sees("γ multiplies only what is to come")


async def test_the_editor_shows_where_the_policy_flips(game):
    async with game("four-by-three", "Edit") as player:
        await player.press("F")
        assert player.sees("step reward from -0.0448 to -0.0274")
        await player.press("left enter")
        assert -0.085 < player.session.level.step_reward < -0.0448


@pytest.mark.parametrize(
    ("before", "has_mark"),
    [("", True), ("right up enter", False), ("c c r", False), ("up r", True)],
)
async def test_the_mark_is_for_a_level_whose_answer_has_not_been_seen(game, before, has_mark):
    async with game("many-ways") as player:
        await player.press(f"{before} {MANY_WAYS}")
        assert Progress().score("many-ways") == Score(3, has_mark)


async def test_restarting_half_way_does_not_wipe_out_misses(game):
    async with game("patience") as player:
        await player.press("enter right enter r " + ANSWERS["patience"])
        assert player.sees("Solved in 3 tries") and Progress().score("patience").stars == 2


async def test_another_gamma_after_the_end_leaves_the_stars_alone(game):
    async with game("short-stack", size=(200, 40)) as player:
        await player.press(f"{walk('nenneee')} [")
        assert player.sees("★★★ ◆ Perfect play!") and not player.sees("Unscored")
        assert player.sees("But if γ were 0.7: Return 1.18")


async def test_keys_typed_in_a_burst_keep_their_order(game):
    async with game("missing-numbers") as player:
        for key in ["9", "backspace", "1", "0", "enter", "6", "enter"]:
            player.app.post_message(events.Key(key, key if key.isdigit() else None))
        await player.settle()
        assert len(player.session.attempt.left) == 4 and not player.session.attempt.missed

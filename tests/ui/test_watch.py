import asyncio
from concurrent.futures import wait
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pancakes_tui import train
from pancakes_tui.engine.planning.planners import PLANNERS
from pancakes_tui.game.watch.methods import menu
from pancakes_tui.ui.background import unfinished
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.board.painter import Spot

EXAMPLE = Path(__file__).parents[2] / "examples" / "my_agent.py"
FLAT_OUT = "+ + + + + +"


async def test_value_iteration_by_sweep_and_by_backup(game, size, snapshot):
    async with game("book-grid", "Watch", size) as player:
        await player.press("n n K l l")
        assert player.mode.frame.picture.v[10] == pytest.approx(0.8 * 0.9)
        assert player.sees("80% → s11 0 + 0.9×1")
        assert player.text == snapshot
        await player.press("x u")
        assert player.sees("sweep 2, state 10 of 11")
        await player.press("r")
        assert player.sees("0 sweeps")


async def test_when_the_values_settle_the_robot_walks(game):
    async with game("pancakes", "Watch") as player:
        await player.press(f"{FLAT_OUT} space")
        await player.until(lambda: player.sees("Episode over 7 steps, return 4"))


async def test_the_robot_can_walk_at_any_sweep(game):
    async with game("pancakes", "Watch") as player:
        await player.press("n g space")
        steps = len(player.mode.projector.walk.episode.moves)
        await player.press("n")
        assert len(player.mode.projector.walk.episode.moves) == steps + 1


async def test_q_learning_line_by_line(game, size, snapshot):
    async with game("pancakes", "Watch", size, agent=("q-learning", {"alpha": 0.5})) as player:
        await player.press("x n n n n")
        assert player.sees("▶ δ ← target − Q(S,A) -1 − 0 = -1")
        assert not player.mode.frame.picture.q[0].any()
        await player.press("n")
        assert player.sees("0 + 0.5·(-1) = -0.5")
        assert player.mode.frame.picture.q[0].min() == -0.5
        await player.press("x n n n n n")
        if player.mode.view == "q":
            await player.press("V")
        for view in ("values", "q", "arrows", "visits", "error"):
            assert player.mode.view == view
            assert player.text == snapshot(name=view)
            await player.press("v")


async def test_the_screen_learns_what_train_learns(game):
    async with game("frozen-lake", "Watch", agent=("sarsa-lambda",)) as player:
        await player.press(f"n n u {FLAT_OUT} space")
        await player.until(lambda: player.mode.projector.demo.run.steps > 3000)
        await player.press("space u u n")
        run = player.mode.projector.demo.run
        assert_array_equal(
            player.mode.frame.picture.q, train(run.mdp, "sarsa-lambda", steps=run.steps, seed=1).q
        )


async def test_take_the_wheel_and_change_alpha_live(game):
    async with game("pancakes", "Watch", agent=("q-learning",)) as player:
        await player.press("up p")
        await player.type("2")
        await player.press("enter")
        assert player.sees("alpha must be a number from 0 to 1")
        await player.type("1")
        await player.press("enter up")
        assert player.mode.frame.picture.q[[0, 5], 0].tolist() == [-0.1, -10]


async def test_the_preset_learns_all_of_q_star(game):
    async with game("pancakes", "Watch") as player:
        await player.press(f"m end up enter {FLAT_OUT} space")
        await player.until(
            lambda: np.array_equal(player.mode.frame.picture.q, player.session.solution.q)
        )


@pytest.mark.parametrize("level", ["apple", "recycling-robot"])
async def test_every_method_runs(game, level):
    async with game(level, "Watch") as player:
        for title, method in menu(player.session.level).items():
            player.session.method = method
            await player.press("r n n")
            if (level, title) == ("apple", "Policy iteration"):
                assert player.sees("use backward induction")
            else:
                assert player.sees("2 sweeps" if method.name in PLANNERS else "step 2")


async def test_the_example_agent_learns_the_cliff(game):
    async with game("cliff", "Watch", agent=(f"{EXAMPLE}:Agent", {"alpha": 0.5})) as player:
        await player.press(f"{FLAT_OUT} space")
        await player.until(lambda: player.mode.frame.picture.v[0] == pytest.approx(-13, abs=0.01))
        await player.press("space g")
        await player.until(lambda: player.sees("13 steps, return -13"))


async def test_a_fault_in_your_agent_is_shown(game, write):
    write(
        "mine.py",
        EXAMPLE.read_text("utf-8")
        .replace("ahead = 0 if", "ahead = 1 / 0 if")
        .replace("step.terminated", "True"),
    )
    async with game("cliff", "Watch", agent=("mine.py:Agent",)) as player:
        await player.press("n")
        assert player.sees("mine.py, line 25: ZeroDivisionError")
        await player.press("1 up")
        assert player.session.episode.state == 12


@pytest.mark.parametrize("leaving", ["1", "N", "q"])
async def test_leaving_a_run_that_cannot_end_stops_it(game, write, leaving):
    async with game(write("x.txt", "S#P"), "Watch", agent=("monte-carlo",)) as player:
        await player.press(f"{FLAT_OUT} space")
        old = player.mode
        await player.until(lambda: old.projector.demo.run.steps > 2000)
        await player.tap(leaving)
        if leaving != "q":
            await player.until(lambda: player.mode is not old)
            await player.settle()
            assert not player.sees("episode 1")
    assert not (await asyncio.to_thread(wait, list(unfinished), 30)).not_done


async def test_compare(game, size, snapshot):
    async with game("cliff", "Compare", size) as player:
        await player.press("p")
        await player.type("q-learning alpha=0.5")
        await player.press("down")
        await player.type("sarsa alpha=0.5")
        await player.press("enter")
        await player.until(lambda: not player.mode.is_running_now)
        await player.settle()
        first, second = (one.result for one in player.mode.finished)
        assert first.median_greedy == -13 and second.late_mean() > first.late_mean()
        assert player.sees("B earns most") and player.sees(
            "but A has the best policy (-13 vs -17)."
        )
        edge = [step.next_state for step in player.mode.finished[0].scene.routes[0].steps]
        assert edge == [*range(12, 24), 11] and not player.sees("-100-100")
        assert player.text == snapshot


async def test_compare_takes_your_agent_and_can_be_cancelled(game):
    async with game("random-walk") as player:
        player.session.lineup.entrants = (f'"{EXAMPLE}:Agent"', "td-prediction")
        player.session.lineup.episodes = 10**6
        await player.tap("3")
        await player.until(lambda: player.sees("A: training"))
        await player.press("space")
        assert player.sees("not run") and not unfinished


async def test_a_run_outlasts_escape_and_a_look_at_another_mode(game):
    async with game("cliff", "Watch", agent=("sarsa",)) as player:
        await player.press("n n n escape 1 2 n")
        assert player.sees("step 4")


@pytest.mark.parametrize("mode", ["Watch", "Edit"])
async def test_a_late_click_on_a_screen_that_was_left_does_nothing(game, mode):
    async with game("pancakes", mode) as player:
        old = player.mode
        await player.press("N")
        assert player.mode is not old
        old.on_board_pointed(Board.Pointed(Spot(78), "press"))
        old.draw()
        assert old.board.scene.geometry.name == "Pancakes"
        assert not player.session.document.is_changed


async def test_the_way_of_exploring_can_change_in_the_middle_of_a_run(game):
    async with game("cliff", "Watch", agent=("n-step-sarsa", {"epsilon": 0.3})) as player:
        await player.press("n n n n p down left enter n")
        assert player.sees("step 5") and player.sees("A′ ← ucb(Q, S′)")
        assert player.sees("α 0.1 c 2 n 4")
        await player.press("u u")
        assert player.sees("A′ ← ε-greedy(Q, S′)")
        await player.press("p down down down")
        await player.type("5")
        await player.press("enter")
        assert player.sees("temperature applies only where exploration is softmax")


async def test_compare_takes_every_way_of_exploring(game):
    async with game() as player:
        lineup = player.session.lineup
        lineup.entrants = ("sarsa exploration=softmax τ=2", "n-step-sarsa exploration=ucb")
        lineup.runs, lineup.episodes = 2, 5
        await player.press("3")
        assert [one.result.entrant.label for one in player.mode.finished] == [
            "SARSA, exploration softmax, τ 2",
            "n-step SARSA, exploration ucb",
        ]


async def test_cells_that_have_not_been_visited_are_dim_and_not_best(game):
    async with game("cliff", "Watch", agent=("q-learning",)) as player:
        await player.press("up right K")
        assert player.mode.frame.picture.coloured.nonzero()[0].tolist() == [0, 12]
        assert player.text_at(40).split() == ["·"]
        assert player.sees("not tried yet") and not player.sees("★")


@pytest.mark.parametrize(
    ("agent", "view", "lit"),
    [
        ("sarsa-lambda", "traces", {0: 0.81, 1: 0.9}),
        ("n-step-sarsa", "steps waiting", {0: 1, 1: 1}),
        ("monte-carlo", "steps waiting", {0: 1, 1: 1, 2: 1}),
        ("double-q", "Q1 against Q2", {0: 0.1, 1: 0.1, 2: 0.1}),
    ],
)
async def test_a_learner_opens_on_the_view_of_its_idea(game, agent, view, lit):
    async with game("pancakes", "Watch", agent=(agent,)) as player:
        await player.press("right right right")
        glow = player.mode.board.scene.picture.glow
        assert player.mode.view == view and player.sees(view)
        assert {s: glow[s] for s in glow.nonzero()[0].tolist()} == pytest.approx(lit)


async def test_dyna_shows_what_it_rehearses_and_f_skips_to_the_goal(game):
    async with game("dyna-maze", "Watch", agent=("dyna-q", {"planning": 7})) as player:
        await player.press("f")
        run, picture = player.mode.projector.demo.run, player.mode.board.scene.picture
        assert (run.episodes, run.at.steps, player.mode.frame.robot) == (1, 0, 53)
        assert picture.glow.sum() == 7 and picture.known[picture.glow > 0].all()
        assert player.mode.frame.trail[-1].next_state == 53


async def test_f_stops_at_a_reward_that_does_not_end_the_episode(game):
    async with game("cliff", "Watch", agent=("q-learning",)) as player:
        await player.press("f")
        assert player.sees("R = -100") and player.sees("episode 1")


async def test_the_chart_fills_during_the_first_episode(game):
    async with game("cliff", "Watch", (140, 42), agent=("q-learning",)) as player:
        await player.press("up right down")
        (series,) = player.mode.frame.charts["return so far"].series
        assert series.y.tolist() == [0, -1, -2, -102]
        await player.press("u")
        assert player.mode.frame.charts["return so far"].series[0].x.tolist() == [0, 1, 2]
        assert player.sees("greedy value") and player.sees("╌ optimum")


async def test_a_watched_bandit_keeps_its_running_means_through_a_rewind(game):
    async with game("ten-armed-bandit", "Watch", agent=("q-learning", {"alpha": "1/n"})) as player:
        await player.press("n n n n n n n n u u n")
        frame = player.mode.frame
        pulled = frame.pulls.counts > 0
        assert frame.pulls.counts.sum() == 7
        assert frame.pulls.means[pulled] == pytest.approx(frame.picture.q[0, pulled])


async def test_compare_plots_the_error_of_predictors(game):
    async with game("random-walk") as player:
        lineup = player.session.lineup
        lineup.entrants = ("td-prediction alpha=0.1", "mc-prediction alpha=0.5")
        lineup.runs, lineup.episodes = 20, 100
        await player.press("3")
        first, second = (one.bands["error"].mean for one in player.mode.finished)
        # V starts at 0, and the true values are 1/6 to 5/6.
        assert first[0] == second[0] == pytest.approx(np.sqrt(55 / 5) / 6)
        assert player.sees("RMS error") and player.sees("A ends nearest to the true values")


async def test_compare_names_no_winner_between_twins(game):
    async with game("cliff") as player:
        lineup = player.session.lineup
        lineup.entrants, lineup.runs, lineup.episodes = ("sarsa", "sarsa"), 5, 20
        await player.press("3")
        assert player.sees("None of them clearly earns most")

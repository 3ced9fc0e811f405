"""Every level can be won, but not by the obvious approach, and what it teaches is true."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from pancakes_tui import evaluate, load_level, solve
from pancakes_tui.formats.levels.loading import CAMPAIGN
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import account
from pancakes_tui.game.puzzles.rivals import mean_returns
from pancakes_tui.game.routes import best_route
from pancakes_tui.world.directions import MOVES, find_action
from tests.making import attempt_at

NORTH, EAST, SOUTH, WEST = range(4)
# After these moves, as far as they go as meant, the player is perfect.
OBVIOUS = {
    "pancakes": ["nn", "eeen"],
    "many-ways": ["nnnneee"],
    "short-stack": ["s", "nwwnn"],
    "toll-road": ["eeeeeeee", "nnnneeeeeeeessss"],
    "buttered-floor": ["eeeeee", "eenneeeess"],
    "dumbwaiter": ["eeeeee", "neennn"],
    "crosswind": ["eeeee"],
    "last-orders": ["eeeeee", "n"],
    "berry-picking": ["neeeess", "swwnnnn"],
    "pantry-key": ["eennnneess"],
    "lucky-dip": ["eeeeee"],
    "grand-brunch": ["neen", "eneen"],
}


@cache
def optimum(name, **overrides):
    return solve(load_level(name, **overrides).mdp())


def stars(name, choose, seed):
    """None if it is still going after a hundred moves."""
    best = optimum(name)
    episode = Episode(best.mdp, np.random.default_rng(seed))
    while not episode.is_over and len(episode.moves) < 100:
        episode.take(choose(episode))
    return account(best, episode).stars if episode.is_over else None


def perfect(name):
    return lambda now: optimum(name).at(now.time).policy[now.state]


def cell(name, x, y):
    return y * load_level(name).width + x


def worth(name, moves, **overrides):
    """The return of these moves, on a level where nothing is random."""
    model = load_level(name, **overrides).mdp()
    state, total = model.first_start, 0
    for t, move in enumerate(moves):
        (outcome,) = model.outcomes(state, find_action(model.actions, move))
        state, total = outcome.next_state, total + model.gamma**t * outcome.reward
    assert outcome.ends
    return total


def test_the_acts_hold_every_kind_of_puzzle():
    kinds = [load_level(name).puzzle.kind for name in CAMPAIGN]
    assert [name for name, kind in zip(CAMPAIGN, kinds, strict=True) if kind == "walk"] == [
        *OBVIOUS
    ]
    assert set(kinds[12:22]) == {"values", "dial", "paint", "rewards"}
    assert set(kinds[22:]) == {"bandit", "fog", "coach", "choice"}
    assert all(load_level(name).puzzle.lesson for name in CAMPAIGN)


@pytest.mark.parametrize("name", OBVIOUS)
def test_a_walk_is_won_by_thinking_and_never_by_luck(name):
    model = optimum(name).mdp
    for seed in range(25):
        assert stars(name, perfect(name), seed) == 3
        for key in range(4):
            assert stars(name, lambda now, key=key: key, seed) != 3
    for moves in OBVIOUS[name]:
        plan, state = {}, model.first_start
        for move in moves:
            if model.has_actions[state]:
                plan[state] = find_action(model.actions, move)
                state = model.outcomes(state, plan[state])[0].next_state
        for seed in range(25):
            assert (
                stars(name, lambda now, plan=plan: plan.get(now.state, perfect(name)(now)), seed)
                != 3
            )


@pytest.mark.parametrize("name", ["buttered-floor", "grand-brunch"])
def test_ignoring_the_slips_earns_two_stars_however_they_fall(name):
    hurried = optimum(name, noise=0)
    earned = {stars(name, lambda now: hurried.at(now.time).policy[now.state], s) for s in range(40)}
    assert earned == {2}


def test_no_run_of_slips_lets_one_key_win():
    assert 3 not in {stars("buttered-floor", lambda _: NORTH, seed) for seed in (147, 158, 179)}


def test_ignoring_the_clock_earns_two_stars_however_the_moves_stick():
    assert {stars("last-orders", lambda _: EAST, seed) for seed in range(40)} == {2}


def test_act_one_tells_the_truth():
    assert worth("pancakes", "nennnee") == optimum("pancakes").start_value == 4
    assert (
        worth("many-ways", "nneeneeene")
        == worth("many-ways", "eennneeene")
        == optimum("many-ways").start_value
    )
    prizes = [worth("short-stack", moves) for moves in ("nenneee", "nwwnn", "s")]
    assert prizes == approx([2.62, 2.05, 2], abs=0.005) and optimum(
        "short-stack"
    ).start_value == approx(prizes[0])
    assert optimum("short-stack", gamma=0.7).start_value == 2
    shortest, cleanest = worth("toll-road", "e" * 8), worth("toll-road", "nnnneeeeeeeessss")
    assert (
        max(shortest, cleanest)
        < worth("toll-road", "nneeeeeeeess")
        == optimum("toll-road").start_value
    )
    assert len(best_route(optimum("buttered-floor"))) == 6 + 6
    assert (
        optimum("dumbwaiter").start_value
        == worth("dumbwaiter", "nwnnneeseene")
        == worth("dumbwaiter", "neennneeseene") + 1
    )
    assert {
        step.next_state // 9
        for step in best_route(optimum("crosswind"))
        if step.next_state % 9 == 3
    } != {2}
    beside, clock = cell("last-orders", 1, 1), optimum("last-orders")
    assert (clock.at(8 - 4).policy[beside], clock.at(8 - 2).policy[beside]) == (NORTH, WEST)
    berries = optimum("berry-picking")
    assert (best_route(berries)[-1].next_state // 35).bit_count() == 2
    assert berries.start_value > worth("berry-picking", "swwnnnnesseeeeennssss")
    assert len(set(berries.v[cell("berry-picking", 2, 1) :: 35].round(9))) > 2
    assert (
        optimum("pantry-key").start_value
        == worth("pantry-key", "wnnnnesseesseenn")
        == worth("pantry-key", "eennnneess") + 3
    )
    lucky = load_level("lucky-dip")
    quiet = replace(lucky, tiles={s: replace(tile, reward_sd=0) for s, tile in lucky.tiles.items()})
    assert np.array_equal(solve(quiet.mdp()).q, optimum("lucky-dip").q)
    assert (load_level("grand-brunch").n_places, optimum("grand-brunch").mdp.n_states) == (50, 400)


@pytest.mark.parametrize(
    ("name", "by_hand", "careless"),
    [
        # Counting steps, and overlooking the syrup.
        ("missing-numbers", [10, 6, 6, 5, 4, 3], [10, 9, 9, 8, 7, 6]),
        # Heading for the larger prize, and halving the syrup too.
        ("half-price", [16, 12, 16, 8, 4], [16, 14, 3, 7, 3.5]),
        # Counting on the best outcome.
        ("weighing-odds", [2, 6, 8.4, 6.4], [2, 10, 10, 9]),
    ],
)
def test_filling_in_values(name, by_hand, careless):
    for guesses, is_won in ((by_hand, True), (careless, False), ([1] * 9, False)):
        attempt = attempt_at(name)
        for state, guess, right in zip(attempt.blanks, guesses, by_hand, strict=False):
            attempt.guess(state, guess)
            if state in attempt.left:
                attempt.guess(state, right)
        assert (attempt.award.stars == 3) == is_won


def test_the_lessons_of_the_values():
    syrup, floor = cell("missing-numbers", 2, 2), cell("half-price", 2, 0)
    assert optimum("missing-numbers").v[syrup] == 10
    assert (
        load_level("half-price").tile_at(best_route(optimum("half-price"))[-1].next_state).reward
        == 16
        == 32 / 2
    )
    assert optimum("half-price").v[floor] == 16 / 4


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("patience", (4 / 6) ** 0.5, 0.6**0.25),
        ("rising-rent", -12 / 6, -6 / 5),
        ("thin-ice", None, None),
    ],
)
def test_turning_a_dial(name, low, high):
    attempt = attempt_at(name)
    (stretch,) = [one for one in attempt.stretches if attempt.wins(one.optimum)]
    assert attempt.stretches[0] is not stretch is not attempt.stretches[-1]
    if low is not None:
        assert stretch[:2] == approx((low, high), abs=1e-5)
    for notch in (attempt.notch, 0, len(attempt.notches) // 2, -1):
        attempt.notch = notch
        attempt.run()
        assert attempt.award is None
    attempt.restart()
    attempt.notch = attempt.notches.index(attempt.winning[0])
    attempt.run()
    assert attempt.award.stars == 3


def test_worse_ice_calls_for_longer_roads():
    attempt = attempt_at("thin-ice")
    assert [len(attempt.route_under(one.optimum)) for one in attempt.stretches[:3]] == [4, 8, 12]
    assert worth("rising-rent", "nneeeess", step_reward=-1) == 20 - 6 - 6


@pytest.mark.parametrize("name", ["hundred-robots", "every-door"])
def test_painting_a_policy(name):
    level, best = load_level(name), optimum(name)
    goal = level.xy(level.goals[0])

    def nearest(state):
        """Straight for the goal, but not onto a mushroom or into a wall."""
        ways = {a: level.neighbour(state, x, -y) for a, (x, y) in enumerate([*MOVES.values()][:4])}
        safe = [
            a for a, there in ways.items() if there != state and level.symbol_at(there) not in "M#"
        ]
        return min(safe, key=lambda a: np.abs(np.subtract(level.xy(ways[a]), goal)).sum())

    painters = [best.policy.__getitem__, nearest, *(lambda _, key=key: key for key in range(-1, 4))]
    won = []
    for painter in painters:
        attempt = attempt_at(name)
        for state in np.flatnonzero(best.mdp.has_actions):
            attempt.paint(state, painter(state))
        attempt.run()
        assert sum(attempt.crowd[-1].values()) == 100
        won.append(attempt.award.stars == 3)
    assert won == [True, *[False] * 6]


def test_the_lessons_of_the_policies():
    assert all(
        step.next_state // 5 == 2
        for step in best_route(optimum("hundred-robots"))
        if 0 < step.next_state % 5 < 4
    )
    doors = optimum("every-door")
    starts = doors.mdp.starts
    assert len(starts) == 4 and evaluate(doors.mdp, doors.policy).v[starts] == approx([-1, 1, 9, 4])


def placed(name, cells):
    attempt = attempt_at(name)
    attempt.placed = dict.fromkeys(cells, attempt.puzzle.place[0])
    attempt.run()
    return attempt


def test_placing_rewards():
    assert (
        placed("breadcrumbs", [29, 31]).award.stars
        == placed("sweet-tooth", [10, 12, 14]).award.stars
        == 3
    )
    for bait in ([], [7, 14], [12, 19], [7, 12]):
        assert "misses the bell" in placed("breadcrumbs", bait).said
    assert "loop" in placed("sweet-tooth", attempt_at("sweet-tooth").placed).said
    level = load_level("sweet-tooth")
    for a, b in combinations([cell for cell in range(15) if level.symbol_at(cell) == "."], 2):
        if level.action_towards(a, b) is not None:
            assert "loop" in placed("sweet-tooth", [a, b]).said


def test_pulling_arms():
    attempt = attempt_at("hundred-pulls")

    def result(choose):
        attempt.restart()
        for t in range(100):
            attempt.pull(choose(t, attempt.pulls))
        return attempt.award.stars, attempt.regrets(True)[-1]

    def upper_bound(t, pulls):
        return t % 5 if t < 10 else int(np.argmax(pulls.means + 2 / np.sqrt(pulls.counts)))

    def greedy(t, pulls):
        return t if t < 5 else int(np.argmax(pulls.means))

    players = (
        upper_bound,
        greedy,
        lambda t, _: t % 5,
        lambda t, _: int(attempt.arms.reward.argmax()),
    )
    (thinking, regret), *others = (np.array([result(one) for _ in range(12)]).T for one in players)
    assert set(thinking) == {3} and all(3 not in found for found, _ in others)
    assert regret.mean() < others[1][1].mean() / 2
    assert attempt.rivals["UCB"][-1] < attempt.rivals["ε-greedy"][-1]


@pytest.mark.parametrize(
    ("name", "best", "obvious"),
    [
        ("lights-out", "nnneeseenee", ["en", "eeeeeennn"]),
        ("trapdoors", "nnnweee", ["eeeeeeee", "eeneeenn"]),
    ],
)
def test_feeling_through_fog(name, best, obvious):
    def played(moves):
        attempt = attempt_at(name)
        for _ in range(4):
            for move in moves:
                if not attempt.episode.is_over:
                    attempt.take(find_action(attempt.mdp.actions, move))
            if not attempt.episode.is_over:
                return attempt
            if not attempt.award:
                attempt.next_episode()
        return attempt

    winner = played(best)
    assert winner.award.stars == 3 and sum(winner.returns) > winner.rival[:4].sum()
    for moves in (*obvious, *(key * 30 for key in "nesw")):
        award = played(moves).award
        assert award is None or award.stars < 3


@pytest.mark.parametrize("name", ["lights-out", "trapdoors"])
def test_the_fog_can_be_mapped_without_a_lucky_guess(name):
    """Only a new exit cuts a search short, so the last episode can start with the whole map."""
    attempt = attempt_at(name)
    model = attempt.mdp
    assert model.is_certain and not model.horizon
    assert len(set(model.next_state[model.ends])) + 1 < attempt.puzzle.episodes


def test_the_lessons_of_the_fog():
    assert worth("lights-out", "en") < optimum("lights-out").start_value
    last_before_the_lift = best_route(optimum("trapdoors"))[3]
    assert (
        last_before_the_lift.action == WEST
        and load_level("trapdoors").crossing(last_before_the_lift)[-1] == 21
    )


@pytest.mark.parametrize("name", ["first-lessons", "daydreams"])
def test_coaching(name):
    attempt = attempt_at(name)
    winners = [notches for notches, score in attempt.scores.items() if score >= attempt.puzzle.par]
    assert 1 < len(winners) < len(attempt.scores) / 4
    # One key changes only one setting.
    assert all(np.count_nonzero(notches) > 1 for notches in winners)
    attempt.notches = winners[0]
    attempt.run()
    assert attempt.award.stars == 3


def test_the_lessons_of_coaching():
    first, dreams = attempt_at("first-lessons").scores, attempt_at("daydreams").scores
    assert max(score for (_, _, hope), score in first.items() if hope == 0) < 2
    assert first[2, 0, 2] > 6 > 5 > first[2, 3, 2]
    assert all(dreams[1, alpha, 2] > dreams[0, alpha, 2] + 0.5 for alpha in range(3))
    assert all(dreams[planning, 2, 2] < dreams[planning, 0, 2] for planning in (1, 2))


@pytest.mark.parametrize(("name", "right"), [("the-ledge", [1, 0, 0]), ("head-chef", [1, 1, 0, 0])])
def test_choosing_a_learner(name, right):
    """The sides that are right are those that each round's `why` explains."""
    for picks in (right, [0] * 4, [1] * 4):
        attempt = attempt_at(name)
        for side in picks[: len(right)]:
            attempt.pick(side)
            attempt.go_on()
        assert (attempt.award.stars == 3) == (picks is right)


def test_the_lessons_of_the_ledge():
    q_learning, sarsa = attempt_at("the-ledge").contests[0].results
    assert q_learning.median_greedy == -8 > sarsa.median_greedy
    assert mean_returns(sarsa).mean() > mean_returns(q_learning).mean()

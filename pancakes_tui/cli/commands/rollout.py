"""`rollout`."""

from collections.abc import Iterator
from statistics import fmean

import click
import numpy as np

from pancakes_tui.cli import options
from pancakes_tui.display.printing import headline, say
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, inside
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import with_noise
from pancakes_tui.engine.model.trajectories import Trajectory, follow_moves, follow_policy, returns
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.formats import results as data
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.formats.recorded import COLUMNS, episode_rows
from pancakes_tui.notation import counted, number, signed
from pancakes_tui.world.directions import STOP, find_action
from pancakes_tui.world.level import Level

SHOWN_EPISODES, SHOWN_STEPS = 20, 40


@click.command("rollout")
@click.option("--moves", help="Actions to take in order, such as north,north.")
@click.option("--policy", help="optimal (the default), random, a list of actions, or a file.")
@click.option("--epsilon", default=0.0, help="Mix in random actions.")
@click.option("--episodes", type=click.IntRange(1, MAX_ENTRIES), default=1)
@click.option(
    "--max-steps", type=click.IntRange(1, MAX_ENTRIES), default=10_000, help="Cut longer episodes."
)
@options.seed_option
@options.takes_level
@options.formats
def rollout_command(
    level: Level,
    moves: str | None,
    policy: str | None,
    epsilon: float,
    episodes: int,
    max_steps: int,
    seed: int,
    form: str,
) -> None:
    """Print trajectories, from a list of moves or a policy."""
    mdp, rng = level.mdp(), np.random.default_rng(seed)
    if moves is None:
        chances = with_noise(mdp, read_policy(level, policy or "optimal"), epsilon)
    elif policy or epsilon:
        raise InputError("--moves fixes every action, so it takes no --policy or --epsilon")
    else:
        with inside("--moves"):
            words = [word.strip() for word in moves.split(",") if word.strip()]
            script = [find_action(mdp.actions, word) for word in words]

    drawn = []
    for index in range(episodes):
        report("rolling out", index / episodes)
        if moves is None:
            drawn.append(follow_policy(mdp, chances, rng, max_steps))
        else:
            drawn.append(follow_moves(mdp, script, rng, max_steps, STOP))
    totals = [returns(episode.rewards, mdp.gamma)[0] for episode in drawn]
    cut = sum(not one.terminated and len(one.actions) == max_steps for one in drawn)

    if form == "csv":
        data.print_csv(COLUMNS, episode_rows(mdp, drawn))
    elif form == "json":
        records = [
            one._asdict() | {"actions": [mdp.actions[a] for a in one.actions], "return": total}
            for one, total in zip(drawn, totals, strict=True)
        ]
        data.print_json(mdp, episodes=records, cut=cut)
    else:
        lines = [
            line
            for pair in zip(drawn[:SHOWN_EPISODES], totals, strict=False)
            for line in _lines(mdp, *pair)
        ]
        if episodes > 1:
            lines += ["", f"Mean return of {episodes:,} episodes: {number(fmean(totals), 4)}"]
        if cut:
            lines.append(f"{counted(cut, 'episode')} cut at {max_steps:,} steps.")
        say(headline(level), *lines)


def _lines(mdp: MDP, episode: Trajectory, total: float) -> Iterator[str]:
    steps = zip(episode.actions[:SHOWN_STEPS], episode.rewards, episode.states[1:], strict=False)
    path = [
        f"{mdp.actions[action]} {signed(reward)} {mdp.name(state)}"
        for action, reward, state in steps
    ]
    yield ""
    yield "  ".join(
        [mdp.name(episode.states[0]), *path, *"…" * (len(episode.actions) > SHOWN_STEPS)]
    )
    ending = "episode over" if episode.terminated else "not over"
    yield f"Return {number(total, 4)} in {counted(len(episode.actions), 'step')}, {ending}"

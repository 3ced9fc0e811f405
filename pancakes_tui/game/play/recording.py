"""A played episode as a file, for someone else to review. It is what `rollout --csv` writes."""

from math import isclose
from pathlib import Path

from numpy.random import Generator

from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.model.trajectories import Trajectory
from pancakes_tui.formats.recorded import STEP_COLUMNS, episode_rows, read_episodes
from pancakes_tui.formats.sheet import csv_text
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.routes import possible_steps
from pancakes_tui.world.level import Level


def episode_text(episode: Episode) -> str:
    moves = episode.moves
    if not moves or episode.start_time:
        raise InputError("only an episode with moves, and from time 0, can be saved")
    states = [episode.start, *(move.next_state for move in moves)]
    path = Trajectory(states, [m.action for m in moves], [m.reward for m in moves], episode.is_over)
    return csv_text(STEP_COLUMNS, episode_rows(episode.mdp, [path]))


def recorded_episode(level: Level, path: Path, rng: Generator) -> Episode:
    """The file's first. A step that the level's rules cannot make would get a false verdict."""
    mdp, episodes = level.mdp(), read_episodes(level, path)
    with inside(path):
        if not episodes:
            raise InputError("it holds no steps")
        episode = Episode(mdp, rng, episodes[0][0].state, episodes[0][0].time)
        for number, move in enumerate(episodes[0]):
            first = mdp.offsets[mdp.pair(move.state, move.action)]
            alike = [
                step._replace(reward=move.reward)
                for _, step in possible_steps(mdp, episode.state, episode.time, move.action)
                if step.next_state == move.next_state
                and (
                    mdp.reward_sd[first + step.branch :][:1].any()
                    or isclose(step.reward, move.reward, rel_tol=1e-3, abs_tol=1e-9)
                )
            ]
            if episode.is_over or not alike:
                said = (
                    f"{mdp.actions[move.action]} from {mdp.name(move.state)} "
                    f"cannot lead to {mdp.name(move.next_state)}"
                )
                raise InputError(
                    f"step {number}: on {level.name}, {said} and pay "
                    f"{move.reward:g}; was it played on another level?"
                )
            episode.moves.append(alike[0])
    episode.is_recorded = True
    return episode

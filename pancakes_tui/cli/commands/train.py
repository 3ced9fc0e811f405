"""`train`."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click
import numpy as np

from pancakes_tui.cli import options
from pancakes_tui.display.charts import Chart, Series, draw
from pancakes_tui.display.printing import aligned, headline, say, values_text
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.learning.training import Training
from pancakes_tui.engine.model.policies import tied_best
from pancakes_tui.formats import results as data
from pancakes_tui.formats.answers.reading import read_policy
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.own_agent import load_learner
from pancakes_tui.formats.recorded import read_episodes
from pancakes_tui.formats.sheet import csv_text
from pancakes_tui.notation import counted, number
from pancakes_tui.study.comparison import Entrant, Result
from pancakes_tui.world.level import Level


@click.command("train")
@options.agent_option("q-learning", f"{', '.join(LEARNERS)}, or FILE.py:Class.")
@click.option("--episodes", type=options.COUNT, help="For each run (500).")
@click.option("--steps", type=options.COUNT, help="Stop each run after this many steps.")
@click.option("--runs", type=options.POSITIVE, default=1, help="Repeat with fresh random numbers.")
@options.learner_options
@click.option("--policy", help="For prediction, the policy to evaluate (random).")
@click.option("--replay", "recording", metavar="FILE", help="Learn from recorded episodes.")
@click.option(
    "--save-q", metavar="FILE", callback=options.output_path, help="Save the first run's table."
)
@click.option(
    "--plot", metavar="FILE", callback=options.output_path, help="Draw the learning curves."
)
@options.seed_option
@options.takes_level
@options.formats
def train_command(
    level: Level,
    agent: str,
    episodes: int | None,
    steps: int | None,
    runs: int,
    settings: dict[str, Any],
    policy: str | None,
    recording: str | None,
    save_q: Path | None,
    plot: Path | None,
    seed: int,
    form: str,
) -> None:
    """Run a learner and measure it against the exact answer."""
    if save_q and save_q.suffix.lower() in (".xlsx", ".npy", ".npz", ".json", ".pkl"):
        raise InputError(f"{save_q}: the table is written as CSV, so end its name in .csv")
    if plot:
        from pancakes_tui.display import figures

        figures.check_format(plot)
    mdp, entrant = level.mdp(), Entrant(load_learner(agent), settings)
    target = None if policy is None else read_policy(level, policy)
    if recording is None:
        with redirect_stdout(sys.stderr):  # so that a print in the user's agent spoils no JSON
            result = entrant.compete(mdp, runs, episodes, seed, steps, target)
    elif episodes is not None or steps is not None or runs > 1:
        raise InputError(
            "--replay learns from the file once; it takes no --episodes, --steps or --runs"
        )
    else:
        result = entrant.replay(mdp, read_episodes(level, Path(recording)), seed, target)

    first, logs = result.first, result.logs
    has_table = not np.isnan(first.q).any()
    if save_q and not has_table:
        raise InputError(f"{agent} has no table q to save")
    if save_q:
        slices = enumerate(first.q.reshape(-1, mdp.n_states, mdp.n_actions))
        rows = (row for time, q in slices for row in data.q_rows(mdp, time, q))
        write_atomically(save_q, csv_text(data.q_header(mdp), rows))
    goal = result.goal if plot or form == "text" else np.nan
    if plot:
        figures.save(figures.learning_figure(level, result, goal), plot)

    stride, trials, ends = result.stride, result.trials, first.rewards()[0].tolist()
    if form == "json":
        more: dict[str, Any] = {"stride": stride} if stride > 1 else {}
        if result.is_by_step:
            more |= {"reward_steps": ends, "rewards": [one.rewards.tolist() for one in trials]}
        data.print_json(
            mdp,
            returns=[log.returns.tolist() for log in logs],
            steps=[log.steps.tolist() for log in logs],
            cut=[trial.n_cut for trial in trials],
            greedy_value=data.numbers(result.greedy_values, has_table),
            v=data.numbers(first.v, np.tile(mdp.exists, mdp.horizon or 1)) if has_table else None,
            q=data.q_numbers(mdp, first.q) if has_table else None,
            **more,
        )
    elif form == "csv" and result.is_by_step and not any(one.n_episodes for one in trials):
        by_step = (
            (run, step, reward)
            for run, trial in enumerate(trials)
            for step, reward in zip(ends, trial.rewards.tolist(), strict=False)
        )
        data.print_csv(["run", "step", "reward"], by_step)
    elif form == "csv":
        records = (
            (run, episode * stride, total, length, str(cut).lower())
            for run, log in enumerate(logs)
            for episode, (total, length, cut) in enumerate(
                zip(*(a.tolist() for a in log), strict=True)
            )
        )
        data.print_csv(["run", "episode", "return", "steps", "cut"], records)
    else:
        length = (first.run.steps, "step") if result.is_by_step else (first.run.episodes, "episode")
        size = f"{counted(runs, 'run')} of {counted(*length)}"
        body = _tried(level, first) if recording else _curve(result, goal)
        say(
            headline(level),
            f"{entrant.label}: {size}",
            "",
            *body,
            "",
            *_summary(level, result, goal),
        )


def _curve(result: Result, goal: float) -> list[str]:
    width = min(shutil.get_terminal_size().columns, 100)
    if result.is_by_step:
        band = result.band(width, "rewards")
        title, chart = "Reward per step", Chart([Series(band.x, band.mean)], "step")
    else:
        band = result.band(width)
        title, chart = (
            "Return per episode",
            Chart([Series(band.x, band.mean)], "episode", goal),
        )
    return [title, *(line.plain.rstrip() for line in draw(chart, width, 11))]


def _tried(level: Level, training: Training) -> list[str]:
    """The entries that a replay has updated."""
    mdp, predicts = level.mdp(), training.run.learner.takes_policy
    table, visits = training.v[:, None] if predicts else training.q, training.visits
    lines = [["time" * bool(mdp.horizon), "state", *(["", "V"] if predicts else ["action", "Q"])]]
    for row, action in np.argwhere(visits.sum(axis=1, keepdims=True) if predicts else visits)[:500]:
        time, state = divmod(row, mdp.n_states)
        name = "" if predicts else mdp.actions[action]
        lines.append(
            [str(time) * bool(mdp.horizon), mdp.name(state), name, number(table[row, action], 6)]
        )
    return aligned(lines, left=(1, 2))


def _summary(level: Level, result: Result, goal: float) -> list[str]:
    mdp, first, runs = level.mdp(), result.first, len(result.logs)
    v, q = first.v[: mdp.n_states], first.q[: mdp.n_states]
    rows = [
        ["Return, last fifth of the episodes", number(result.late_mean())],
        ["Steps, last fifth of the episodes", number(result.late_mean("steps"))],
        ["Episodes cut by the step cap", f"{result.cut:,}"],
    ]
    if result.is_by_step:
        rows = [["Reward, last fifth of the steps", number(result.late_mean("rewards"), 3)]]
    if first.run.learner.takes_policy:
        rows += [
            ["V at the start", number(float(mdp.start @ v), 4)],
            ["Exact value", number(goal, 4)],
        ]
        return [*values_text(level, "V", v, q), "", *aligned(rows, left=(0,))]
    rows.append(["Optimal value", "none" if np.isnan(goal) else number(goal, 4)])
    if np.isnan(q).any():
        return aligned(rows, left=(0,))
    rows.append(
        ["Greedy policy's value" + ", median" * (runs > 1), number(result.median_greedy, 4)]
    )
    if runs > 1:
        rows.append(["Greedy policies that never end", f"{result.never_ends:.0%}"])
    title = "max Q" + ", first run" * (runs > 1)
    return [
        *values_text(level, title, v, q, tied_best(q, mdp.offered)),
        "",
        *aligned(rows, left=(0,)),
    ]

"""`solve`, `evaluate` and `figure`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from pancakes_tui.cli import options
from pancakes_tui.display.printing import headline, say, start_line, values_text
from pancakes_tui.engine import evaluation
from pancakes_tui.engine.model.policies import with_noise
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.solver import solving
from pancakes_tui.formats import results as data
from pancakes_tui.formats.sheet import protect
from pancakes_tui.notation import counted, number
from pancakes_tui.world.level import Level


@click.command("solve")
@click.option("--method", type=click.Choice(solving.METHODS), default="auto")
@options.sweep_options
@options.time_option
@options.takes_level
@options.formats
def solve_command(
    level: Level, method: str, sweeps: int | None, in_place: bool, time: int | None, form: str
) -> None:
    """Print the optimal values and policy."""
    solution = solving.solve(level.mdp(), method, sweeps=sweeps, in_place=in_place)
    last = start_line(solution.at(time or 0).start_value, of_optimum=sweeps is None)
    _print(level, solution, _title("v*", sweeps), time, form, last)


@click.command("evaluate")
@click.option("--policy", required=True, help="optimal, random, a list of actions, or a file.")
@click.option("--epsilon", default=0.0, help="Mix in random actions.")
@click.option("--method", type=click.Choice(evaluation.METHODS), default="exact")
@options.sweep_options
@click.option("--episodes", type=options.POSITIVE, help="For monte-carlo and td (10000).")
@click.option("--alpha", metavar="X", help="A fixed step size, in place of one that decays.")
@options.seed_option
@options.time_option
@options.takes_level
@options.formats
def evaluate_command(
    level: Level,
    policy: str,
    epsilon: float,
    method: str,
    sweeps: int | None,
    in_place: bool,
    seed: int,
    time: int | None,
    form: str,
    **sampling: Any,
) -> None:
    """Print the values of a policy."""
    from pancakes_tui.formats.answers.reading import read_policy

    mdp, title = level.mdp(), _title("v", sweeps)
    given = {name: value for name, value in sampling.items() if value is not None}
    if method in evaluation.SAMPLED:
        given, title = given | {"seed": seed}, "V, estimated"
    chances = with_noise(mdp, read_policy(level, policy), epsilon)
    values = evaluation.evaluate(mdp, chances, method, sweeps=sweeps, in_place=in_place, **given)
    last = None
    if method in evaluation.SAMPLED and form == "text":
        estimate, exact = (
            values.at(time or 0).start_value,
            evaluation.evaluate(mdp, chances).at(time or 0).start_value,
        )
        shown = (
            "none, as no episode began there"
            if np.isnan(estimate) and np.isfinite(exact)
            else number(estimate, 6)
        )
        last = f"Start value: estimated {shown}; exactly {number(exact, 6)}"
    _print(level, values, title, time, form, last)


@click.command("figure")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    callback=options.output_path,
    help="A .png, .svg or .pdf file.",
)
@click.option("--show", type=click.Choice(["values", "q", "policy"]), default="values")
@options.sweep_options
@options.time_option
@options.takes_level
def figure_command(
    level: Level, output: Path, show: str, sweeps: int | None, in_place: bool, time: int | None
) -> None:
    """Draw values, Q-values or the policy, for a slide."""
    from pancakes_tui.display import figures

    figures.check_format(output)
    solution = solving.solve(level.mdp(), sweeps=sweeps, in_place=in_place).at(time or 0)
    figures.save(figures.solution_figure(level, solution, show, sweeps), output)


def _title(exact: str, sweeps: int | None) -> str:
    return exact if sweeps is None else f"V after {counted(sweeps, 'sweep')}"


def _print(
    level: Level, values: Values, title: str, time: int | None, form: str, last: str | None
) -> None:
    mdp, now = level.mdp(), values.at(time or 0)
    if form == "csv":
        times = values.times if time is None else [time]
        middle = ["v", "policy"] if isinstance(values, Solution) else ["v"]
        header, rows = data.q_header(mdp, *middle), (r for t in times for r in _rows(values.at(t)))
        if mdp.horizon and len(values.by_time) == 1:  # after some sweeps there are no time steps
            header, rows = header[1:], (row[1:] for row in rows)
        data.print_csv(header, rows)
    elif form == "json":
        results = {"v": data.numbers(now.v, mdp.exists), "q": data.q_numbers(mdp, now.q)}
        if isinstance(now, Solution):
            results["best"] = data.name_lists(mdp, now.best)
            results["policy"] = data.names_of(mdp.actions, now.policy)
        data.print_json(mdp, start_value=data.numbers(now.start_value), **results)
    else:
        title += f" at time {now.time}" if len(values.by_time) > 1 else ""
        best = now.best if isinstance(now, Solution) else None
        body = values_text(level, title, now.v, now.q, best)
        say(headline(level), "", *body, "", last or start_line(now.start_value))


def _rows(values: Values) -> Iterator[Sequence[Any]]:
    middle = [data.numbers(values.v)]
    if isinstance(values, Solution):
        middle.append(data.names_of([*map(protect, values.mdp.actions)], values.policy))
    return data.q_rows(values.mdp, values.time, values.q, *middle)

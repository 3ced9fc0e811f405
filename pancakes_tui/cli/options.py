"""Options that several commands share."""

import os
import re
import sys
from collections.abc import Callable
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any

import click

from pancakes_tui.cli.output import print_report, progress_bar
from pancakes_tui.engine.errors import InputError, inside
from pancakes_tui.engine.parameters import Parameter, parameters_of, setting_text
from pancakes_tui.formats.files import is_same_file
from pancakes_tui.formats.levels.loading import open_level, ready
from pancakes_tui.formats.registry import able_to
from pancakes_tui.world.level import ORIGINS, OVERRIDES

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
COUNT = click.IntRange(min=0)
POSITIVE = click.IntRange(min=1)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


override_options = together(
    click.option("--gamma", type=float, help="Use this discount."),
    click.option("--horizon", type=int, help="End episodes after this many steps."),
    click.option("--step-reward", type=float, help="Use this reward for a plain step."),
    click.option("--start", metavar="STATE", help="Start here."),
    click.option("--noise", type=float, help="Slip N/2 to the left and N/2 to the right."),
    click.option(
        "--origin",
        type=click.Choice(ORIGINS, case_sensitive=False),
        help="Number a grid's cells from this corner.",
    ),
)
seed_option = click.option("--seed", type=COUNT, default=0, help="The same seed, the same result.")
epsilon_option = click.option("--epsilon", default=0.0, help="Mix in random actions.")
ascii_option = click.option(
    "--ascii",
    "plain",
    is_flag=True,
    callback=lambda _, __, given: given or "utf" not in (sys.stdout.encoding or "utf").lower(),
    help="Draw with ASCII characters only.",
)
time_option = click.option("--time", type=int, help="The time step to show, with a horizon.")
sweep_options = together(
    click.option("--sweeps", type=COUNT, help="Stop after this many sweeps from zero."),
    click.option("--in-place", is_flag=True, help="Sweep in place, in state order."),
)


def takes_level(command: Command) -> Command:
    """Adds LEVEL and its overrides, and hands the command the loaded level."""

    @wraps(command)
    def loaded(level: str, **options: Any) -> Any:
        overrides = {key: options.pop(key) for key in OVERRIDES}
        with progress_bar():
            opened = open_level(level)
            _protect_inputs(opened.path, options)
            return command(ready(opened, level, **overrides), **options)

    return click.argument("level")(override_options(loaded))


def _protect_inputs(level: Path | None, options: dict[str, Any]) -> None:
    """Every option that is a `Path` is an output, and must be a file of its own."""
    agent = re.sub(r"(?i)(?<=\.py):\w*$", "", options.get("agent") or "")
    files = {
        "the level": level,
        "the policy": options.get("policy"),
        "the replay": options.get("recording"),
        "the agent": os.path.expanduser(agent),  # noqa: PTH111
    }
    taken = {role: Path(file) for role, file in files.items() if file and os.path.isfile(file)}  # noqa: PTH113
    for output in options.values():
        if isinstance(output, Path):
            for role, path in taken.items():
                if is_same_file(output, path):
                    raise InputError(f"{output}: this file is also {role}; choose another name")
            taken["another output"] = output


def _once(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> str:
    if len(given) > 1:
        raise InputError("give --agent once; the game's Compare mode runs several side by side")
    return given[0]


def agent_option(default: str, help: str) -> Decorator:
    return click.option("--agent", multiple=True, default=[default], callback=_once, help=help)


def reports(command: Command) -> Command:
    """Adds --json, --csv and --ascii, and prints the `Report` that the command gives."""

    @wraps(command)
    def printed(*args: Any, json: bool, csv: bool, plain: bool, **options: Any) -> int:
        if json and csv:
            raise InputError("choose one of --json and --csv")
        report = command(*args, **options)
        print_report(report, "json" if json else "csv" if csv else "ascii" if plain else "text")
        return int(report.status)

    as_json = click.option("--json", is_flag=True, help="Print JSON.")
    as_csv = click.option("--csv", is_flag=True, help="Print CSV.")
    return together(as_json, as_csv, ascii_option)(printed)


def learner_options(command: Command) -> Command:
    """Adds an option for each learner's parameters, and hands over those given as `settings`."""
    from pancakes_tui.engine.learning.learners import LEARNERS

    parameters: dict[str, Parameter] = {}
    for p in chain.from_iterable(learner.parameters for learner in LEARNERS.values()):
        parameters.setdefault(p.name, p)

    def option(p: Parameter) -> Decorator:
        users = [name for name, learner in LEARNERS.items() if p in parameters_of(learner.own)]
        words, flag = f"{', '.join(users)}: {p.help}" if users else p.help, p.name.replace("_", "-")
        if p.default is False:
            return click.option(f"--{flag}", is_flag=True, help=f"{words}.")
        words += f" ({setting_text(p.default)})."
        return click.option(f"--{flag}", metavar="|".join(p.choices) or "X", help=words)

    @wraps(command)
    def gathered(*args: Any, **options: Any) -> Any:
        given = {name: options.pop(name) for name in parameters}
        settings = {name: value for name, value in given.items() if value not in (None, False)}
        return command(*args, settings=settings, **options)

    return together(*map(option, parameters.values()))(gathered)


def output_option(*names: str, help: str, needs: str = "", required: bool = False) -> Decorator:
    """A file to write, whose format `needs` an ability. It fails before the work, not after."""

    def checked(context: click.Context, option: click.Parameter, given: str | None) -> Path | None:
        if given is None:
            return None
        with inside(given):
            if Path(given).is_dir():
                raise InputError("this is a folder, not a file")
            if not Path(given).parent.is_dir():
                raise InputError("its folder does not exist")
        if needs:
            able_to(needs, Path(given))
        return Path(given)

    return click.option(*names, metavar="FILE", callback=checked, help=help, required=required)

"""The `pancakes-tui` command. Each subcommand loads only when it is asked for."""

import gc
import os
import signal
import sys
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper

import click

from pancakes_tui import __version__
from pancakes_tui.engine.errors import PancakesError

MODULES = {
    "play": "screens",
    "watch": "watching",
    "edit": "screens",
    "levels": "levels",
    "solve": "planning",
    "evaluate": "planning",
    "rollout": "rollout",
    "train": "training",
    "check": "checking",
    "figure": "planning",
    "export": "levels",
    "generate": "levels",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        module = import_module(f"pancakes_tui.cli.{MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that is not a command is something to play."""
        if args[:1] == ["--ascii"]:
            args = [*args[1:], "--ascii"]
        if not args or args[0] not in (*MODULES, "--help", "-h", "--version"):
            near = get_close_matches(args[0], MODULES, 1, 0.75) if args else []
            if near and len(args) > 1 and not args[1].startswith("-"):
                raise click.UsageError(f"unknown command {args[0]!r}; did you mean {near[0]!r}?")
            args = ["play", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pancakes-tui")
def commands() -> None:
    """A game with a live solver, for learning and teaching reinforcement learning.

    With no command it opens the game: pancakes-tui [LEVEL] [--ascii]. A LEVEL is a name from
    `pancakes-tui levels`, or a file.
    """


def run(args: list[str]) -> int:
    """Runs a command line and gives its exit status."""
    try:
        return commands.main(args, "pancakes-tui", standalone_mode=False) or 0
    except click.ClickException as error:
        message = error.format_message()
    except PancakesError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory for this"
    from pancakes_tui.world.files import printable

    click.echo(f"pancakes-tui: {printable(message)}", err=True)
    return 2


def main() -> None:
    # Python would wait for compiled code to return. Files are written atomically, so just stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Our matrices are sparse, and starting a pool of BLAS threads only slows the launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, so the collector can look far less often.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    status = run(sys.argv[1:])
    gc.freeze()  # spares the exit a last collection
    sys.exit(status)

"""The `pancakes-tui` command. Each subcommand loads only when it is asked for."""

import codecs
import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper

import click

from pancakes_tui import __version__
from pancakes_tui.display.plain_text import spelled_out
from pancakes_tui.engine.errors import PancakesError, printable

# Each is a module of `commands`.
NAMES = ["play", "watch", "edit", "levels", "solve", "evaluate", "rollout", "train", "check"]
NAMES += ["figure", "export", "generate"]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"pancakes_tui.cli.commands.{cmd_name}"
        return import_module(module).command if cmd_name in NAMES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that is not a command is something to play."""
        if args[:1] == ["--ascii"]:
            args = [*args[1:], "--ascii"]
        if not args or args[0] not in (*NAMES, "--help", "-h", "--version"):
            near = get_close_matches(args[0], NAMES, 1, 0.75) if args else []
            if near and len(args) > 1 and not any(arg.startswith("-") for arg in args[:2]):
                raise click.UsageError(f"unknown command {args[0]!r}; did you mean {near[0]!r}?")
            args = ["play", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pancakes-tui")
def program() -> None:
    """A game with a live solver, for learning and teaching reinforcement learning.

    With no command it opens the game: pancakes-tui [LEVEL] [--ascii]. A LEVEL is a name from
    `pancakes-tui levels`, or a file.
    """


def _dispatch(args: list[str]) -> int:
    """`program.main` would exit 1, a wrong answer's status, on a closed pipe."""
    try:
        with program.make_context("pancakes-tui", args) as context:
            return program.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code


def run(args: list[str]) -> int:
    """Runs a command line and gives its exit status."""
    try:
        if sys.stdout is None:
            raise PancakesError("standard output is closed")
        status = _dispatch(args)
        sys.stdout.flush()
        return status
    except click.ClickException as error:
        message = error.format_message()
    except PancakesError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory for this"
    except BrokenPipeError:
        return 2  # the reader, such as `head`, has had enough
    except OSError as error:
        message = f"{error.filename or 'standard output'}: {(error.strerror or str(error)).lower()}"
    with suppress(OSError):
        print(f"pancakes-tui: {printable(message)}", file=sys.stderr)
    return 2


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return spelled_out(error.object[error.start : error.end]), error.end


def main() -> None:
    # Python would wait for compiled code to return. Files are written atomically, so just stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Our matrices are sparse, and starting a pool of BLAS threads only slows the launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A notebook names a backend that may not be installed here, and figures need none.
    os.environ.pop("MPLBACKEND", None)
    # Importing makes many objects and no garbage, so the collector can look far less often.
    gc.set_threshold(200_000)
    codecs.register_error("stand-ins", _stand_ins)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            is_data = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_data else None, errors="stand-ins")
    try:
        status = run(sys.argv[1:])
    except Exception:  # a fault of ours must not look like a wrong answer
        traceback.print_exc()
        status = 3
    try:
        print(end="", flush=True)
    except OSError:
        os._exit(status)  # Python would try again, and complain
    gc.freeze()  # spares the exit a last collection
    sys.exit(status)

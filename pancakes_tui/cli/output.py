"""What commands write to the terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from pancakes_tui.display.plain_text import spelled_out
from pancakes_tui.engine.runtime.reporting import listening

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from rich.progress import Progress

    from pancakes_tui.display.printing import Report

_bars = ExitStack()


def print_report(report: "Report", form: str) -> None:
    from pancakes_tui.display.printing import headline
    from pancakes_tui.formats.results import json_bytes

    if form == "csv":
        print_csv(*report.csv())
    elif form == "json":
        say(json_bytes(report.level.mdp(), report.json()))
    else:
        text = "\n".join([headline(report.level), *report.text()])
        say(spelled_out(text) if form == "ascii" else text)


def say(text: str | bytes) -> None:
    _bars.close()
    click.echo(text)


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from pancakes_tui.formats.sheet import write_rows

    _bars.close()
    write_rows(sys.stdout, header, rows)


def print_pieces(pieces: Iterable[str]) -> None:
    _bars.close()
    sys.stdout.writelines(pieces)


def write_figure(figure: "Figure", path: Path) -> None:
    from pancakes_tui.display.figures import save_figure

    if missing := save_figure(figure, path):
        _bars.close()
        click.echo(f"pancakes-tui: no installed font has {missing}; it shows as a box", err=True)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shows long work on standard error, on a terminal only, until something is printed."""
    due = monotonic() + 0.4

    @cache
    def bars() -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        _bars.enter_context(progress).console.show_cursor()  # Ctrl+C would leave it hidden
        return progress

    def show(stage: str, fraction: float | None) -> None:
        if (monotonic() > due or stage == "compiling") and sys.stderr and sys.stderr.isatty():
            if [task.description for task in bars().tasks] != [stage]:
                for task in bars().task_ids:
                    bars().remove_task(task)
                bars().add_task(stage, total=None if fraction is None else 1)
            bars().update(bars().task_ids[0], completed=fraction)

    with _bars, listening(show):
        yield

"""Compare: learners side by side, each over many seeds."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual import work
from textual.containers import Horizontal
from textual.widget import Widget

from pancakes_tui.display.charts import Chart, Series, draw, legend_of
from pancakes_tui.display.comparison_words import what_happened
from pancakes_tui.engine.errors import InputError, PancakesError, PrecisionError, printable
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.learning.exploration import EXPLORATIONS
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.model.policies import random_policy
from pancakes_tui.engine.parameters import Parameter, parameter, parameters_of
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Lineup, Session
from pancakes_tui.game.watch.learned import learned_scene
from pancakes_tui.notation import counted, number
from pancakes_tui.study.comparison import Band, Result, parse_entrant, rms_error
from pancakes_tui.ui import keys
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.modes.mode import Mode
from pancakes_tui.ui.widgets.dialogs import Form
from pancakes_tui.ui.widgets.palette import SERIES
from pancakes_tui.ui.widgets.panel import Panel, cycled, spread, wrapped
from pancakes_tui.world.level import Level

LETTERS = "ABCD"
PLOTS = {"returns": "Return per episode", "steps": "Steps per episode", "error": "RMS error of V"}


class Sizes(NamedTuple):
    runs: int = parameter(30, "runs", "each with its own seed", 1, 10_000)
    episodes: int = parameter(500, "episodes", "in each run", 1, 1_000_000)


class Finished(NamedTuple):
    result: Result
    bands: dict[str, Band]
    scene: Scene


def _compete(level: Level, entrant: str, lineup: Lineup, seed: int) -> Finished:
    mdp, entered, measure = level.mdp(), parse_entrant(entrant), None
    if entered.learner.takes_policy:
        with suppress(PrecisionError):
            measure = rms_error(evaluate(mdp, random_policy(mdp)))
    result = entered.compete(mdp, lineup.runs, lineup.episodes, seed, measure=measure)
    bands = {field: result.band(50, field) for field in ("returns", "steps")}
    bands |= {"error": result.measured_band} if measure else {}
    return Finished(result, bands, learned_scene(level.geometry, result))


class Compare(Mode):
    NAME = "Compare"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.table = Panel("curves"), Panel("results")
        self.boards = [Board(None, prefers_overview=True) for _ in LETTERS]
        self.finished: list[Finished] = []
        self.plot, self.trouble, self.is_running_now = "returns", "", False
        self.verdict = ""

    def body(self) -> Iterable[Widget]:
        yield self.chart
        yield self.table
        yield Horizontal(*self.boards, id="policies")

    def level_changed(self) -> None:
        self.finished, self.trouble, self.is_running_now = [], "", True
        self.verdict = ""
        self._run()
        self.draw()

    @work(exclusive=True)
    async def _run(self) -> None:
        session, lineup = self.session, self.session.lineup
        try:
            for letter, entrant in zip(LETTERS, lineup.entrants, strict=False):
                job = partial(_compete, session.level, entrant, lineup, session.seed)
                self.show_busy(f"{letter}: starting")
                self.finished.append(await in_background(job, partial(self._progress, letter)))
                if len(self.finished) == 1:
                    self.plot = "error" if "error" in self.plots else "returns"
                self.draw()
            results = (one.result for one in self.finished)
            self.verdict = what_happened(dict(zip(LETTERS, results, strict=False)))
        except PancakesError as error:
            self.trouble = printable(str(error))
        self._stopped()

    def _progress(self, letter: str, words: str) -> None:
        self.show_busy(f"{letter}: {words}")

    def _stopped(self) -> None:
        self.is_running_now, self.busy = False, ""
        self.draw()

    @property
    def plots(self) -> list[str]:
        return [
            plot
            for plot in PLOTS
            if plot in (self.finished[0].bands if self.finished else [*PLOTS][:2])
        ]

    def hints(self) -> str:
        run = "cancel" if self.is_running_now else "run"
        return f"Space {run}|p learners|v other plots|o levels|[] γ"

    def draw_body(self) -> None:
        level, lineup, solution = self.session.level, self.session.lineup, self.session.solution
        named = zip(self.finished, SERIES, LETTERS, strict=False)
        bands = [
            (one.bands[self.plot], style, key)
            for one, style, key in named
            if self.plot in one.bands
        ]
        edges = [
            Series(b.x, y, f"{style}-faint", is_faint=True)
            for b, style, _ in bands
            for y in (b.low, b.high)
        ]
        titles = dict(
            zip(LETTERS, (one.result.entrant.learner.title for one in self.finished), strict=False)
        )
        is_roomy = sum(map(len, titles.values())) + 40 < self.size.width
        means = [
            Series(b.x, b.mean, style, key, name=titles[key] * is_roomy) for b, style, key in bands
        ]
        is_returns = self.plot == "returns"
        optimum = solution.start_value if solution and is_returns else None
        chart = Chart([*edges, *means], "episode", optimum, logarithmic=self.plot == "steps")
        title = f"{PLOTS[self.plot]}, mean of {counted(lineup.runs, 'run')}"
        self.chart.show(partial(draw, chart), title, legend_of(chart).append(" ⠄ quartiles", "dim"))
        self.table.styles.height = (
            len(lineup.entrants)
            + 3
            + len(wrapped([self.trouble or self.verdict], self.size.width - 4)[:2])
        )
        note = "return: last fifth · greedy: median value of the final policy"
        self.table.show(self._rows, "Results", note * (self.plot != "error"))
        start = level.mdp().first_start
        for index, board in enumerate(self.boards):
            board.display = index < len(lineup.entrants)
            scene = Scene(level.geometry, "arrows", shown=start)
            if index < len(self.finished):
                scene = self.finished[index].scene
            if scene.layout == "values":
                what = "V"
            elif all(level.geometry.extends):
                what = "policy and route"
            else:
                what = "policy"
            board.draw(scene, f"{LETTERS[index]}: {what} of run 1")

    def _rows(self, width: int, height: int) -> list[Text]:
        def cells(*texts: str) -> Text:
            return Text("{:>9}{:>9}{:>9}{:>9}{:>12}".format(*texts))

        solution = self.session.solution
        heading = cells("return", "steps", "greedy", "optimal", "never ends")
        if self.plot == "error":
            heading = cells("", "", "return", "steps", "last error")
        heading.stylize("dim")
        rows = [spread(Text(), heading, width)]
        for index, label in enumerate(self.session.lineup.entrants):
            figures = Text("…" if self.is_running_now else "not run", "dim")
            if index < len(self.finished):
                result = self.finished[index].result
                label, is_known = result.entrant.label, not np.isnan(result.median_greedy)
                optimal = f"{result.share_optimal(solution):.0%}" if solution else "·"
                greedy = number(result.median_greedy), optimal, f"{result.never_ends:.0%}"
                late = number(result.late_mean()), number(result.late_mean("steps"), 1)
                figures = cells(*late, *(greedy if is_known else "···"))
                if self.plot == "error":
                    error = (
                        number(result.measures[:, -1].mean(), 3) if result.measures.size else "·"
                    )
                    figures = cells("", "", *late, error)
            letter = (f"{LETTERS[index]} ", "bold")
            name = Text.assemble(letter, printable(label), style=SERIES[index])
            name.truncate(max(3, width - figures.cell_len - 1), overflow="ellipsis")
            rows.append(spread(name, figures, width))
        last = Text(self.trouble, "bad") if self.trouble else Text(self.verdict, "bold")
        return [*rows, *wrapped([last], width)]

    def action_run(self) -> None:
        if self.is_running_now:
            self.workers.cancel_node(self)
            self._stopped()
        else:
            self.level_changed()

    def action_escape(self) -> None:
        super().action_escape()
        if self.is_running_now:
            self.action_run()

    def action_view(self, direction: int) -> None:
        self.plot = cycled(self.plots, self.plot, direction)
        self.draw()

    def action_parameters(self) -> None:
        lineup = self.session.lineup
        entrants = (*lineup.entrants, "", "")
        fields = {key: Parameter(text, key) for key, text in zip(LETTERS, entrants, strict=False)}
        sizes = parameters_of(Sizes)
        fields |= {p.name: replace(p, default=getattr(lineup, p.name)) for p in sizes}
        note = (
            "A learner, then any settings: sarsa alpha=0.5 epsilon=0.2\n"
            f"Learners: {', '.join(LEARNERS)}, FILE.py:Class\n"
            f"Any learner of Q takes exploration={'|'.join(EXPLORATIONS)}"
        )

        def read(texts: dict[str, str]) -> Lineup:
            given = tuple(texts[letter].strip() for letter in LETTERS if texts[letter].strip())
            if len(given) < 2:
                raise InputError("choose two to four learners")
            for text in given:
                parse_entrant(text)
            return Lineup(given, *(p.checked(texts[p.name]) for p in sizes))

        def apply(chosen: Lineup | None) -> None:
            if chosen:
                self.session.lineup = chosen
                self.level_changed()

        self.app.push_screen(Form("Compare", fields, read, note), apply)

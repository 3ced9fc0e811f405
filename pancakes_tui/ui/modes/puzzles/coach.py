"""Choose a learner's settings, and train it over many seeds."""

from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.strip import Strip

from pancakes_tui.engine.parameters import setting_text
from pancakes_tui.game.puzzles.coach import CoachAttempt
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Session
from pancakes_tui.game.watch.learned import learned_scene
from pancakes_tui.notation import counted, number
from pancakes_tui.ui.board.canvas import Canvas, Pen
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.panel import around

BARS = " ▁▂▃▄▅▆▇█"


class CoachMode(PuzzleMode[CoachAttempt]):
    ATTEMPT, HINTS = CoachAttempt, "↑↓ setting|←→ change|Enter train"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setting = 0

    def afterwards(self) -> str:
        return "←↑→↓ try others|"

    def draw_puzzle(self) -> None:
        attempt, start = self.attempt, self.attempt.mdp.first_start
        scene, title = Scene(self.geometry, shown=start, robot=start), "map"
        if shown := attempt.notches if attempt.award else attempt.tried and attempt.tried[-1]:
            scene = learned_scene(self.geometry, attempt.results[shown])
            title = "what its first run learned"
        self.show_scene(scene, title)
        self.show_task(
            f"Par {number(attempt.puzzle.par)} · {counted(attempt.tries, 'try')}", self._lines
        )

    def _lines(self, easel: Easel) -> list[Text | Strip]:
        attempt, lines = self.attempt, list[Text | Strip]()
        column = max(map(cell_len, attempt.labels))
        for index, values in enumerate(attempt.puzzle.settings.values()):
            line = Text.assemble(
                ("›" if index == self.setting else " ", "key"),
                set_cell_size(attempt.labels[index], column + 1),
            )
            notch = attempt.notches[index]
            for place in around(notch, len(values), max(1, (easel.width - column - 2) // 5)):
                text = setting_text(values[place])
                line.append(
                    f"[{text}]" if place == notch else f" {text} ",
                    "current" if place == notch else "dim",
                )
            lines.append(line)
        if attempt.tried or self.shows_solver:
            if easel.height - len(lines) > 5:
                lines += [Text(), Text(f"How all {len(attempt.scores)} settings score", "dim")]
            lines += self._histogram(easel.width, min(6, easel.height - len(lines) - 2))
        return lines

    def _histogram(self, width: int, height: int) -> list[Text | Strip]:
        """The scores of every setting. The worst fifth share the first bar."""
        attempt, par = self.attempt, self.attempt.puzzle.par
        scores, count = np.array([*attempt.scores.values()]), max(2, width // 2)
        low, high = min(np.percentile(scores, 20), par - 1e-9), scores.max() + 1e-9

        def bar_of(score: Any) -> Any:
            return np.clip((score - low) / (high - low) * count, 0, count - 1).astype(int)

        shown = attempt.notches if attempt.award or not attempt.tried else attempt.tried[-1]
        counts, yours = np.bincount(bar_of(scores), minlength=count), bar_of(attempt.scores[shown])
        eighths, lines = np.ceil(counts / counts.max() * 8 * height).astype(int), []
        for row in reversed(range(height)):
            styles = (
                "accent" if i == yours else "good" if i > bar_of(par) else "dim"
                for i in range(count)
            )
            bars = (2 * BARS[filled] for filled in np.clip(eighths - 8 * row, 0, 8))
            lines.append(Text.assemble(*zip(bars, styles, strict=True)))
        canvas, palette = Canvas(width, 2, self.board.palette["paper"]), self.board.palette
        for y, (x, text, ink) in enumerate(
            [
                (yours, f"you {number(attempt.scores[shown])}", "accent"),
                (bar_of(par), f"par {number(par)}", "good"),
            ]
        ):
            canvas.put(2 * x, y, "▲", Pen(palette[ink]))
            canvas.put_first([(2 * x + 2, y), (2 * x - len(text) - 1, y)], text, Pen(palette[ink]))
        return [*lines, *map(Strip, canvas.lines())]

    def move(self, east: int, north: int) -> None:
        self.setting = (self.setting - north) % len(self.attempt.labels)
        self.attempt.turn(self.setting, east)

    def submit(self) -> None:
        self.attempt.run()

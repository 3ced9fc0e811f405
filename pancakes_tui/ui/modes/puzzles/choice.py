"""Pick the better of two learners, and then see them race."""

from rich.text import Text

from pancakes_tui.display.charts import Chart, Series, draw
from pancakes_tui.game.puzzles.choice import ChoiceAttempt
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Session
from pancakes_tui.game.watch.learned import learned_scene
from pancakes_tui.notation import number
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.palette import SERIES, on_click
from pancakes_tui.ui.widgets.panel import spread, wrapped


class ChoiceMode(PuzzleMode[ChoiceAttempt]):
    ATTEMPT, HINTS = ChoiceAttempt, "↑↓ choose|Enter go"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picked: int | None = None  # neither, until the player says

    def begin(self) -> None:
        self.picked = None

    def draw_puzzle(self) -> None:
        attempt, start = self.attempt, self.attempt.mdp.first_start
        scene, title = Scene(self.geometry, shown=start, robot=start), "map"
        if attempt.is_answered:
            result = attempt.contests[attempt.round].results[self.picked or 0]
            scene = learned_scene(self.geometry, result)
            title = f"what {'AB'[self.picked or 0]} learned, in its first run"
        self.show_scene(scene, title)
        self.show_task(f"Round {attempt.round + 1} of {len(attempt.contests)}", self._lines)

    def _lines(self, easel: Easel) -> list[Text]:
        attempt, contest = self.attempt, self.attempt.contests[self.attempt.round]
        asked = attempt.puzzle.rounds[attempt.round]
        if attempt.is_answered:
            lines = []
        else:
            lines = [*wrapped([self.in_glyphs(asked.ask)], easel.width), Text()]
        for side, score in enumerate(contest.scores):
            name = Text(
                f"{'›' if side == self.picked else ' '}{'AB'[side]} {self._label(side)}",
                "current" if side == self.picked else SERIES[side],
            )
            name.stylize(on_click(f"screen.side({side})"))
            mark = "★" if side == contest.winner else " "
            figures = Text(f"{number(score, 1)}{mark}" if attempt.is_answered else "", "bold")
            name.truncate(easel.width - figures.cell_len - 1, overflow="ellipsis")
            lines.append(spread(name, figures, easel.width))
        if attempt.is_answered:
            bands = (result.band(40) for result in contest.results)
            series = [
                Series(band.x, band.mean, SERIES[side], "AB"[side])
                for side, band in enumerate(bands)
            ]
            if asked.judged == "policy":
                measure = "value of the final policy"
            else:
                measure = "mean return while learning"
            lines.insert(0, Text(measure.rjust(easel.width), "dim"))
            if (room := min(12, easel.height - len(lines) - 1)) > 3:
                lines += [
                    Text("returns while learning", "dim"),
                    *draw(Chart(series, "episode"), easel.width, room),
                ]
        return lines

    def _label(self, side: int) -> str:
        """Without the settings that both have."""
        both = [
            result.entrant.label.split(", ")
            for result in self.attempt.contests[self.attempt.round].results
        ]
        title, *settings = both[side]
        return ", ".join([title, *(one for one in settings if one not in both[1 - side])])

    def action_side(self, side: int) -> None:
        self.picked = side
        self.draw()

    def move(self, east: int, north: int) -> None:
        self.picked = 0 if self.picked is None else 1 - self.picked

    def submit(self) -> None:
        attempt = self.attempt
        if attempt.is_answered:
            attempt.go_on()
            self.picked = self.picked if attempt.award else None
        elif self.picked is None:
            attempt.said = "Choose one with ↑ or ↓ first."
        else:
            attempt.pick(self.picked)
            self.picked = attempt.contests[attempt.round].winner  # whose route the board shows

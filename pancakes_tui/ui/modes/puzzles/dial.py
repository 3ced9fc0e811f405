"""Turn one rule until the robot takes the dotted route."""

from textual.strip import Strip

from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.puzzles.dial import DialAttempt
from pancakes_tui.game.scene import Route, Scene, picture_of
from pancakes_tui.notation import counted
from pancakes_tui.ui.board.glyphs import glyph_of
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.flips import strip_lines


class DialMode(PuzzleMode[DialAttempt]):
    ATTEMPT, HINTS = DialAttempt, "←→ turn|↑↓ faster|Enter try"

    @property
    def shows_gamma(self) -> bool:
        return bool(self.session.attempt) and self.attempt.puzzle.knob != "gamma"

    def afterwards(self) -> str:
        return "←→ turn it and see|"

    def draw_puzzle(self) -> None:
        attempt, grid = self.attempt, self.attempt.grid()
        optimum = (
            attempt.optimum_at(attempt.value) if not self.session.hides_solver else attempt.shown
        )
        route = self.walked(attempt.route_under(optimum)) if optimum else []
        routes = [Route(route, "trail", "its route"), Route(attempt.wanted, "best", "your aim")]
        robot = route[-1].next_state if route else attempt.mdp.first_start
        picture = picture_of(optimum) if optimum and self.shows_solver and not self.reel else None
        scene = Scene(
            grid, "values" if picture else "plain", picture, robot, robot=robot, routes=routes
        )
        self.show_scene(scene, f"v* at {attempt.name} {attempt.value:g}" if picture else "map")
        self.show_task(f"{attempt.name} · {counted(attempt.tries, 'try')}", self._dial)

    def _dial(self, easel: Easel) -> list[Strip]:
        attempt, puzzle = self.attempt, self.attempt.puzzle
        edges, labels = [puzzle.low, puzzle.high], list[str]()
        if self.reel:
            marks = {}
        else:
            marks = {value: "✓" if won else "✗" for value, won in attempt.tried.items()}
        if self.shows_solver and not self.reel:
            edges, marks = [puzzle.low, *(one.high for one in attempt.stretches)], {}
            labels = [self._label(one.optimum) for one in attempt.stretches]
        return strip_lines(easel, edges, labels, marks, attempt.value, f"{attempt.value:g}")

    def _label(self, optimum: Solution | None) -> str:
        """A tick for the route that is wanted, or else what sets this one apart."""
        attempt, grid = self.attempt, self.attempt.grid()
        if attempt.wins(optimum):
            return "✓"
        route = attempt.route_under(optimum) if optimum else []
        if not (route and route[-1].ends):
            return "∞"
        end = route[-1].next_state
        if end == attempt.wanted[-1].next_state:
            return counted(len(route), "step")
        return glyph_of(grid.symbol_at(end), grid.tile_at(end), 2, self.game.is_ascii)

    def move(self, east: int, north: int) -> None:
        self.attempt.turn(east + north * max(2, len(self.attempt.notches) // 10))

    def submit(self) -> None:
        self.attempt.run()
        self.walk(self.attempt.route_under(self.attempt.shown) if self.attempt.shown else [])

"""Place rewards, and see what the robot makes of them."""

from rich.text import Text

from pancakes_tui.game.puzzles.rewards import RewardsAttempt
from pancakes_tui.game.scene import Route, Scene, picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import counted
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.board.glyphs import glyph_of
from pancakes_tui.ui.board.painter import Easel, Spot
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.palette import on_click


class RewardsMode(PuzzleMode[RewardsAttempt]):
    ATTEMPT, HINTS = RewardsAttempt, "←↑→↓ cell|Space place|Enter run"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.brush = 0

    def draw_puzzle(self) -> None:
        attempt, world, route = self.attempt, self.attempt.world(), self.walked(self.attempt.route)
        robot = route[-1].next_state if route else attempt.mdp.first_start
        picture = (
            picture_of(attempt.shown) if attempt.shown and attempt.award and not self.reel else None
        )
        # Once the walk is over, what the robot has eaten is put back.
        shown = robot if self.reel else 0
        scene = Scene(
            world,
            "values" if picture else "plain",
            picture,
            world.beside(self.cursor, shown),
            robot=world.beside(robot, shown),
            cursor=world.beside(self.cursor, shown),
            routes=[Route(route, "trail", "its route")],
        )
        self.show_scene(scene, "v*" if picture else "map")
        self.show_task(
            f"{len(attempt.placed)} of {attempt.most} placed · {counted(attempt.tries, 'try')}",
            self._brushes,
        )

    def _brushes(self, easel: Easel) -> list[Text]:
        grid, lines = self.attempt.grid(), []
        for index, symbol in enumerate(place := self.attempt.puzzle.place):
            tile, is_chosen = grid.tiles[symbol], index == self.brush % len(place)
            words = (
                f"{'›' if is_chosen else ' '}{glyph_of(symbol, tile, 2, easel.is_ascii)} "
                f"{tile.words(symbol, False)}"
            )
            lines.append(
                Text(words + ("" if tile.once else " each time"), "current" if is_chosen else "")
            )
            lines[-1].stylize(on_click(f"screen.choose({index - self.brush})"))
        return lines + [Text("Tab takes the other.", "dim")] * (len(lines) > 1)

    def action_choose(self, direction: int) -> None:
        self.brush += direction
        self.draw()

    def action_place(self) -> None:
        if self.is_open:
            place = self.attempt.puzzle.place
            self.attempt.place(self.cursor % self.geometry.n_places, place[self.brush % len(place)])
            self.draw()

    def action_erase(self) -> None:
        cell = self.cursor % self.geometry.n_places
        if self.is_open and cell in self.attempt.placed:
            self.attempt.place(cell, self.attempt.placed[cell])
            self.draw()

    def pointed(self, spot: Spot, gesture: str) -> None:
        if gesture == "press":
            self.action_place()
        self.draw()

    def on_board_pointed(self, event: Board.Pointed) -> None:
        """The cursor goes by cells, whatever has been placed. The usual handler runs next."""
        event.spot = Spot(event.spot.state % self.geometry.n_places)

    def submit(self) -> None:
        self.attempt.run()
        self.walk(self.attempt.route)

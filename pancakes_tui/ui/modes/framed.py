"""A mode that shares the window between a board, the panels at its side, and its story."""

from collections.abc import Iterable

from rich.text import Text
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Session
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.modes.mode import Mode
from pancakes_tui.ui.widgets.panel import Panel, wrapped

STORY_HEIGHT, MOST_LESSON_LINES = 3, 9
LARGE_WIDTH, LARGE_HEIGHT = 116, 34  # from this size up, the story goes beside the board
TOWERING = 46  # and from this height, there is room for one more panel
SIDES = {156: 52, LARGE_WIDTH: 38, 0: 30}  # the least for the side, by the width of the window
WIDEST_SIDE = 72
FRAME = 2  # columns or lines that a panel's border takes


class FramedMode(Mode):
    def __init__(self, session: Session, prefers_overview: bool = False) -> None:
        super().__init__(session)
        self.board = Board(prefers_overview=prefers_overview)
        self.lesson, self.story = Panel("lesson"), Panel("story", "")
        self.side = Vertical(id="side")

    def framed_by(self, *panels: Panel, under: Panel | None = None) -> Iterable[Widget]:
        """The board, with these at its side."""
        self.side = Vertical(self.lesson, *panels, id="side")
        return Horizontal(self.board, self.side), under or self.story

    @property
    def is_large(self) -> bool:
        return self.app.size.width >= LARGE_WIDTH and self.app.size.height >= LARGE_HEIGHT

    @property
    def is_towering(self) -> bool:
        return self.is_large and self.app.size.height >= TOWERING

    @property
    def height_under(self) -> int:
        return 0 if self.is_large else STORY_HEIGHT

    @property
    def side_height(self) -> int:
        """What the bar, the footer and whatever is under the board leave."""
        return self.app.size.height - 2 - self.height_under

    @property
    def side_width(self) -> int:
        """Inside a panel's frame and padding."""
        width, padding = self.side.styles.width, 2 * (self.app.size.width >= LARGE_WIDTH)
        return int(width.value if width else 0) - FRAME - padding

    @property
    def _least_side(self) -> int:
        return next(side for width, side in SIDES.items() if self.app.size.width >= width)

    @property
    def _board_room(self) -> tuple[int, int]:
        return self.app.size.width - self._least_side - FRAME, self.side_height - FRAME

    def has_room_for(self, scene: Scene) -> bool:
        return self.board.shows_all(scene, *self._board_room)

    def share_width(self, scene: Scene) -> None:
        """The side gets what the map has no use for, up to nearly half of the window."""
        width, used = self.app.size.width, self.board.width_used(scene, *self._board_room)
        if used is None:
            self.side.styles.width = self._least_side + (6 if self.is_large else 4)
        else:
            self.side.styles.width = min(width - used - FRAME, width * 9 // 20 + 2, WIDEST_SIDE)

    def tell(self, title: str, *paragraphs: Text | str) -> None:
        """Beside the board in a large window, and otherwise under it."""
        self.lesson.display = self.is_large and any(map(len, paragraphs))
        self.story.display = not self.is_large
        if self.is_large:
            lines = len(wrapped(paragraphs, self.side_width))
            self.lesson.styles.height = max(STORY_HEIGHT, min(lines, MOST_LESSON_LINES)) + FRAME
            self.lesson.show_text(*paragraphs, title=title)
        else:
            self.story.show_text(*paragraphs)

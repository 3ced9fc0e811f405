"""What the screens of all puzzles share. Each kind has a module, named as in its level files."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar, cast

from rich.text import Text
from textual import work
from textual.strip import Strip
from textual.widget import Widget

from pancakes_tui.engine.errors import PancakesError, printable
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.session import Session
from pancakes_tui.game.stars import Award
from pancakes_tui.ui import keys
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.contest import ContestMode
from pancakes_tui.ui.modes.framed import FRAME
from pancakes_tui.ui.widgets.panel import Panel, wrapped
from pancakes_tui.world.directions import MOVES

Tried = TypeVar("Tried", bound=Attempt[Any])
WALK_SECONDS = 0.13  # for each step of a route
TASK_HEIGHT = 6  # that the card leaves


class PuzzleMode(ContestMode, Generic[Tried]):
    KEYS = "Puzzles"
    BINDINGS = keys.bindings(*keys.BY_MODE[KEYS])
    ATTEMPT: ClassVar[type[Attempt[Any]]]
    HINTS: ClassVar[str]  # for the footer
    AWAY: ClassVar[str] = "0 map|o levels"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.task_panel, self.trouble, self._kept = Panel("task"), "", cast(Award | None, None)

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.card, self.task_panel)

    @property
    def attempt(self) -> Tried:
        return cast(Tried, self.session.attempt)

    @property
    def is_open(self) -> bool:
        """It is ready, and not yet finished."""
        return self.session.attempt is not None and self.attempt.award is None

    @property
    def shows_solver(self) -> bool:
        return not (self.session.hides_solver and self.is_open)

    @property
    def views(self) -> tuple[str, ...]:
        return ("values",)

    @property
    def has_backup(self) -> bool:
        return False

    def level_changed(self) -> None:
        self.reel = None
        if self.session.attempt is None:
            self._prepare()
        self.draw()

    @work(exclusive=True, group="prepare")
    async def _prepare(self) -> None:
        session, level, self.trouble = self.session, self.session.level, ""
        try:
            job = partial(self.ATTEMPT, level, level.puzzle, session.rng.spawn(1)[0])
            attempt = await in_background(job, self.show_busy)
        except PancakesError as error:
            place = session.document.shipped_name or session.document.path
            self.trouble = printable(f"{place}: {error}" if place else str(error))
        else:
            session.attempt = attempt if session.level is level else None
            self.begin()
        self.busy = ""
        self.draw()

    def begin(self) -> None:
        """The attempt is new, or has been restarted."""
        self.follow()

    def hints(self) -> str:
        if self.session.attempt is None:
            return "0 map|o levels|4 edit"
        if self.is_open:
            return f"{self.HINTS}|{self.solver_hint}|b hint −★|{self.AWAY}"
        return (
            f"Enter {'go on' if self.onward and self._has_stars else 'again'}|r "
            f"again|{self.afterwards()}0 map|o levels"
        )

    @property
    def _has_stars(self) -> bool:
        return bool(self.attempt.award and self.attempt.award.stars)

    def afterwards(self) -> str:
        """More for the footer, once it is finished."""
        return ""

    def draw_body(self) -> None:
        session, about = self.session, self.in_glyphs(self.session.level.about)
        if session.attempt is None:
            self.board.draw_other(Scene(self.geometry), lambda width, height: [], "")
            self.show_card(None, "", 0)
            self.task_panel.show_text(
                Text(self.trouble, "bad") if self.trouble else "Getting ready…"
            )
            self.tell("Lesson", about)
            return
        attempt = self.attempt
        attempt.saw_solver |= self.is_open and (session.saw_solver or not session.hides_solver)
        attempt.is_spoiled |= self.is_open and session.is_spoiled
        self.draw_puzzle()
        self.tell("Lesson", about)
        unscored = session.why_unscored(attempt.saw_solver)
        if attempt.award and attempt.award is not self._kept:
            self._kept = attempt.award
            self.keep(attempt.award, unscored)
        room = self.side_height - FRAME - TASK_HEIGHT - self.lesson.outer_size.height
        self.show_card(None if self.reel else attempt.award, unscored, room)

    def draw_puzzle(self) -> None:
        raise NotImplementedError

    def show_task(self, title: str, lines: Callable[[Easel], Sequence[Text | Strip]]) -> None:
        """Its own lines, and under them what was said of the last try."""
        attempt = self.attempt
        said = "" if self.reel else attempt.said
        tone = {"✓": "good", "✗": "bad"}.get(said[:1], "accent")
        words = [Text(self.in_glyphs(said), tone)] * bool(said)
        if self.is_open and not self.session.hides_solver:
            words.append(Text(attempt.answer(), "accent"))
        unscored = self.is_open and self.session.why_unscored(attempt.saw_solver)

        def all_lines(width: int, height: int) -> list[Text | Strip]:
            remarks = wrapped(words, width)
            room = height - len(remarks) - bool(remarks)
            own = lines(Easel(width, max(1, room), self.board.palette, self.game.is_ascii))
            return [*own[: max(1, room)], Text(), *remarks]

        self.task_panel.show(all_lines, f"Unscored · {title}" if unscored else title)

    def walked(self, route: Sequence[Step]) -> Sequence[Step]:
        """As much of it as the robot has walked by now."""
        return route[: self.reel.frame] if self.reel else route

    def walk(self, route: Sequence[Step]) -> None:
        self.run_reel(len(route) + 2, min(WALK_SECONDS, 3 / (len(route) + 2)))

    def move(self, east: int, north: int) -> None:
        """Unless the puzzle has another use for the arrow keys."""
        self.action_cursor(east, -north)

    def submit(self) -> None:
        raise NotImplementedError

    def action_move(self, name: str) -> None:
        if self.session.attempt:
            self.move(*MOVES[name])
            self.draw()

    def action_take(self) -> None:
        if self.is_open:
            self.submit()
            self.draw()
        elif self.session.attempt and self._has_stars and self.onward:
            self.action_next()
        else:
            self.action_restart()

    def action_place(self) -> None:
        self.action_take()

    def action_erase(self) -> None:
        """Where there is something to erase."""

    def action_restart(self) -> None:
        if self.is_open and self.attempt.COUNTS_MISSES and not self.attempt.saw_solver:
            self.complain("Your tries so far stand. Once it is solved, r starts it afresh.")
        elif self.session.attempt:
            self.session.spoil()
            self.attempt.restart()
            self.session.saw_solver, self.reel = False, None
            self.begin()
            self.draw()

    def action_hint(self) -> None:
        if self.is_open:
            self.attempt.take_hint()
            self.draw()

    def action_gamma(self, direction: int) -> None:
        self.complain("A puzzle keeps its own γ. The other modes let you change it.")

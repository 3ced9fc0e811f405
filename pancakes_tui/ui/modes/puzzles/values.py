"""Fill in the missing values."""

import numpy as np
from rich.text import Text
from textual import events

from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.numerals import parse_number
from pancakes_tui.game.puzzles.values import ValuesAttempt
from pancakes_tui.game.scene import Note, Picture, picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.inspector import Inspection

TYPED = "0123456789-+.,/"


class ValuesMode(PuzzleMode[ValuesAttempt]):
    ATTEMPT, HINTS = ValuesAttempt, "Enter check"
    AWAY = "o levels|Tab next action|←↑→↓ cell"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.typed = ""

    @property
    def focus_state(self) -> int:
        blank = self.attempt.next_blank() if self.session.attempt else None
        return super().focus_state if blank is None else blank

    def begin(self) -> None:
        super().begin()
        self.typed = ""

    def on_key(self, event: events.Key) -> None:
        """The digits are for the answer, and not the modes, for as long as there are blanks.

        Enter and Backspace are handled with them, as the next digit could overtake a binding.
        """
        if not self.is_open:
            return
        if event.key == "enter":
            self.submit()
        elif event.key in ("backspace", "delete"):
            self.typed = self.typed[:-1]
        elif event.character and event.character in TYPED:
            self.typed = (self.typed + event.character)[:12]
            self.pinned = self.pinned if self.cursor in self.attempt.left else None
        else:
            return
        event.stop()
        self.draw()

    def draw_puzzle(self) -> None:
        attempt, state, picture = self.attempt, self.cursor, picture_of(self.attempt.optimum)
        v, notes = attempt.optimum.v if self.shows_solver else attempt.v, dict[int, Note]()
        if not self.shows_solver:
            picture = Picture(picture.v_name, v, picture.acts & ~np.isnan(v))
        for blank in attempt.left:
            text = self.typed if blank == state and self.typed else "?"
            notes[blank] = Note(f" {text} ", "accent", text[-3:])
        action = self.action_in(attempt.mdp, state)
        self.draw_board(picture, action, notes=notes, chances=self.chances(attempt.mdp, action))
        is_certain = attempt.mdp.is_certain
        inspection = Inspection(
            self.geometry, attempt.mdp, state, action, v_next=v, in_words=is_certain
        )

        def lines(easel: Easel) -> list[Text]:
            entry = Text.assemble("Type its value: ", (f"{self.typed}▁", "key"))
            asks = [entry] if self.is_open and state in attempt.left else []
            return [*asks, *inspection.lines(easel.width, easel.height - len(asks))]

        self.show_task(f"{self.geometry.label(state)} · {len(attempt.left)} to go", lines)

    def move(self, east: int, north: int) -> None:
        self.typed = ""
        super().move(east, north)

    def submit(self) -> None:
        attempt, state, typed, self.typed = self.attempt, self.cursor, self.typed, ""
        if state not in attempt.left:
            self.follow()
        elif typed:
            try:
                attempt.guess(state, parse_number(typed.replace(",", "."), {"."}))
            except InputError as error:
                attempt.said = str(error)
            if state not in attempt.left:
                self.follow()

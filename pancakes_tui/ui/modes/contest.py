"""What playing a level has in common, whatever its kind: the hidden solver, and the result card."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual import events

from pancakes_tui.formats.levels.loading import CAMPAIGN
from pancakes_tui.game.campaign import following, title_of_level
from pancakes_tui.game.session import Session
from pancakes_tui.game.stars import Award, stars
from pancakes_tui.ui.board.glyphs import about_text
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.widgets.panel import Panel, wrapped

SWEEP_FRAMES, SWEEP_SECONDS = 14, 0.07  # as the values come in
CHEERS = ("Ouch.", "There is a better way.", "Nearly!", "Well played!")


class Reel(NamedTuple):
    """An animation that comes before the result. Any key cuts it short."""

    frame: int
    frames: int
    seconds: float  # for each frame
    then: Callable[[], None]

    @property
    def share(self) -> float:
        return self.frame / self.frames


class ContestMode(BoardMode):
    NAME = "Play"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.card = Panel("card")
        self.reel: Reel | None = None

    def run_reel(
        self, frames: int, seconds: float, then: Callable[[], None] = lambda: None
    ) -> None:
        self._show_reel(Reel(frames * (self.app.animation_level == "none"), frames, seconds, then))

    def _show_reel(self, reel: Reel) -> None:
        self.reel = reel if reel.frame < reel.frames else None
        if self.reel:
            self.later(reel.seconds, self._advance_reel)
        else:
            reel.then()
        self.draw()

    def _advance_reel(self) -> None:
        if self.reel:
            self._show_reel(self.reel._replace(frame=self.reel.frame + 1))

    def on_key(self, event: events.Key) -> None:
        if self.reel:
            self._show_reel(self.reel._replace(frame=self.reel.frames))
            if event.key in ("enter", "space"):
                event.stop()  # or it would go on to the next level before the result was seen

    @property
    def shows_gamma(self) -> bool:
        return self.session.knows("γ") or self.session.level.gamma < 1

    def in_glyphs(self, text: str) -> str:
        return about_text(self.session.level, self.game.is_ascii, text)

    @property
    def solver_hint(self) -> str:
        """For the footer."""
        if not self.session.hides_solver:
            return "c hide solver"
        return "c solver (unscored)" if self.session.is_blind else "c show solver"

    @property
    def onward(self) -> str:
        """Where Enter goes from a level that has been won, if anywhere."""
        name = self.session.document.shipped_name
        if after := following(name):
            return f"next: {title_of_level(after)}"
        return "the ending" if name == CAMPAIGN[-1] else ""

    def keep(self, award: Award, unscored: str) -> None:
        progress = self.session.progress
        self.session.spoil()
        if (name := self.session.scored_as) and not unscored:
            progress.record(name, award.stars, award.is_unaided)
            if warning := progress.warning():
                self.complain(warning)

    def show_card(self, award: Award | None, unscored: str, most_lines: int) -> None:
        self.set_class(award is not None, "carded")
        if award is None:
            return
        puzzle = self.session.level.puzzle
        cheer = "Perfect play!" if award.is_flawless else CHEERS[award.stars]
        said = [
            Text(f"Unscored, as {unscored}." if unscored else "", "bad"),
            Text.assemble((self.in_glyphs(award.headline), "bold"), " ", (award.detail, "dim")),
            Text(self.in_glyphs(puzzle.lesson if puzzle else ""), "accent"),
        ]
        said = [paragraph for paragraph in said if paragraph]
        self.card.styles.height = min(len(wrapped(said, self.side_width)), most_lines) + 2
        title = f"{stars(award.stars)}{' ◆' * award.is_unaided} {cheer}"
        onward = self.onward if award.stars else ""
        self.card.show_text(
            *said,
            title=title,
            subtitle=Text.assemble(("Enter ", "key"), (onward or "again", "ink")),
        )

    def action_solver(self) -> None:
        session = self.session
        session.hides_solver = not session.hides_solver
        if session.is_blind or not session.hides_solver:
            session.note_solver_seen()
        if session.is_blind and not session.hides_solver:
            self.notify(
                "The solver is showing, so this run is unscored. c hides it, and r restarts."
            )
        self.draw()

    def action_gamma(self, direction: int) -> None:
        was_scored = self.session.scored_as
        super().action_gamma(direction)
        if was_scored and not self.session.scored_as and not self.session.episode.is_over:
            self.notify("With another γ, this run is unscored.")

    def action_next(self) -> None:
        self.game.go_to_next_level()

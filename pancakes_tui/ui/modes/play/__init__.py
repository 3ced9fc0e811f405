"""Play: move the robot beside the solver, then review the episode."""

import random
from collections.abc import Iterable
from functools import partial

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import MOST_STARS, Account, account
from pancakes_tui.game.scene import VIEWS, picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import action_names
from pancakes_tui.ui import keys
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.modes.play.play_panels import PlayPanels
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.directions import MOVES, STOP

SPARKLES = 8


class Play(BoardMode):
    NAME = "Play"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts, self.path, self.story = Panel("facts"), Panel("path"), Panel("story", "")
        self.reviewed: int | None = None  # the move under review
        self.is_hinting = False
        self.account: Account | None = None
        self._sparkles = 0

    def body(self) -> Iterable[Widget]:
        yield Horizontal(self.board, Vertical(self.facts, self.path, self.inspector, id="side"))
        yield self.story

    @property
    def episode(self) -> Episode:
        return self.session.episode

    @property
    def is_hidden(self) -> bool:
        return self.session.is_challenge and not self.episode.is_over

    @property
    def views(self) -> tuple[str, ...]:
        return ("plain", "states") if self.is_hidden else VIEWS

    @property
    def _in_focus(self) -> Episode | Step:
        return self.episode if self.reviewed is None else self.episode.moves[self.reviewed]

    @property
    def focus_state(self) -> int:
        return self._in_focus.state

    @property
    def focus_time(self) -> int:
        return min(self._in_focus.time, self.horizon - 1)

    def level_changed(self) -> None:
        self._settle()
        self.draw()

    solution_changed = level_changed

    def _settle(self) -> None:
        """Draws up the account of a finished episode, and keeps its stars."""
        session, episode = self.session, self.episode
        self.account = None
        if episode.is_over and session.solution:
            self.account = account(session.solution, episode)
            if (name := session.scored_as) and not episode.was_placed:
                session.progress.record(name, self.account.stars, self.account.is_unaided)
                if warning := session.progress.warning():
                    self.complain(warning)

    def hints(self) -> str:
        if self.reviewed is not None:
            return "←→ step|e back to the game|v view|r restart"
        if self.episode.is_over:
            return "e review|r again|n next level|u undo|o levels"
        mdp, is_grid = self.episode.mdp, self.geometry.has_directions
        offered = action_names(mdp.actions, mdp.offered[self.episode.state])
        moves = "←↑→↓ move|Space stay" if "stay" in offered else "←↑→↓ move"
        if len(offered) == 1:
            moves = f"Space {offered[0][:12]}"
        elif not is_grid:
            moves = "↑↓ choose|Enter take"
        hint = "c show solver" if self.is_hidden else "b hint" if len(offered) > 1 else "e review"
        return f"{moves}|hjkl inspect|v view|u undo|o levels|{hint}|r restart|[] γ|g drop"

    def draw_body(self) -> None:
        episode, optimum = self.episode, None if self.is_hidden else self.optimum
        move = episode.moves[self.reviewed] if self.reviewed is not None else None
        geometry, robot, badges, advice = self.geometry, self.focus_state, {}, None
        if move is None and episode.moves and geometry.slip_of(episode.moves[-1]):
            badges[geometry.beside(episode.moves[-1].state, self.cursor)] = "💫"
        if (move or self.is_hinting) and self.session.solution:
            advice = self.session.solution.at(self.focus_time).best[robot]
            if self.geometry.has_directions and advice.any():
                reached = episode.mdp.outcomes(robot, int(advice.argmax()))[0].next_state
                badges[geometry.beside(reached, self.cursor)] = "💡"
        badges |= dict.fromkeys(self._sparkling(), "✨")
        badges.pop(robot, None)
        action = self.inspect_values(episode.mdp, optimum)
        picture = picture_of(optimum) if optimum else None
        self.draw_board(picture, action, robot=robot, badges=badges, advice=advice)
        panels = PlayPanels(self.session, self.account, self.reviewed, self.is_hidden)
        title = "Episode · challenge" if self.session.is_challenge else "Episode"
        self.facts.show(panels.facts, title)
        if move is None:
            self.path.show(partial(words.trajectory, geometry, episode), "S₀ A₀ R₁ S₁ …")
        else:
            self.path.show(panels.review, "Review")
        self.set_class(move is not None, "reviewing")
        self.story.show_text(*panels.story(self.is_hinting, self.game.is_ascii))

    def _sparkling(self) -> list[int]:
        if not self._sparkles:
            return []
        rng, robot = random.Random(self._sparkles), self.episode.state
        return [
            self.geometry.neighbour(robot, rng.randint(-3, 3), rng.randint(-3, 3))
            for _ in range(2 + self._sparkles)
        ]

    def _sparkle(self, left: int) -> None:
        self._sparkles = left if self.account else 0
        if self._sparkles:
            self.later(0.14, lambda: self._sparkle(left - 1))
        self.draw()

    def _changed(self) -> None:
        self.follow()
        self.reviewed, self.is_hinting, self._sparkles = None, False, 0
        self.level_changed()

    def _take(self, action: int) -> None:
        if self.episode.is_over or self.reviewed is not None:
            return
        chosen = self.chosen
        self.episode.was_helped |= not self.session.is_challenge
        self.episode.take(action)
        self._changed()
        if chosen is not None and not self.geometry.has_directions:
            self.chosen = chosen
            self.draw()
        if self.account and self.account.stars == MOST_STARS and self.app.animation_level != "none":
            self._sparkle(SPARKLES)

    def action_move(self, name: str) -> None:
        east, north = MOVES[name]
        mdp, offered = self.episode.mdp, self.episode.mdp.offered[self.episode.state]
        if self.reviewed is not None:
            self._review_at(self.reviewed + (east or -north))
        elif not self.geometry.has_directions:
            self.pinned = None
            self.draw()
            self.action_choose(east or -north)
        elif mdp.actions[-1] == STOP and offered[-1]:
            self._take(mdp.n_actions - 1)
        elif (action := self.geometry.action_for(name)) is not None and offered[action]:
            self._take(action)
        elif not self.episode.is_over:
            self.complain(f"{name} is not offered here")

    def action_take(self) -> None:
        if self.account and self.account.stars and self.game.next_level():
            self.action_next()
        elif self.episode.is_over:
            self.action_restart()
        elif self.cursor != self.episode.state:
            self.action_escape()
        elif self.board.scene and self.board.scene.action is not None:
            self._take(self.board.scene.action)

    def action_wait(self) -> None:
        offered = self.episode.mdp.offered[self.episode.state]
        if offered.sum() == 1:
            self._take(int(offered.argmax()))
        elif not self.geometry.has_directions:
            self.action_take()
        elif (stay := self.geometry.action_for("stay")) is not None:
            self._take(stay)

    def action_back(self) -> None:
        if self.reviewed is not None:
            self._review_at(self.reviewed - 1)
        else:
            self.episode.undo()
            self._changed()

    def action_restart(self) -> None:
        self.session.restart()
        self._changed()

    def action_drop(self) -> None:
        if self.episode.mdp.has_actions[self.cursor]:
            self.session.restart(self.cursor, self.time)
            self._changed()
        else:
            self.complain("an episode cannot start there")

    def action_hint(self) -> None:
        if self.is_hidden:
            self.complain("no hints in a challenge; c shows the solver again")
        elif not self.episode.is_over:
            self.is_hinting = not self.is_hinting
            self.draw()

    def action_challenge(self) -> None:
        self.session.is_challenge, self.is_hinting = not self.session.is_challenge, False
        self.episode.was_helped |= bool(self.episode.moves) and not self.episode.is_over
        self.reviewed = None
        self.draw()

    def _review_at(self, index: int | None) -> None:
        self.follow()
        self.reviewed = None if index is None else max(0, min(index, len(self.episode.moves) - 1))
        self.chosen = None if self.reviewed is None else self.episode.moves[self.reviewed].action
        self._sparkles = 0
        self.draw()

    def action_review(self) -> None:
        if self.is_hidden:
            self.complain("in a challenge, the review comes at the end")
        elif self.episode.moves:
            self._review_at(0 if self.reviewed is None else None)

    def action_next(self) -> None:
        if self.reviewed is not None:
            self._review_at(self.reviewed + 1)
        elif self.episode.moves and not self.episode.is_over:
            self.complain("finish or restart this episode first, or open a level with o")
        elif path := self.game.next_level():
            self.game.open_level(path)
        else:
            self.call_next(self.run_action, "app.pick_level")

    def action_escape(self) -> None:
        self.reviewed = None
        super().action_escape()

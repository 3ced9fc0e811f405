"""Play: move the robot beside the solver, then review the episode."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.widget import Widget

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import Account, account
from pancakes_tui.game.play.story import pulls_of, reviewed_routes, trail_of
from pancakes_tui.game.scene import picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import action_names
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.painter import Spot
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.modes.play.play_panels import PlayPanels
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.directions import MOVES, STOP


class Play(BoardMode):
    NAME = "Play"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts, self.path = Panel("facts"), Panel("path")
        self.reviewed: int | None = None  # the move under review
        self.is_hinting = False
        self.account: Account | None = None

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.facts, self.path, self.inspector, self.backup)

    @property
    def episode(self) -> Episode:
        return self.session.episode

    @property
    def is_hidden(self) -> bool:
        return self.session.is_challenge and (self.is_bandit or not self.episode.is_over)

    @property
    def views(self) -> tuple[str, ...]:
        return ("plain", "states") if self.is_hidden else super().views

    @property
    def is_bandit(self) -> bool:
        """Its arms can be pulled again and again, though each pull may be an episode."""
        return self.geometry.kind == "arms"

    @property
    def _in_focus(self) -> Episode | Step:
        return self.episode if self.reviewed is None else self.episode.moves[self.reviewed]

    @property
    def focus_state(self) -> int:
        return self.episode.start if self.is_bandit else self._in_focus.state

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
        if self.is_bandit:
            return "←→ choose|Enter pull|r start again|v view|c hide or show the solver|o levels"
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
        is_reviewing = self.reviewed is not None
        action = self.inspect_values(episode.mdp, optimum)
        picture = picture_of(optimum) if optimum else None
        self.draw_board(picture, action, robot=self.focus_state, **self._story(action))
        panels = PlayPanels(self.session, self.account, self.reviewed, self.is_hidden)
        title = "Episode · challenge" if self.session.is_challenge else "Episode"
        self.facts.show(panels.facts, title)
        if is_reviewing:
            self.path.show(panels.review, "Review")
        else:
            self.path.show(partial(words.trajectory, self.geometry, episode), "S₀ A₀ R₁ S₁ …")
        self.set_class(is_reviewing, "reviewing")
        title = "This move" if is_reviewing else "Result" if episode.is_over else "Lesson"
        self.tell(title, *panels.story(self.is_hinting, self.game.is_ascii))

    def _story(self, action: int) -> dict[str, Any]:
        """What the board shows of the episode, as fields of its `Scene`."""
        episode, solution, geometry = self.episode, self.session.solution, self.geometry
        is_reviewing, robot, badges = self.reviewed is not None, self.focus_state, dict[int, str]()
        story: dict[str, Any] = {"routes": [trail_of(episode.moves)], "badges": badges}
        if not is_reviewing and episode.moves and geometry.slip_of(episode.moves[-1]):
            badges[episode.moves[-1].state] = "💫"
        if solution and (is_reviewing or episode.is_over):
            story["routes"], story["notes"] = reviewed_routes(
                solution, geometry, episode, self.reviewed
            )
        else:
            story["chances"] = self.chances(episode.mdp, action)
        if solution and (is_reviewing or self.is_hinting):
            story["advice"] = solution.at(self.focus_time).best[robot]
        if solution and self.is_hinting and geometry.has_directions:
            reached = episode.mdp.outcomes(robot, int(story["advice"].argmax()))[0].next_state
            badges |= {reached: "💡"} if reached != robot else {}
        if self.is_bandit and (pulls := self.session.pulls):
            story |= {"pulls": pulls_of(pulls, episode.mdp.n_actions), "last_pull": pulls[-1]}
        return story

    def _changed(self, step: Step | None = None) -> None:
        chosen = None if self.geometry.has_directions or not step else self.chosen
        self.follow()
        self.reviewed, self.is_hinting, self.chosen = None, False, chosen
        self.board.act_out(step)
        self.level_changed()

    def _take(self, action: int) -> None:
        if self.is_bandit and self.episode.is_over and self.reviewed is None:
            self.session.restart()
        if self.episode.is_over or self.reviewed is not None:
            return
        self.episode.was_helped |= not self.session.is_challenge
        self.episode.take(action)
        self.session.pulls += self.episode.moves[-1:] if self.is_bandit else []
        self._changed(self.episode.moves[-1])

    def act(self, action: int) -> None:
        self.chosen = action
        if self.cursor == self.focus_state and self.reviewed is None:
            self._take(action)
        else:
            self.draw()

    def pointed(self, spot: Spot, gesture: str) -> None:
        is_playing = self.reviewed is None and (self.is_bandit or not self.episode.is_over)
        action = self.action_leading_to(self.focus_state, spot) if gesture == "press" else None
        if is_playing and action is not None:
            self._take(action)
        else:
            self.draw()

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
        if self.is_bandit and self.board.scene:
            self._take(self.board.scene.action or 0)
        elif self.account and self.account.stars and self.game.next_level():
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
            del self.session.pulls[len(self.session.pulls) - bool(self.episode.moves) :]
            self.episode.undo()
            self._changed()

    def action_restart(self) -> None:
        self.session.restart()
        self.session.pulls.clear()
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
        self.board.act_out(None)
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

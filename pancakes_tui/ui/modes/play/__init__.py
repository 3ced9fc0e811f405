"""Play: what the keys do to an episode, and what it earns. `view.py` draws it."""

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.game.play.review import account
from pancakes_tui.game.session import Session
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.painter import Spot
from pancakes_tui.ui.modes.contest import SWEEP_FRAMES, SWEEP_SECONDS
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.modes.play.view import PlayView
from pancakes_tui.world.directions import MOVES, STOP


class Play(PlayView):
    BINDINGS = keys.bindings(*keys.BY_MODE["Play"])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_review_due = session.episode.is_recorded  # as soon as there is a solution

    def level_changed(self) -> None:
        """Draws up the account of a finished episode, and keeps its stars."""
        solution, episode = self.session.solution, self.episode
        self.account = account(solution, episode) if solution and episode.is_over else None
        if self.account and not episode.earned:
            award = words.award_for(self.account, episode, self.session.knows("Σ"))
            episode.earned = award, self.unscored, episode.mdp.gamma
            self.keep(award, self.unscored)
        if solution and self._is_review_due:
            self._is_review_due = False
            self.run_reel(SWEEP_FRAMES, SWEEP_SECONDS, self._review_the_worst)
        self.draw()

    solution_changed = level_changed

    def _review_the_worst(self) -> None:
        worst = self.account and self.account.worst
        if worst is not None or (self.episode.is_recorded and self.episode.moves):
            self._review_at(worst or 0)

    def _changed(self, step: Step | None = None) -> None:
        chosen = None if self.geometry.has_directions or not step else self.chosen
        self.follow()
        self.reviewed, self.is_hinting, self.chosen, self.reel = None, False, chosen, None
        is_watched = self.session.hides_solver or self.session.level.puzzle
        self._is_review_due = bool(step and step.ends and is_watched and not self.is_bandit)
        self.board.act_out(step)
        self.level_changed()

    def _take(self, action: int) -> None:
        session = self.session
        if self.is_bandit and self.episode.is_over and self.reviewed is None:
            session.restart()
        if self.episode.is_over or self.reviewed is not None:
            return
        self.episode.saw_solver |= session.saw_solver or not session.hides_solver
        self.episode.knew_answer |= session.is_spoiled
        self.episode.take(action)
        session.pulls += self.episode.moves[-1:] if self.is_bandit else []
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
        elif self.account and self.account.stars and self.onward:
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
        del self.session.pulls[len(self.session.pulls) - bool(self.episode.moves) :]
        self.episode.undo()
        self._changed()

    def action_restart(self) -> None:
        self.session.restart()
        self.session.pulls.clear()
        self._changed()

    def action_drop(self) -> None:
        if self.reviewed is not None and self.pinned is None:
            self.episode.go_back_to(self.reviewed)
        elif self.episode.mdp.has_actions[self.cursor]:
            self.session.restart(self.cursor, self.time)
        else:
            self.complain("an episode cannot start there")
            return
        self._changed()

    def action_hint(self) -> None:
        episode = self.episode
        if not episode.is_over and self.session.solution and self.reviewed is None:
            self.is_hinting = not self.is_hinting
            episode.hints |= {(episode.state, episode.time)} if self.is_hidden else set()
            self.draw()

    def action_solver(self) -> None:
        self.is_hinting, self.reviewed = False, self.reviewed if self.episode.is_over else None
        super().action_solver()

    def _review_at(self, index: int | None) -> None:
        self.follow()
        self.reviewed = None if index is None else max(0, min(index, len(self.episode.moves) - 1))
        self.chosen = None if self.reviewed is None else self.episode.moves[self.reviewed].action
        self.is_hinting = False
        self.board.act_out(None)
        self.draw()

    def action_review(self) -> None:
        if self.is_hidden:
            self.complain("with the solver hidden, the review comes at the end")
        elif self.episode.moves:
            self._review_at(0 if self.reviewed is None else None)

    def action_next(self) -> None:
        if self.episode.moves and not self.episode.is_over:
            self.complain("finish or restart this episode first, or open a level with o")
        else:
            super().action_next()

    def action_save(self) -> None:
        self.run_worker(self.game.saver.save_episode())

    def action_escape(self) -> None:
        self.reviewed = None
        super().action_escape()

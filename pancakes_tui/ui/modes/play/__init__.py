"""Play: move the robot, with the solver in sight or hidden, and then review the episode."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.widget import Widget

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import Account, account, advised
from pancakes_tui.game.play.story import advised_picture, pulls_of, reviewed_routes, trail_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import action_names, counted, number
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.painter import Spot
from pancakes_tui.ui.modes.contest import SWEEP_FRAMES, SWEEP_SECONDS, ContestMode
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.modes.play.play_panels import PlayPanels
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.directions import MOVES, STOP

CARD_MARGIN = 8  # lines of the side that the card leaves for the cursor's panel


class Play(ContestMode):
    BINDINGS = keys.bindings(*keys.BY_MODE["Play"])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts, self.path = Panel("facts"), Panel("path")
        self.reviewed: int | None = None  # the move under review
        self.is_hinting = False
        self.account: Account | None = None
        self._is_review_due = session.episode.is_recorded  # as soon as there is a solution

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.card, self.facts, self.path, self.inspector, self.backup)

    @property
    def episode(self) -> Episode:
        return self.session.episode

    @property
    def is_hidden(self) -> bool:
        return self.session.hides_solver and (self.is_bandit or not self.episode.is_over)

    @property
    def is_bandit(self) -> bool:
        """Its arms can be pulled again and again, though each pull may be an episode."""
        return self.geometry.kind == "arms"

    @property
    def unscored(self) -> str:
        """Why, if it is."""
        episode, session = self.episode, self.session
        if episode.was_placed:
            return "it was played elsewhere" if episode.is_recorded else "it began elsewhere"
        if session.kind_of_play != "walk":
            return "this level is not a walk"
        is_seeing = not episode.is_over and (session.saw_solver or not session.hides_solver)
        return session.why_unscored(episode.saw_solver or is_seeing)

    @property
    def views(self) -> tuple[str, ...]:
        return ("plain", "states") if self.is_hidden else super().views

    @property
    def has_backup(self) -> bool:
        return super().has_backup and self.session.knows("q") and not self.is_hidden

    @property
    def _in_focus(self) -> Episode | Step:
        return self.episode if self.reviewed is None else self.episode.moves[self.reviewed]

    @property
    def focus_state(self) -> int:
        return self.episode.start if self.is_bandit else self._in_focus.state

    @property
    def focus_time(self) -> int:
        return min(self._in_focus.time, self.horizon - 1)

    @property
    def time_words(self) -> str:
        if self.pinned_time is None and self._in_focus.time == self.horizon:
            return "time is up"
        return f"t = {self.time}, {counted(self.horizon - self.time, 'step')} left"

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

    def hints(self) -> str:
        solver = self.solver_hint
        if self.is_bandit and self.reviewed is None:
            return f"←→ choose|Enter pull|{solver}|r start again|v view|o levels"
        if self.episode.is_over:
            if self.account and self.account.stars and self.onward:
                onward = "Enter go on|r again"
            else:
                onward = "Enter again"
            review = "e review" if self.reviewed is None else "g retry from here|←→ moves"
            return f"{onward}|{review}|0 map|v view|^S save|o levels"
        if self.reviewed is not None:
            return "←→ moves|e back to the game|g retry from here|v view|r restart"
        mdp = self.episode.mdp
        offered = action_names(mdp.actions, mdp.offered[self.episode.state])
        moves = "←↑→↓ move|Space stay" if "stay" in offered else "←↑→↓ move"
        if len(offered) == 1:
            moves = f"Space {offered[0][:12]}"
        elif not self.geometry.has_directions:
            moves = "↑↓ choose|Enter take"
        if self.is_hidden:
            return f"{moves}|{solver}|b hint −★|u undo|0 map|r restart|Tab outcomes|hjkl inspect"
        return f"{moves}|hjkl inspect|v view|u undo|0 map|{solver}|o levels|b hint|r restart|[] γ"

    def draw_body(self) -> None:
        episode = self.episode
        session = self.session
        optimum = None if self.is_hidden else self.optimum
        action = self._inspect(optimum)
        picture = (
            advised_picture(optimum, session.knows("v"), session.knows("q")) if optimum else None
        )
        if picture and self.reel and session.hides_solver:
            picture = picture.swept(self.reel.share)
        self.draw_board(picture, action, robot=self.focus_state, **self._story(action))
        panels = PlayPanels(session, self.reviewed, self.is_hidden)
        is_unscored = session.document.shipped_name and self.unscored
        self.facts.show(panels.facts, "Episode · unscored" if is_unscored else "Episode")
        if self.reviewed is None:
            title = "S₀ A₀ R₁ S₁ …" if session.knows("S") else "The way so far"
            self.path.show(partial(words.trajectory, self.geometry, episode), title)
            self.tell("Lesson", *panels.story(self.is_hinting, self.game.is_ascii))
        else:
            self.path.show(panels.review, "Review")
            is_worst = self.account and self.account.worst == self.reviewed
            self.tell(
                "Your worst move" if is_worst else "This move", *panels.move_story(self.reviewed)
            )
        self.set_class(self.reviewed is not None, "reviewing")
        self._draw_card()

    def _draw_card(self) -> None:
        """What was earned stands, even if γ is changed afterwards."""
        episode, room = self.episode, self.side_height - CARD_MARGIN
        if not (self.account and episode.earned) or self.reel or self.is_bandit:
            self.show_card(None, "", room)
            return
        award, unscored, gamma = episode.earned
        if gamma != episode.mdp.gamma:
            now = words.award_for(self.account, episode, self.session.knows("Σ"))
            award = award._replace(detail=f"But if γ were {episode.mdp.gamma:g}: {now.detail}")
        is_told = self.session.document.shipped_name or episode.is_recorded
        self.show_card(award, unscored if is_told else "", room)

    def _inspect(self, optimum: Solution | None) -> int:
        """Gives the action that is selected, which in a puzzle gives nothing away."""
        mdp, state, session, moves = self.episode.mdp, self.cursor, self.session, self.episode.moves
        best = advised(optimum)[state] if optimum else None
        is_neutral = best is None or (session.level.puzzle and state == self.episode.state)
        action = self.action_in(
            mdp, state, (moves[-1].action if moves else None) if is_neutral else best
        )
        inspection = Inspection(
            self.geometry,
            mdp,
            state,
            action,
            in_words=not session.knows("q"),
            has_formula=session.knows("Σ"),
        )
        if optimum is None and self.is_bandit:
            self.inspector.show_text("What each arm pays is hidden.", title="rules")
        elif optimum is None:
            self.inspect(inspection, "rules")
        else:
            value = (
                f"{'v* =' if session.knows('v') else 'its value is'} {number(optimum.v[state], 3)}"
            )
            inspection = replace(inspection, q=optimum.q[state], best=best, v_next=optimum.v_next)
            self.inspect(
                inspection,
                "q*" if session.knows("q") else "Q-values",
                value * bool(mdp.exists[state]),
            )
        return action

    def _story(self, action: int) -> dict[str, Any]:
        """What the board shows of the episode, as fields of its `Scene`."""
        episode, solution, geometry = self.episode, self.session.solution, self.geometry
        is_reviewing, robot, badges = self.reviewed is not None, self.focus_state, dict[int, str]()
        story: dict[str, Any] = {"routes": [trail_of(episode.moves)], "badges": badges}
        if not is_reviewing and episode.moves and geometry.slip_of(episode.moves[-1]):
            badges[episode.moves[-1].state] = "💫"
        if solution and (is_reviewing or episode.is_over) and not (self.reel or self.is_hidden):
            story["routes"], story["notes"] = reviewed_routes(
                solution, geometry, episode, self.reviewed
            )
        elif not episode.is_over:
            story["chances"] = self.chances(episode.mdp, action)
        if solution and (is_reviewing or self.is_hinting):
            story["advice"] = advised(solution.at(self.focus_time))[robot]
        if solution and self.is_hinting and geometry.has_directions:
            reached = episode.mdp.outcomes(robot, int(story["advice"].argmax()))[0].next_state
            badges |= {reached: "💡"} if reached != robot else {}
        if self.is_bandit and (pulls := self.session.pulls):
            story |= {"pulls": pulls_of(pulls, episode.mdp.n_actions), "last_pull": pulls[-1]}
        return story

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

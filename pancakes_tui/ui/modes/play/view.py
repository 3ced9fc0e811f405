"""What Play shows: the board, the panels, the result card and the footer."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.widget import Widget

from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import Account, advised
from pancakes_tui.game.play.story import advised_picture, pulls_of, reviewed_routes, trail_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import action_names, counted, number
from pancakes_tui.ui.modes.contest import ContestMode
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.modes.play.play_panels import PlayPanels
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import Panel

CARD_MARGIN = 8  # lines of the side that the card leaves for the cursor's panel


class PlayView(ContestMode):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts, self.path = Panel("facts"), Panel("path")
        self.reviewed: int | None = None  # the move under review
        self.is_hinting = False
        self.account: Account | None = None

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
        episode, session = self.episode, self.session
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

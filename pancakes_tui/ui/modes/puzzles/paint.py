"""Paint arrows, and let a hundred robots follow them."""

from dataclasses import replace
from typing import Any

from pancakes_tui.engine.model.bellman import NO_ACTION
from pancakes_tui.game.edit.painting import wrong_choices
from pancakes_tui.game.puzzles.paint import ROBOTS, PaintAttempt
from pancakes_tui.game.scene import Layout, Note, Picture, Scene, picture_of
from pancakes_tui.notation import counted
from pancakes_tui.ui.board.sprites import ROBOT
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.world.directions import MOVES

TICK_SECONDS = 0.22


class PaintMode(PuzzleMode[PaintAttempt]):
    ATTEMPT, HINTS = PaintAttempt, "←↑→↓ paint|hjkl cell|Enter run"

    def draw_puzzle(self) -> None:
        attempt, mdp = self.attempt, self.attempt.mdp
        arrows, story = attempt.painting.arrows(attempt.level), dict[str, Any]()
        picture = Picture("your arrows", attempt.optimum.v, mdp.has_actions, best=arrows)
        if attempt.values and not self.reel:
            picture = replace(picture_of(attempt.values), best=arrows)
        if self.shows_solver and not self.reel:
            story = {"marked": wrong_choices(arrows, attempt.optimum.best), "mark": "✗"}
        if self.is_open and self.shows_solver:
            picture = picture_of(attempt.optimum)
        if attempt.crowd:
            crowd = attempt.crowd[min(self.reel.frame, len(attempt.crowd) - 1) if self.reel else -1]
            story["notes"] = {s: Note(f"{ROBOT}{n}", "robot", str(n)) for s, n in crowd.items()}
            story["tints"] = {
                s: ("robot", 0.2 + 0.6 * n / ROBOTS) for s, n in crowd.items() if mdp.has_actions[s]
            }
        action = self.action_in(mdp, self.cursor, arrows[self.cursor])
        if self.is_open and arrows[self.cursor].any():
            story["chances"] = self.chances(mdp, action)
        layout: Layout = "values" if self.shows_solver and not self.reel else "arrows"
        cursor = None if self.reel else self.cursor
        scene = Scene(
            self.geometry, layout, picture, self.cursor, cursor=cursor, action=action, **story
        )
        self.show_scene(scene, picture.v_name)
        inspection = Inspection(self.geometry, mdp, self.cursor, action)
        if attempt.values and not self.reel:
            q, best = attempt.optimum.q[self.cursor], attempt.optimum.best[self.cursor]
            inspection = replace(inspection, q=q, best=best, v_next=attempt.optimum.v_next)
        if self.is_open:
            title = f"{counted(attempt.blanks, 'blank')} left"
        else:
            title = f"q* at {self.geometry.label(self.cursor)}"
        self.show_task(title, lambda easel: inspection.lines(easel.width, easel.height))

    def afterwards(self) -> str:
        return "←↑→↓ inspect|"

    def action_move(self, name: str) -> None:
        """It paints, and goes on the way that the arrow points, so a path can be drawn at a go."""
        mdp, action = self.session.level.mdp(), self.geometry.action_for(name)
        if self.is_open and action is not None and mdp.offered[self.cursor, action]:
            self.attempt.paint(self.cursor, action)
        ahead = self.geometry.neighbour(self.cursor, MOVES[name][0], -MOVES[name][1])
        if mdp.has_actions[ahead] or not (self.is_open and mdp.has_actions[self.cursor]):
            super().action_move(name)
        self.draw()

    def act(self, action: int) -> None:
        if self.is_open:
            self.attempt.paint(self.cursor, action)
        self.draw()

    def action_erase(self) -> None:
        self.act(NO_ACTION)

    def submit(self) -> None:
        self.attempt.run()
        ticks = len(self.attempt.crowd)
        self.run_reel(ticks, min(TICK_SECONDS, 5 / ticks))

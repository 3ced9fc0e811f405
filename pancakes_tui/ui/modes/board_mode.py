"""A mode with a board, a cursor on it, and the cursor's panel."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from rich.text import Text
from textual.strip import Strip

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.game.scene import VIEWS, Layout, Picture, Scene
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number
from pancakes_tui.ui import keys
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.board.painter import Easel, Spot
from pancakes_tui.ui.modes.framed import FramedMode
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import Lines, Panel, cycled
from pancakes_tui.world.geometry import Geometry

BACKUP = "backup"  # a view of the cursor's state alone


class BoardMode(FramedMode):
    BINDINGS = keys.bindings(*keys.BOARD)

    def __init__(self, session: Session, prefers_overview: bool = False) -> None:
        super().__init__(session, prefers_overview)
        self.inspector, self.backup = Panel("inspector"), Panel("backup")
        # Each is None for as long as it follows the robot.
        self.pinned: int | None = None
        self.pinned_time: int | None = None
        self.chosen: int | None = None
        self._by_mouse = False
        self._resting: int | None = None  # where the cursor goes back to when the mouse leaves
        self._backup_lines: Lines = lambda width, height: []

    @property
    def has_backup(self) -> bool:
        return self.is_towering

    @property
    def geometry(self) -> Geometry:
        return self.session.level.geometry

    @property
    def focus_state(self) -> int:
        """Where the cursor is until the user moves it."""
        return self.session.level.mdp().first_start

    @property
    def focus_time(self) -> int:
        return 0

    @property
    def cursor(self) -> int:
        return self.focus_state if self.pinned is None else self.geometry.entered(self.pinned)

    @property
    def shown(self) -> int:
        """A state of the slice in view. The cursor's is another if it stands on an item."""
        return self.focus_state if self.pinned is None else self.pinned

    @property
    def time(self) -> int:
        return self.focus_time if self.pinned_time is None else self.pinned_time

    @property
    def horizon(self) -> int:
        return self.session.level.horizon or 1

    @property
    def time_words(self) -> str:
        return f"t = {self.time}"

    @property
    def views(self) -> tuple[str, ...]:
        return (*VIEWS[:3], BACKUP, *VIEWS[3:])

    @property
    def view(self) -> str:
        return self.session.view if self.session.view in self.views else self.views[0]

    @property
    def optimum(self) -> Solution | None:
        """At the time step in view."""
        solution = self.session.solution
        return solution and solution.at(min(self.time, (solution.mdp.horizon or 1) - 1))

    def follow(self) -> None:
        self.pinned = self.pinned_time = self.chosen = self._resting = None

    def action_in(self, mdp: MDP, state: int, preferred: Bools | int | None = None) -> int:
        """The action that the user chose if it is offered here, or else the most telling one."""
        offered = mdp.offered[state]
        favourite = int(preferred.argmax()) if isinstance(preferred, np.ndarray) else preferred
        usable = [a for a in (self.chosen, favourite) if a is not None and a < len(offered)]
        return next((a for a in usable if offered[a]), int(offered.argmax()))

    def chances(self, mdp: MDP, action: int | None) -> dict[int, float]:
        """Where the action may land, unless that is just where it points."""
        geometry, state, chances = self.geometry, self.cursor, defaultdict[int, float](float)
        if action is None or not mdp.offered[state, action]:
            return {}
        for outcome in mdp.outcomes(state, action):
            chances[outcome.next_state] += outcome.probability
        aims = (geometry.action_towards(state, geometry.beside(other, state)) for other in chances)
        is_plain = [*aims] == [action] or [*chances] == [state]
        return {} if is_plain else chances

    def _title(self, layout: Layout, picture: Picture | None) -> str:
        title = {"plain": "map", "states": "state numbers"}.get(layout, "no values yet")
        notes = [self.geometry.slice_words(self.shown), self.time_words * (self.horizon > 1)]
        if picture is not None and layout not in ("plain", "states"):
            arrows = f"policy of {picture.q_name or picture.v_name}"
            title = {"q": picture.q_name, "arrows": arrows}.get(layout, picture.v_name)
            notes.append(picture.note)
        return " · ".join(filter(None, [title, *notes]))

    def draw_board(
        self, picture: Picture | None, action: int | None, robot: int | None = None, **more: Any
    ) -> None:
        geometry, view = self.geometry, self.view
        layout: Layout = view if view in VIEWS else "values"
        if layout == "q" and (picture is None or picture.q is None):
            layout = "values"
        # The board must not slide about under the mouse.
        scrolls = not (self._by_mouse and self.pinned is not None)
        robot = None if robot is None else geometry.beside(robot, self.shown)
        scene = Scene(
            geometry, layout, picture, self.shown, scrolls, robot, self.cursor, action, **more
        )
        self.show_scene(scene, self._title(layout, picture))

    def show_scene(self, scene: Scene, title: str) -> None:
        geometry, view = self.geometry, self.view
        self.share_width(scene)
        self.backup.display = self.has_backup and view != BACKUP
        if self.backup.is_attached and self.backup.display:
            self.backup.show(self._backup_lines, "Backup")
        if view == BACKUP:
            self.board.draw_other(
                scene, self._backup_lines, f"backup of {geometry.label(self.cursor)}"
            )
        else:
            self.board.draw(scene, title)

    def inspect(self, inspection: Inspection, name: str, summary: str = "") -> None:
        def backup(width: int, height: int) -> list[Strip]:
            from pancakes_tui.ui.widgets.backup import Backup

            easel = Easel(width, height, self.board.palette, self.game.is_ascii)
            return Backup(inspection, easel).lines(summary)

        place, self._backup_lines = self.geometry.label(inspection.state), backup
        self.inspector.show(inspection.lines, f"{name} at {place}", Text(summary, "ink"))

    def inspect_values(self, mdp: MDP, values: Values | None, arrows: Bools | None = None) -> int:
        """Explains the cursor's state by exact values, or by the rules alone. Gives the action."""
        state, of = self.cursor, "*" if arrows is None else "π"
        best = values.best[state] if isinstance(values, Solution) else None
        action = self.action_in(mdp, state, best if arrows is None else arrows)
        inspection = Inspection(self.geometry, mdp, state, action)
        if values is None:
            self.inspect(inspection, "rules")
        else:
            summary = f"v{of} = {number(values.v[state], 3)}" if mdp.exists[state] else ""
            inspection = replace(inspection, q=values.q[state], best=best, v_next=values.v_next)
            self.inspect(inspection, f"q{of}", summary)
        return inspection.action

    def action_cursor(self, right: int, down: int) -> None:
        """Where there are no states to go to, it chooses among the actions."""
        across, downwards = self.geometry.extends
        if (right and not across) or (down and not downwards):
            self.action_choose(right or down)
            return
        self.pinned = self._resting = self.geometry.neighbour(self.shown, right, down)
        self._by_mouse = False
        self.draw()

    def on_board_pointed(self, event: Board.Pointed) -> None:
        (state, action), geometry = event.spot, self.geometry
        if self.has_left or state >= geometry.n_states:
            return
        self.pinned, self._by_mouse = geometry.beside(state, self.shown), True
        self.chosen = self.chosen if action is None else action
        self._resting = self._resting if event.gesture == "hover" else self.pinned
        self.pointed(event.spot, event.gesture)

    def pointed(self, spot: Spot, gesture: str) -> None:
        if gesture == "press" and spot.action is not None:
            self.action_act(spot.action)
        else:
            self.draw()

    def on_board_left(self) -> None:
        if self._by_mouse and self.pinned is not None and not self.has_left:
            self.pinned = self._resting
            self.draw()

    def action_leading_to(self, robot: int, spot: Spot) -> int | None:
        """What a click asks of the robot: the move towards a cell, or the likeliest way there."""
        geometry, mdp = self.geometry, self.session.level.mdp()
        if spot.action is not None:
            return spot.action if spot.state == robot else None
        if geometry.has_directions:
            action = geometry.action_towards(robot, geometry.beside(spot.state, robot))
            return action if action is not None and mdp.offered[robot, action] else None
        chances = [mdp.p(robot, action)[spot.state] for action in range(mdp.n_actions)]
        return int(np.argmax(chances)) if any(chances) and spot.state != robot else None

    def action_act(self, action: int) -> None:
        """A click on one of the cursor's actions."""
        if not self.has_left and not self.session.fault():
            offered = self.session.level.mdp().offered[self.cursor]
            if action < len(offered) and offered[action]:
                self.act(action)

    def act(self, action: int) -> None:
        self.chosen = action
        self.draw()

    def action_choose(self, direction: int) -> None:
        offered = np.flatnonzero(self.session.level.mdp().offered[self.cursor]).tolist()
        current = self.board.scene and self.board.scene.action
        if current in offered:
            self.chosen = offered[(offered.index(current) + direction) % len(offered)]
            self.draw()

    def action_view(self, direction: int) -> None:
        self.session.view = cycled(self.views, self.view, direction)
        self.draw()

    def action_zoom(self) -> None:
        self.board.painters.next_zoom()
        self._by_mouse = False
        self.draw()

    def action_memory(self, direction: int) -> None:
        if (other := self.geometry.other_slice(self.shown, direction)) != self.shown:
            self.pinned = self._resting = other
            self.draw()

    def action_time(self, direction: int) -> None:
        self.pinned_time = (self.time + direction) % self.horizon
        self.draw()

    def action_escape(self) -> None:
        super().action_escape()
        self.follow()
        self.draw()

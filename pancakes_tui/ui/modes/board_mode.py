"""A mode with a board, a cursor on it, and the cursor's panel."""

from dataclasses import replace
from typing import Any

import numpy as np
from rich.text import Text

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.errors import MAX_STATES
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.game.scene import VIEWS, Layout, Picture, Scene
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number
from pancakes_tui.ui import keys
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.modes.mode import Mode
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.geometry import Geometry


class BoardMode(Mode):
    BINDINGS = keys.bindings(*keys.BOARD)

    def __init__(self, session: Session, prefers_overview: bool = False) -> None:
        super().__init__(session)
        self.board, self.inspector = Board(prefers_overview=prefers_overview), Panel("inspector")
        # Each is None for as long as it follows the robot.
        self.pinned: int | None = None
        self.pinned_time: int | None = None
        self.chosen: int | None = None
        self._by_mouse = False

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
        return self.focus_state if self.pinned is None else self.pinned

    @property
    def time(self) -> int:
        return self.focus_time if self.pinned_time is None else self.pinned_time

    @property
    def horizon(self) -> int:
        return self.session.level.horizon or 1

    @property
    def views(self) -> tuple[str, ...]:
        return VIEWS

    @property
    def view(self) -> str:
        return self.session.view if self.session.view in self.views else self.views[0]

    @property
    def optimum(self) -> Solution | None:
        """At the time step in view."""
        solution = self.session.solution
        return solution and solution.at(min(self.time, (solution.mdp.horizon or 1) - 1))

    def follow(self) -> None:
        self.pinned = self.pinned_time = self.chosen = None

    def action_in(self, mdp: MDP, state: int, preferred: Bools | int | None = None) -> int:
        """The action that the user chose if it is offered here, or else the most telling one."""
        offered = mdp.offered[state]
        favourite = int(preferred.argmax()) if isinstance(preferred, np.ndarray) else preferred
        usable = [a for a in (self.chosen, favourite) if a is not None and a < len(offered)]
        return next((a for a in usable if offered[a]), int(offered.argmax()))

    def draw_board(
        self, picture: Picture | None, action: int | None, robot: int | None = None, **more: Any
    ) -> None:
        geometry, view = self.geometry, self.view
        layout: Layout = view if view in VIEWS else "values"
        if layout == "q" and (picture is None or picture.q is None):
            layout = "values"
        title = {"plain": "map", "states": "state numbers"}.get(layout, "no values yet")
        if picture is not None and layout not in ("plain", "states"):
            arrows = f"policy of {picture.q_name or picture.v_name}"
            title = {"q": picture.q_name, "arrows": arrows}.get(layout, picture.v_name)
        if words := geometry.slice_words(self.cursor):
            title += f" · {words}"
        if self.horizon > 1:
            title += f" · t = {self.time}"
        if picture and picture.note and layout not in ("plain", "states"):
            title += f" · {picture.note}"
        # The side gives up a little room if that makes small cells wider.
        fit = [(self.size.width - side) // (geometry.shape[1] or 1) for side in (36, 32)]
        self.set_class(fit[0] < fit[1] <= 5, "cramped")
        # The board must not slide about under the mouse.
        scrolls = not (self._by_mouse and self.pinned is not None)
        scene = Scene(geometry, layout, picture, self.cursor, scrolls, cursor=self.cursor)
        robot = None if robot is None else geometry.beside(robot, self.cursor)
        self.board.draw(replace(scene, robot=robot, action=action, **more), title)

    def inspect(self, inspection: Inspection, name: str, summary: str = "") -> None:
        place = self.geometry.label(inspection.state)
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
        if right and not self.geometry.has_directions:
            self.action_choose(right)
            return
        self.pinned, self._by_mouse = self.geometry.neighbour(self.cursor, right, down), False
        self.draw()

    def on_board_pointed(self, event: Board.Pointed) -> None:
        if not self.has_left and event.state < self.geometry.n_states:
            self.pinned, self._by_mouse = event.state, True
            self.pointed(event.gesture)

    def pointed(self, gesture: str) -> None:
        self.draw()

    def action_choose(self, direction: int) -> None:
        offered = np.flatnonzero(self.session.level.mdp().offered[self.cursor]).tolist()
        current = self.board.scene and self.board.scene.action
        if current in offered:
            self.chosen = offered[(offered.index(current) + direction) % len(offered)]
            self.draw()

    def action_view(self, direction: int) -> None:
        self.session.view = self.views[(self.views.index(self.view) + direction) % len(self.views)]
        self.draw()

    def action_zoom(self) -> None:
        self.board.next_zoom()
        self._by_mouse = False
        self.draw()

    def action_memory(self, direction: int) -> None:
        if (geometry := self.geometry).n_places < geometry.n_states <= MAX_STATES:
            self.pinned = (self.cursor + direction * geometry.n_places) % geometry.n_states
            self.draw()

    def action_time(self, direction: int) -> None:
        self.pinned_time = (self.time + direction) % self.horizon
        self.draw()

    def action_escape(self) -> None:
        super().action_escape()
        self.follow()
        self.draw()

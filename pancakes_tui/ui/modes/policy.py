"""Policy: paint an arrow on each cell, and see what the policy is worth."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual import work
from textual.widget import Widget

from pancakes_tui.engine.arrays import Bools
from pancakes_tui.engine.errors import PancakesError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.model.bellman import NO_ACTION
from pancakes_tui.engine.model.values import Values
from pancakes_tui.game.edit.painting import Painting, wrong_choices
from pancakes_tui.game.scene import Picture, picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number
from pancakes_tui.study.marking import shortfall
from pancakes_tui.ui import keys
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.widgets.dialogs import Menu
from pancakes_tui.ui.widgets.panel import Panel, figure, spread
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.level import Level

ADVICE = (
    "Choose an action for each state; where it is blank, the robot acts at random. ✗ marks a "
    "choice that is not optimal. Press i again and again: that is policy iteration."
)


class Worth(NamedTuple):
    values: Values
    arrows: Bools


def _worth(level: Level, painting: Painting) -> Worth:
    values = evaluate(level.mdp(), painting.policy(level))
    _ = values.q
    return Worth(values, painting.arrows(level))


class Policy(BoardMode):
    NAME = "Policy"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.facts = Panel("facts")
        self.history = session.sketch.history
        self.worth: Worth | None = None
        self.trouble = ""

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.facts, self.inspector, self.backup)

    def level_changed(self) -> None:
        self._evaluate()
        self.draw()

    @work(exclusive=True)
    async def _evaluate(self, change: Callable[[], Painting] | None = None) -> None:
        self.game.keep_draft()
        self.show_busy("")
        slow = self.later(0.25, self._forget)
        try:
            if change:
                self.history.do(await in_background(change, self.show_busy))
            job = partial(_worth, self.session.level, self.history.now)
            self.worth, self.trouble = await in_background(job, self.show_busy), ""
        except PancakesError as error:
            self.worth, self.trouble = None, str(error)
        finally:
            slow.cancel()
        self.busy = ""
        self.draw()

    def _forget(self) -> None:
        self.worth, self.busy = None, "evaluating…"
        self.draw()

    def hints(self) -> str:
        sets = "←↑→↓ set arrow" if self.geometry.has_directions else "Tab choose|Enter set"
        return f"{sets}|hjkl cursor|i improve|m start over|u undo|^S save|v view|Del blank"

    def draw_body(self) -> None:
        mdp, optimum, worth = self.session.level.mdp(), self.optimum, self.worth
        values = worth and worth.values.at(self.time)
        arrows = worth.arrows if worth else self.history.now.arrows(self.session.level)
        action = self.inspect_values(mdp, values, arrows[self.cursor])
        if values:
            picture = replace(picture_of(values), best=arrows)
        else:
            picture = Picture("vπ", np.full(mdp.n_states, np.nan), mdp.has_actions, best=arrows)
        wrong = wrong_choices(arrows, optimum.best) if optimum else None
        self.draw_board(picture, action, marked=wrong, mark="✗", chances=self.chances(mdp, action))
        self.facts.show(partial(self._facts, wrong), "Your policy")
        trouble = self.trouble or self.session.trouble
        self.tell("Paint a policy", Text(trouble, "bad") if trouble else Text(ADVICE, "dim"))

    def _facts(self, wrong: Bools | None, width: int, height: int) -> list[Text]:
        solution, value = self.session.solution, self.worth and self.worth.values.start_value
        lines = [figure("from the start", "…" if value is None else number(value, 3))]
        if solution and value is not None and wrong is not None:
            gap = shortfall(solution, value)
            praise = Text("" if gap else "✓ optimal", "good")
            lines.append(figure("the optimum   ", number(solution.start_value, 3)))
            lines.append(spread(figure("gap           ", number(gap, 3)), praise, width))
            lines.append(figure("wrong choices ", f"{int(wrong.sum()):,}"))
        return lines

    def _set(self, action: int) -> None:
        self.history.do(self.history.now.with_action(self.cursor, action))
        self.chosen = None
        self._evaluate()

    def action_move(self, name: str) -> None:
        mdp, (east, north) = self.session.level.mdp(), MOVES[name]
        action = self.geometry.action_for(name)
        if not self.geometry.has_directions:
            self.action_cursor(east, -north)
        elif action is not None and mdp.offered[self.cursor, action]:
            self._set(action)
        else:
            self.complain(f"{name} is not offered here")

    def action_take(self) -> None:
        if self.session.level.mdp().has_actions[self.cursor] and self.board.scene:
            self._set(self.board.scene.action or 0)

    def act(self, action: int) -> None:
        self._set(action)

    def action_erase(self) -> None:
        self._set(NO_ACTION)

    def action_improve(self) -> None:
        painting = self.history.now
        self._evaluate(partial(painting.improved, self.session.level, self.cursor, self.time))

    def action_method(self) -> None:
        level = self.session.level

        def chosen(kind: str | None) -> None:
            if kind == "Optimal" and (optimum := self.optimum):
                self.history.do(Painting.of(level, optimum.policy, self.cursor))
            elif kind == "Optimal":
                self.complain(self.session.trouble or "the solver has not finished yet")
            elif kind == "Random":
                self.history.do(Painting.random(level, self.session.rng, self.cursor))
            elif kind == "Blank":
                self.history.do(Painting.blank(level))
            self._evaluate()

        self.app.push_screen(Menu("Start from", ["Blank", "Random", "Optimal"]), chosen)

    def action_back(self) -> None:
        self.history.undo()
        self._evaluate()

    def action_redo(self) -> None:
        self.history.redo()
        self._evaluate()

    def action_escape(self) -> None:
        if self.busy:
            self.workers.cancel_node(self)
        self.busy = ""
        super().action_escape()

    def action_save(self) -> None:
        self.run_worker(self.game.saver.save_policy(self.session.sketch))

"""Edit: paint a level, and watch the solver follow."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import cast

from rich.cells import set_cell_size
from rich.text import Text
from textual.widget import Widget

from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.edit import editing
from pancakes_tui.game.scene import picture_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number, signed
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.glyphs import glyph_of
from pancakes_tui.ui.board.painter import Spot, clipped
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.modes.mode import GAMMAS, stepped
from pancakes_tui.ui.widgets.dialogs import Form
from pancakes_tui.ui.widgets.palette import on_click
from pancakes_tui.ui.widgets.panel import Panel, around, figure
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.tiles import Tile

FENCE = "fence"
COSTS = (0.01, 0.02, 0.03, 0.04, 0.06, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20)
STEP_REWARDS = (0, *COSTS, *(-cost for cost in COSTS))
# Old values stay up this long after an edit, so that a quick solve does not flicker.
GRACE_SECONDS = 0.25


class Edit(BoardMode):
    NAME = "Edit"
    BINDINGS = keys.bindings(*keys.BY_MODE[NAME])

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.brushes = Panel("brushes")
        self.brush, self.pinned = "#", 0
        self._lingering: Solution | None = None
        self._stroke: tuple[int, bool] = (0, False)  # the mouse's last cell; whether it has painted

    def body(self) -> Iterable[Widget]:
        return self.framed_by(self.brushes, self.inspector, self.backup)

    @property
    def level(self) -> GridLevel:
        return cast(GridLevel, self.session.level)

    @property
    def _brush_names(self) -> list[str]:
        return [*editing.brushes(self.level), FENCE]

    def follow(self) -> None:
        """The cursor is the brush, so it stays where it is."""
        self.pinned_time = self.chosen = None

    def hints(self) -> str:
        return "Space paint|Tab brush|p rules|u undo|^S save|F flips|T tile|A new|+- step reward"

    def draw_body(self) -> None:
        level, optimum = self.level, self.optimum
        shown = optimum or self._lingering
        action = None
        if shown:
            action = self.inspect_values(shown.mdp, shown)
        else:
            self.inspector.show_text(level.place_words(self.cursor), title=level.label(self.cursor))
        self.draw_board(picture_of(shown) if shown else None, action)
        self.brushes.show(self._brush_lines, "Brush")
        rules = Text(", ".join([*level.features(), f"step reward {number(level.step_reward)}"]))
        status = Text(self.session.trouble, "bad")
        if shown:
            status = figure("The start is worth", number(shown.start_value, 3))
            if shown.start_value == -float("inf"):
                status.append(": no ending can be reached for certain", "bad")
        self.tell("Rules", rules, status)

    def _brush_lines(self, width: int, height: int) -> list[Text]:
        tiles = editing.brushes(self.level)
        symbols, half = self._brush_names, width // 2
        cells = []
        for index, symbol in enumerate(symbols):
            tile = tiles.get(symbol, Tile(FENCE, "▐"))
            reward = "" if tile.reward is None else f" {signed(tile.reward)}"
            name = tile.called(symbol)
            glyph = set_cell_size(glyph_of(symbol, tile, 2, self.game.is_ascii), 2)
            name = clipped(name, max(1, half - 4 - len(reward)))  # or +10 would be cut to +1
            label = f"{'›' if symbol == self.brush else ' '}{glyph} {name}{reward}"
            style = "current" if symbol == self.brush else ""
            cells.append(Text(set_cell_size(label, half), style))
            cells[-1].stylize(on_click(f"screen.brush({index})"))
        rows = around(symbols.index(self.brush) // 2, (len(cells) + 1) // 2, height)
        return [Text.assemble(*cells[2 * row : 2 * row + 2]) for row in rows]

    def solution_changed(self) -> None:
        self._lingering = None
        self.draw()

    def _edit(self, level: GridLevel | None, joins_last: bool = False) -> None:
        if level is not None and level != self.level:
            self.session.document.history.do(level, joins_last)
            self._edited()

    def _edited(self) -> None:
        before, shown = self.level, self.optimum or self._lingering
        self.session.edited()
        level = self.level
        shape = attrgetter("width", "n_states", "origin", "action_names", "horizon")
        is_alike = shape(level) == shape(before)
        self._lingering = shown if is_alike else None
        if not is_alike:
            row, column = before.row_column(self.cursor)
            self.pinned = level.cell_at(min(row, level.height - 1), min(column, level.width - 1))
            self.follow()
        if self.brush not in self._brush_names:
            self.brush = "#"
        self.later(GRACE_SECONDS, self.solution_changed)
        self.game.solve()
        self.draw()

    def on_board_left(self) -> None:
        """The brush stays where the mouse left it."""

    def action_move(self, name: str) -> None:
        self.action_cursor(MOVES[name][0], -MOVES[name][1])

    def action_brush(self, index: int) -> None:
        symbols = self._brush_names
        self.brush = symbols[index % len(symbols)]
        self.draw()

    def action_choose(self, direction: int) -> None:
        self.action_brush(self._brush_names.index(self.brush) + direction)

    def action_paint(self) -> None:
        if self.brush == FENCE:
            self.action_fence("east")
        else:
            self._edit(editing.painted(self.level, self.cursor, self.brush))

    def action_erase(self) -> None:
        self._edit(editing.painted(self.level, self.cursor, "."))

    def action_fence(self, side: str) -> None:
        cell, (right, up) = self.cursor % self.level.n_places, MOVES[side]
        if (other := self.level.neighbour(cell, right, -up)) != cell:
            self._edit(editing.fenced(self.level, cell, other))

    def pointed(self, spot: Spot, gesture: str) -> None:
        """A drag is one edit. With the fence brush, it fences each side that it crosses."""
        level, cell = self.level, self.cursor % self.level.n_places
        last, has_painted = self._stroke if gesture == "drag" else (cell, False)
        if gesture != "hover":
            for here, there in editing.path(level, last % level.n_places, cell):
                if self.brush == FENCE:
                    level = editing.fenced(level, here, there)
                else:
                    level = editing.painted(level, there, self.brush)
        if gesture == "press" and self.brush != FENCE:
            level = editing.painted(level, cell, self.brush)
        self._stroke = cell, has_painted or level != self.level
        self._edit(level, joins_last=has_painted)
        self.draw()

    def action_gamma(self, direction: int) -> None:
        self._edit(replace(self.level, gamma=stepped(self.level.gamma, GAMMAS, direction)))

    def action_step_reward(self, direction: int) -> None:
        reward = stepped(self.level.step_reward, STEP_REWARDS, direction)
        self._edit(replace(self.level, step_reward=reward))

    def action_parameters(self) -> None:
        fields, read = editing.rules_form(self.level), partial(editing.with_rules, self.level)
        self.app.push_screen(Form("Rules", fields, read), self._edit)

    def action_flips(self) -> None:
        from pancakes_tui.ui.widgets.flips import Flips

        if fault := self.session.fault():
            self.complain(fault)
        else:
            self.app.push_screen(Flips(self.level), self._edit)

    def action_tile(self, is_new: bool = False) -> None:
        symbol = "" if is_new or self.brush == FENCE else self.brush
        fields = editing.tile_form(symbol, editing.brushes(self.level).get(symbol, Tile()))

        def apply(result: tuple[GridLevel, str] | None) -> None:
            if result:
                level, self.brush = result
                self._edit(level)

        self.app.push_screen(Form("Tile", fields, partial(editing.with_tile, self.level)), apply)

    def action_back(self) -> None:
        self.session.document.history.undo()
        self._edited()

    def action_redo(self) -> None:
        self.session.document.history.redo()
        self._edited()

    def action_save(self, renaming: bool = False) -> None:
        self.run_worker(self.game.saver.save_level(renaming))

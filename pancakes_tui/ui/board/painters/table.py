"""A level that is not a grid, drawn as a table with a row for each state."""

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import Notation, action_names, notation_for
from pancakes_tui.ui.board.painter import Drawing, Easel, Painter, Spot, clipped, scrolled
from pancakes_tui.ui.board.sprites import ROBOT
from pancakes_tui.ui.widgets.palette import ink_on, style_of
from pancakes_tui.ui.widgets.panel import around

NUMBER_WIDTH = 8  # columns for a number and its star


def _fit(text: str, width: int) -> str:
    return set_cell_size(clipped(text, width), width)


def _right(text: str, width: int) -> str:
    spare = width - cell_len(text)
    return " " * spare + text if spare > 0 else " " + _fit(text, width - 1)


class TablePainter(Painter):
    def __init__(self) -> None:
        self._rows = range(0)

    def _spot_at(self, x: int, y: int) -> Spot | None:
        return Spot(self._rows[y - 1]) if 1 <= y <= len(self._rows) else None

    def draw(self, scene: Scene, easel: Easel) -> Drawing:
        mdp, layout, (width, height, palette, _) = scene.geometry.mdp, scene.layout, easel
        visible = max(1, min(mdp.n_states, height - 1))
        top = min(self._rows.start, mdp.n_states - visible)
        top = scrolled(top, scene.shown, visible, mdp.n_states) if scene.scrolls else top
        self._rows = range(top, top + visible)
        names = [f"{s} {mdp.name(s)}" if layout == "states" else mdp.name(s) for s in self._rows]
        name_width = max(5, min(max(map(cell_len, names)), width // 3)) + 1
        picture = scene.numbers
        has_v = picture is not None and layout != "arrows"
        has_choice = mdp.n_actions > 1
        room = width - 4 - name_width - NUMBER_WIDTH * has_v
        actions = range(0)
        column = max(NUMBER_WIDTH, min(max(map(cell_len, mdp.actions)) + 2, room // mdp.n_actions))
        if picture is not None and picture.q is not None and has_v and has_choice:
            fitting = room // column
            keeps_best = layout == "values" and fitting < mdp.n_actions
            actions = around(scene.action or 0, mdp.n_actions, fitting - keeps_best)
        room -= column * len(actions)
        last = ""
        if has_choice and room > 5 and (picture is None or picture.best is not None):
            last = "actions" if picture is None else "best"

        def written(text: str, ink: str = "ink") -> Segment:
            return Segment(text, style_of(palette[ink], palette["paper"]))

        def on(ground: str, text: str, is_bold: bool = True) -> Segment:
            return Segment(text, style_of(ink_on(ground), ground, is_bold))

        write = Notation(0)
        if picture is not None:
            v = picture.v[self._rows][picture.acts[self._rows]]
            q = np.zeros(0) if picture.q is None else picture.q[self._rows][:, actions]
            write = notation_for(np.append(v, q), NUMBER_WIDTH - 2)

        titles = [_right(picture.v_name, NUMBER_WIDTH - 1) + " "] if picture and has_v else []
        titles += [_right(mdp.actions[action], column - 1) + " " for action in actions]
        header = f"    {_fit('state', name_width)}{''.join(titles)} {last}"
        strips = [Strip([written(header, "dim")])]
        for state, name in zip(self._rows, names, strict=True):
            is_marked = scene.marked is not None and scene.marked[state]
            sign = scene.badges.get(state, "") or (ROBOT if state == scene.robot else "")
            has_cursor = state == scene.cursor
            row = [
                on(palette["accent"], scene.mark) if is_marked else written(" "),
                Segment(_fit(sign, 2) + ("›" if has_cursor else " "), palette.plain),
                on(
                    palette["cursor" if has_cursor else "paper"], _fit(name, name_width), has_cursor
                ),
            ]
            listed = mdp.offered[state]
            if picture is not None:
                is_known = picture.coloured[state]
                best = listed & (False if picture.best is None else picture.best[state]) & is_known
                acts = picture.acts[state]
                cells = [(picture.v[state], acts, False)] if has_v else []
                if picture.q is not None:
                    cells += [(picture.q[state, a], listed[a] and acts, best[a]) for a in actions]
                for index, (value, exists, is_best) in enumerate(cells):
                    if exists and is_known:
                        ground = palette.heat_of(value, picture.span)[0]
                    else:
                        ground = palette["floor"]
                    text = write(value) if exists else ""
                    text = text.rjust((column if index else NUMBER_WIDTH) - 1) + (
                        "★" if is_best else " "
                    )
                    row.append(on(ground, text, bool(is_best or (index == 0 and has_v))))
                listed = best
            if state == scene.robot and scene.advice is not None:
                row.append(
                    written(f" {', '.join(action_names(mdp.actions, scene.advice))}", "accent")
                )
            elif not mdp.has_actions[state]:
                row.append(written(" end", "dim"))
            elif last:
                text = _fit(", ".join(action_names(mdp.actions, listed)), room - 1)
                row.append(Segment(f" {text}", palette.plain))
            strips.append(Strip(row))
        return Drawing(strips, self._spot_at, write.unit, visible < mdp.n_states)

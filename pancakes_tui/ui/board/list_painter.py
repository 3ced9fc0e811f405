"""A level that is not a grid, drawn as a table with a row for each state."""

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from pancakes_tui.game.scene import Scene
from pancakes_tui.notation import action_names, squeezed
from pancakes_tui.ui.board.grid_painter import scrolled
from pancakes_tui.ui.board.looks import ROBOT
from pancakes_tui.ui.widgets.palette import FLOOR, PAPER, Palette, heat_steps
from pancakes_tui.ui.widgets.panel import around

NUMBER_WIDTH = 8  # columns for a number and its star


def _fit(text: str, width: int) -> str:
    is_long = cell_len(text) > width
    return set_cell_size(text, width - 1) + "…" if is_long else set_cell_size(text, width)


def _right(text: str, width: int) -> str:
    spare = width - cell_len(text)
    return " " * spare + text if spare > 0 else " " + _fit(text, width - 1)


class ListPainter:
    def __init__(self) -> None:
        self._rows = range(0)

    def state_at(self, x: int, y: int) -> int | None:
        return self._rows[y - 1] if 1 <= y <= len(self._rows) else None

    def is_partial(self, scene: Scene, width: int, height: int) -> bool:
        return bool(scene.geometry.n_places >= height > 0)

    def lines(self, scene: Scene, palette: Palette, width: int, height: int) -> list[Strip]:
        mdp, layout = scene.geometry.mdp, scene.layout
        visible = max(1, min(mdp.n_states, height - 1))
        top = min(self._rows.start, mdp.n_states - visible)
        top = scrolled(top, scene.shown, visible, mdp.n_states) if scene.scrolls else top
        self._rows = range(top, top + visible)
        names = [f"{s} {mdp.name(s)}" if layout == "states" else mdp.name(s) for s in self._rows]
        name_width = max(5, min(max(map(cell_len, names)), width // 3)) + 1
        picture = None if layout in ("plain", "states") else scene.picture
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

        def written(text: str, role: str = "text") -> Segment:
            return Segment(text, palette.cell(PAPER, False, role))

        titles = [_right(picture.v_name, NUMBER_WIDTH - 1) + " "] if picture and has_v else []
        titles += [_right(mdp.actions[action], column - 1) + " " for action in actions]
        header = f"    {_fit('state', name_width)}{''.join(titles)} {last}"
        strips = [Strip([written(header, "faint")])]
        for state, name in zip(self._rows, names, strict=True):
            is_marked = scene.marked is not None and scene.marked[state]
            sign = scene.badges.get(state, "") or (ROBOT if state == scene.robot else "")
            has_cursor = state == scene.cursor
            row = [
                written(scene.mark, "lit") if is_marked else written(" "),
                Segment(_fit(sign, 2) + ("›" if has_cursor else " "), palette.plain),
                written(_fit(name, name_width), "cursor" if has_cursor else "text"),
            ]
            listed = mdp.offered[state]
            if picture is not None:
                best = np.zeros_like(listed) if picture.best is None else picture.best[state]
                acts, q = picture.acts[state], picture.q
                cells = [(picture.v[state], acts, False)] if has_v else []
                if q is not None:
                    cells += [(q[state, a], listed[a] and acts, best[a]) for a in actions]
                for index, (value, exists, is_best) in enumerate(cells):
                    ground = int(heat_steps(np.array(value), picture.span)) if exists else FLOOR
                    text = squeezed(value, NUMBER_WIDTH - 2) if exists else ""
                    text = text.rjust((column if index else NUMBER_WIDTH) - 1) + (
                        "★" if is_best else " "
                    )
                    role = "strong" if is_best or (index == 0 and has_v) else "text"
                    row.append(Segment(text, palette.cell(ground, index % 2 == 1, role)))
                listed = best
            if state == scene.robot and scene.advice is not None:
                row.append(written(f" {', '.join(action_names(mdp.actions, scene.advice))}", "lit"))
            elif not mdp.has_actions[state]:
                row.append(written(" end", "faint"))
            elif last:
                text = _fit(", ".join(action_names(mdp.actions, listed)), room - 1)
                row.append(Segment(f" {text}", palette.plain))
            strips.append(Strip(row))
        return strips

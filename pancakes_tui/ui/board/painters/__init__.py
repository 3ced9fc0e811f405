"""A painter for each kind of geometry, and the choice among them."""

from importlib import import_module

from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.painter import Easel, Painter
from pancakes_tui.ui.board.painters.grid import GridPainter

# The module of each, which is imported only when it is needed, to keep the first frame early.
MODULES = {"map": "axes", "graph": "graph", "line": "line", "arms": "arms", "list": "table"}


class Painters:
    def __init__(self, prefers_overview: bool = False) -> None:
        self._made: dict[str, Painter] = {"grid": GridPainter(prefers_overview)}
        self._zoom = 0

    def of_kind(self, kind: str) -> Painter:
        if kind not in self._made:
            module = import_module(f"{__name__}.{MODULES[kind]}")
            self._made[kind] = getattr(module, f"{MODULES[kind].title()}Painter")()
        self._made[kind].zoom = self._zoom
        return self._made[kind]

    def next_zoom(self) -> None:
        """Cells of another size, or for a level with no cells, another way to draw it."""
        self._zoom += 1

    def choose(self, scene: Scene, easel: Easel) -> Painter:
        kind, has_cells = scene.geometry.kind, all(scene.geometry.extends)
        painters = map(
            self.of_kind, [kind] if has_cells else dict.fromkeys([kind, "list", "graph"])
        )
        able = [painter for painter in painters if painter.suits(scene, easel)]
        return able[self._zoom % len(able)] if able else self.of_kind("list")

"""A painter for each kind of geometry, and the choice among them."""

from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.painter import Easel, Painter
from pancakes_tui.ui.board.painters.arms import ArmsPainter
from pancakes_tui.ui.board.painters.axes import AxesPainter
from pancakes_tui.ui.board.painters.graph import GraphPainter
from pancakes_tui.ui.board.painters.grid import GridPainter
from pancakes_tui.ui.board.painters.lattice import ZOOMS
from pancakes_tui.ui.board.painters.line import LinePainter
from pancakes_tui.ui.board.painters.table import TablePainter


class Painters:
    def __init__(self, prefers_overview: bool = False) -> None:
        self._lattices = {
            "grid": GridPainter(prefers_overview),
            "map": AxesPainter(),
        }
        self.by_kind: dict[str, Painter] = {
            **self._lattices,
            "graph": GraphPainter(),
            "line": LinePainter(),
            "arms": ArmsPainter(),
            "list": TablePainter(),
        }
        self._zoom = 0

    def next_zoom(self) -> None:
        """Cells of another size, or for a level with no cells, another way to draw it."""
        self._zoom += 1
        for painter in self._lattices.values():
            painter.zoom = self._zoom % len(ZOOMS)

    def choose(self, scene: Scene, easel: Easel) -> Painter:
        kind = scene.geometry.kind
        kinds = [kind] if kind in self._lattices else dict.fromkeys([kind, "list", "graph"])
        able = [self.by_kind[one] for one in kinds if self.by_kind[one].suits(scene, easel)]
        return able[self._zoom % len(able)] if able else self.by_kind["list"]

"""The colours of a figure."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from pancakes_tui.notation import fixed, shared_decimals

WALL_COLOUR, PAPER_COLOUR, INK = "#3b3b44", "#f4f1ea", "#16161d"


class Heat(ScalarMappable):
    def __init__(self, values: Any) -> None:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
        super().__init__(Normalize(low, high if high > low else low + 1), colormaps["viridis"])
        self.decimals = min(2, shared_decimals(finite))

    def colours(self, values: Any) -> Any:
        return self.to_rgba(np.clip(values, self.norm.vmin, self.norm.vmax))

    def ink(self, value: float) -> str:
        return INK if np.asarray(self.norm(np.array(value))) > 0.55 else "white"

    def label(self, axes: Axes, x: float, y: float, value: float, size: float, bold: bool) -> None:
        text = fixed(value, self.decimals).replace("-", "−")
        look: dict[str, Any] = {"color": self.ink(value), "weight": "bold" if bold else "normal"}
        axes.text(x, y, text, ha="center", va="center", size=size * min(1, 5 / len(text)), **look)

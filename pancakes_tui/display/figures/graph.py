"""The diagram of a small MDP, with its values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from pancakes_tui.display.diagram import Branching, lay_out
from pancakes_tui.display.figures.heat import INK, PAPER_COLOUR, Heat
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import check_limit
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.world.shapes import MOST_BRANCHINGS, MOST_DRAWN

BEST_COLOUR, OTHER_COLOUR = "#17712f", "#77727e"
NODE_HEIGHT = 0.62  # inches, as is every length here
LONGEST_NAME = 24


def graph_figure(solution: Solution) -> Figure:
    mdp = solution.mdp
    check_limit("--show graph: states", int(mdp.exists.sum()), MOST_DRAWN)
    check_limit("--show graph: actions, in all its states", int(mdp.offered.sum()), MOST_BRANCHINGS)
    names = {s: _shortened(mdp.name(s)) for s in np.flatnonzero(mdp.exists).tolist()}
    node = max(0.85, 0.25 + 0.115 * max(map(len, names.values()))), NODE_HEIGHT
    width = float(
        np.clip(2.3 * np.sqrt(len(names) + mdp.offered.sum()) * max(1, node[0] / 1.5), 8, 24)
    )
    size = width, width * 0.6
    diagram, figure = lay_out(mdp, size, (node[0] + 0.08, node[1] + 0.08)), Figure(size)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(size[1], 0))
    axes.set_axis_off()
    heat = Heat(solution.v[mdp.has_actions])
    for state, (x, y) in diagram.nodes.items():
        acts, value = mdp.has_actions[state], solution.v[state]
        box = FancyBboxPatch(
            (x - node[0] / 2, y - node[1] / 2),
            *node,
            boxstyle="round,pad=0,rounding_size=0.25" if acts else "square,pad=0",
        )
        is_start = mdp.start[state] > 0
        box.set(
            facecolor=heat.colours(np.array([value]))[0] if acts else PAPER_COLOUR,
            edgecolor=INK,
            linewidth=3 if is_start else 1,
            zorder=3,
        )
        axes.add_patch(box)
        ink = heat.ink(value) if acts else INK
        axes.text(
            x,
            y - 0.12 * acts,
            names[state],
            ha="center",
            va="center",
            size=12,
            weight="bold",
            color=ink,
        )
        if acts:
            heat.label(axes, x, y + 0.14, value, 12, False)
    labels = _Labels(axes, [*diagram.nodes.values()])
    for one in diagram.branchings:
        is_best = mdp.n_actions > 1 and bool(solution.best[one.state, one.actions[0]])
        _branching(axes, labels, one, _shortened(one.name(mdp)), is_best)
    if mdp.n_actions > 1:
        axes.plot([], [], color=BEST_COLOUR, linewidth=2.2, label="a best action")
        axes.legend(frameon=False, loc="upper right", bbox_to_anchor=(1, 0), fontsize=11)
    return figure


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


class _Labels:
    """Puts each label where it is furthest from those so far."""

    def __init__(self, axes: Axes, taken: list[Floats]) -> None:
        self.axes, self.taken = axes, taken

    def put(self, spots: Floats, words: str, **look: Any) -> None:
        gaps = np.abs(spots[:, None] - np.array(self.taken)) / (0.8, 0.3)
        self.taken.append(spot := spots[np.minimum(gaps.max(axis=2).min(axis=1), 1).argmax()])
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.9}
        self.axes.text(
            spot[0], spot[1], words, ha="center", va="center", size=11, bbox=paper, **look
        )


def _branching(axes: Axes, labels: _Labels, one: Branching, name: str, is_best: bool) -> None:
    look: dict[str, Any] = {
        "color": BEST_COLOUR if is_best else OTHER_COLOUR,
        "linewidth": 2.2 if is_best else 1.1,
    }
    axes.plot(*one.stem.T, **look)
    if one.dot is not None:
        axes.plot(*one.dot, "o", color=BEST_COLOUR if is_best else INK, markersize=8, zorder=4)
        labels.put(
            one.dot + np.array([(0, -0.2), (0, 0.22)]),
            name,
            weight="bold" if is_best else "normal",
            color=INK,
        )
        labels.taken.append(one.dot)
    for arrow in one.arrows:
        points = arrow.points
        axes.plot(*points[:-1].T, **look)
        head = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, "mutation_scale": 16, **look}
        axes.annotate(
            "", tuple(points[-1]), tuple(points[max(-3, -len(points))]), arrowprops=head, zorder=5
        )
        if words := arrow.words.replace("-", "−").replace(" ", ", "):
            spots = points[(np.array([0.5, 0.4, 0.6, 0.3, 0.7]) * len(points)).astype(int)]
            across, down = np.ptp(points, axis=0)
            is_hidden = across < 0.1 * len(words) + 0.5 and down < 0.4  # by its own label
            labels.put(spots[:1] - (0, 0.17) if is_hidden else spots, words, color=INK)

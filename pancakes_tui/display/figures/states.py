"""Figures of levels that are not grids: a list of states, a line of them, or a map."""

import numpy as np
from matplotlib.figure import Figure

from pancakes_tui.display.figures.heat import INK, Heat
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.notation import fixed
from pancakes_tui.world.shapes import StateLine, StateList, StateMap

MOST_NAMES = 30


def list_figure(
    geometry: StateList, solution: Solution, show: str, order: Ints | None = None
) -> Figure:
    figure = Figure((8, 4.5), layout="constrained")
    mdp, axes = solution.mdp, figure.add_subplot()
    states = np.flatnonzero(mdp.has_actions) if order is None else order[mdp.has_actions[order]]
    names, places = [mdp.name(state) for state in states.tolist()], np.arange(len(states))
    every = 1 + len(states) // (MOST_NAMES // 2)
    if show == "values":
        v = np.where(np.isfinite(solution.v[states]), solution.v[states], 0)
        heat = Heat(v)
        bars = axes.bar(places, v, color=heat.colours(v))
        if every == 1:
            axes.margins(y=0.1)
            axes.bar_label(bars, [fixed(value, heat.decimals) for value in solution.v[states]])
        axes.set_ylabel("value")
    else:
        q, offered, best = solution.q[states].T, mdp.offered[states].T, solution.best[states].T
        heat = Heat(q[offered])
        if show == "policy":
            action, place = np.nonzero(best)
            axes.scatter(place, action, color=INK, s=2000 / max(10, len(states)))
            axes.set(xlim=(-0.5, len(states) - 0.5), ylim=(-0.5, mdp.n_actions - 0.5))
        else:
            colours = heat.colours(q)
            colours[..., 3] = offered
            axes.imshow(colours, aspect="auto", origin="lower", interpolation="nearest")
            axes.figure.colorbar(heat, ax=axes)
            for action, place in np.argwhere(offered) if max(q.shape) <= 12 else ():
                heat.label(axes, place, action, q[action, place], 13, best[action, place])
        step = 1 + mdp.n_actions // 13
        axes.set_yticks(range(0, mdp.n_actions, step), mdp.actions[::step])
        axes.set_ylabel("action")
    axes.set_xticks(places[::every], names[::every])
    axes.set_xlabel("state")
    return figure


def line_figure(line: StateLine, solution: Solution, show: str) -> Figure:
    return list_figure(line, solution, show, line.order)


def map_figure(geometry: StateMap, solution: Solution, show: str) -> Figure:
    """The slice that episodes start in."""
    if show == "q":
        return list_figure(geometry, solution, show)
    figure, mdp = Figure((7, 5.5), layout="constrained"), solution.mdp
    axes, states = figure.add_subplot(), geometry.sheet(mdp.first_start)
    acts = (states >= 0) & mdp.has_actions[states]
    values = (solution.policy if show == "policy" else solution.v)[states].astype(float)
    heat = Heat(values[acts])
    colours = heat.colours(values)
    colours[..., 3] = acts
    axes.imshow(colours, aspect="auto", interpolation="nearest")
    bar = figure.colorbar(heat, ax=axes)
    if show == "policy":
        used = np.unique(values[acts]).astype(int)
        used = used[:: 1 + len(used) // 15]
        bar.set_ticks(used.tolist(), labels=[mdp.actions[action] for action in used])
    for y, x in np.argwhere(acts) if max(states.shape) <= 12 and show == "values" else ():
        heat.label(axes, x, y, values[y, x], 11, False)
    (x_name, x_ticks), (y_name, y_ticks) = geometry.drawn_axes
    for axis, ticks in ((axes.xaxis, x_ticks), (axes.yaxis, y_ticks)):
        every = 1 + len(ticks) // (MOST_NAMES // 2)
        axis.set_ticks(range(0, len(ticks), every), ticks[::every])
    words = geometry.slice_words(mdp.first_start)
    axes.set(xlabel=f"{x_name}  ({words})" if words else x_name, ylabel=y_name)
    return figure

"""The panels and the form of Watch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any

from rich.text import Text

from pancakes_tui.display.charts import Chart, draw, legend_of
from pancakes_tui.engine.model.policies import tied_best
from pancakes_tui.engine.parameters import Parameter, Settings, setting_text
from pancakes_tui.engine.planning.value_iteration import action_values
from pancakes_tui.game.scene import Note, Picture
from pancakes_tui.game.session import Method
from pancakes_tui.game.watch.demo import Frame
from pancakes_tui.game.watch.methods import Algorithm
from pancakes_tui.game.watch.walk import Walk
from pancakes_tui.notation import counted, notation_for, number
from pancakes_tui.ui.modes.play import words
from pancakes_tui.ui.widgets.dialogs import Form
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.geometry import Geometry
from pancakes_tui.world.level import Level

# Shown beside the code until there are numbers.
TIPS = (
    "n takes a step, and Space plays",
    "x changes the size of a step; f skips",
    "g lets the robot try the policy",
    "p sets parameters, and r resets",
    "arrow keys take the wheel",
)


def inspection(level: Level, frame: Frame, state: int) -> tuple[Inspection, str, str]:
    """What the cursor's panel shows, with its name and its last word."""
    mdp, picture, truth = frame.mdp, frame.picture, frame.truth
    value = number(picture.v[state], 3)
    if frame.seen_from:
        seen = frame.seen_from(state)
        q = action_values(mdp, seen, state)
        weights = None if frame.policy is None else frame.policy[state]
        best = tied_best(q[None], mdp.offered[None, state], mdp.r_rounding[state])[0]
        found = Inspection(level.geometry, mdp, state, 0, q, best, v_next=seen, weights=weights)
        return found, "backup", f"V = {value}" if mdp.exists[state] else ""
    summary = f"{picture.v_name} = {value}" if picture.coloured[state] else "not tried yet"
    summary = summary if picture.acts[state] else ""
    if picture.q is None or not picture.acts[state]:
        summary += f", exact {number(truth.v[state], 3)}" if truth and summary else ""
        return Inspection(level.geometry, mdp, state, 0), "rules", summary
    best = picture.best[state] if picture.best is not None and picture.coloured[state] else None
    exact = truth.q[state] if truth else None
    return Inspection(level.geometry, mdp, state, 0, picture.q[state], best, exact), "Q", summary


def glow_story(picture: Picture) -> dict[str, Any]:
    """The fields of a `Scene` that light up the cells of a learner's own view."""
    if picture.glow is None:
        return {}
    lit = picture.brightest
    values = picture.glow[lit]
    shares, write = values / values.max(initial=1e-9), notation_for(values, 3)
    return {
        "tints": {
            s: ("glow", 0.2 + 0.5 * share)
            for s, share in zip(lit.tolist(), shares.tolist(), strict=True)
        },
        "notes": {
            s: Note(write(v), "glow") for s, v in zip(lit.tolist(), values.tolist(), strict=True)
        },
    }


def draw_charts(panels: Sequence[Panel], charts: Mapping[str, Chart]) -> None:
    """With room for only one panel, the charts share it."""
    first, second = panels
    second.display = len(charts) > 1 and first.app.size.height >= 36
    if not second.display:
        title = next(iter(charts))
        series = [one for chart in charts.values() for one in chart.series]
        charts = {title: charts[title]._replace(series=series)}
    else:
        charts = {
            title: chart._replace(
                series=[s._replace(mark="", name="", stretches=True) for s in chart.series]
            )
            for title, chart in charts.items()
        }
    for panel, (title, chart) in zip(panels, charts.items(), strict=False):
        panel.show(partial(draw, chart), title, legend_of(chart))


def draw_walk(panel: Panel, title: str, geometry: Geometry, walk: Walk, pace: Text) -> None:
    episode = walk.episode
    said = Text(f"{counted(len(episode.moves), 'step')}, return {number(episode.returns[0], 3)}")
    if episode.is_over:
        said = Text.assemble((" Episode over ", "current"), " ", said)
    path = partial(words.trajectory, geometry, episode)
    title += " · the robot tries its policy"
    panel.show(lambda width, height: [*path(width, height - 1), said], title, pace)


def draw_code(panel: Panel, title: str, frame: Frame, pace: Text) -> None:
    column, arrow = max(len(line.code) for line in frame.code) + 1, "=" if panel.is_ascii else "←"
    shown = frame.code
    if not any(line.numbers for line in shown):
        tips = zip(shown, chain(TIPS, repeat("")), strict=False)
        shown = [line._replace(numbers=tip) for line, tip in tips]

    def written(code: str, numbers: str, is_current: bool) -> Text:
        left = f"{'▶' if is_current else ' '} {code.replace('←', arrow):<{column}}"
        right = (f" {numbers}", "bold" if is_current else "dim")
        return Text.assemble((left, "current" if is_current else ""), right)

    subtitle = Text.assemble((f"{frame.detail} · " if frame.detail else "", "ink"), pace)
    lines = [written(*line) for line in shown]
    panel.show(lambda width, height: lines, f"{title} · {frame.status}", subtitle)


def parameter_form(algorithm: Algorithm, settings: Settings, policy: str) -> Form[Method]:
    parameters = algorithm.parameters
    fields = {p.name: replace(p, default=settings.get(p.name, p.default)) for p in parameters}
    if algorithm.takes_policy:
        fields["policy"] = Parameter(policy, "policy", "optimal, random, north,east or a file")

    def read(texts: dict[str, str]) -> Method:
        chosen = texts.pop("policy", policy).strip()
        given = {key: text.strip().replace(",", ".") for key, text in texts.items()}
        typed = {key for key in given if given[key] != setting_text(fields[key].default)}
        used = {p.name: given[p.name] for p in parameters if p.applies(given) or p.name in typed}
        return Method(algorithm.name, algorithm.settings(used), chosen)

    return Form(algorithm.title, fields, read)

"""Puts a learner's step into words and numbers."""

from math import inf
from typing import Any

import numpy as np

from pancakes_tui.engine.learning.driver import Record
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.policies import TIE
from pancakes_tui.engine.model.sampling import row_of
from pancakes_tui.notation import number, term

# By `Choice.why`.
REASONS = ("", "exploit", "explore", "", "exploring start", "your move")


def own_numbers(numbers: Any) -> dict[str, Any]:
    """What a learner gave for its step, by name, from any NamedTuples within it too."""
    found: dict[str, Any] = {}
    for name, value in zip(getattr(numbers, "_fields", ()), numbers, strict=True):
        found |= own_numbers(value) if isinstance(value, tuple) else {name: value}
    return found


def step_numbers(run: Run, record: Record) -> dict[str, object]:
    """What the templates of the pseudocode can show."""
    mdp, step, own, q = run.mdp, record.step, own_numbers(record.numbers), run.estimates.q
    if abs(own.get("delta", inf)) < TIE * abs(own.get("target", 0)):
        own["delta"] = 0.0
    words = {**run.settings_now, **own}
    for name, value in list(words.items()):
        if isinstance(value, float):
            words[name], words[f"({name})"] = number(value, 3), term(value, 3)
    if "state" in own:
        words["state"] = mdp.name(own["state"] % mdp.n_states)
    if "action" in own:
        words["action"] = mdp.actions[own["action"]]
    ending = ", the end" if step.ends else ", cut short" if record.cut else ""
    now = np.nan if q is None else q[row_of(mdp.table, step.state, step.time), step.action]
    return words | {
        "s": mdp.name(step.state),
        "a": mdp.actions[step.action],
        "why": REASONS[record.choice.why],
        "r": number(step.reward),
        "s2": mdp.name(step.next_state) + ending,
        "a2": "none" if step.ends else mdp.actions[record.next_choice.action],
        "why2": "the end" if step.ends else REASONS[record.next_choice.why],
        "gamma": number(mdp.gamma, 4),
        "now": number(now, 3),
    }


def rates_words(run: Run) -> str:
    """The settings in force, or the step whose update is waiting."""
    if held := run.held:
        move = f"{run.mdp.name(held.state)} {run.mdp.actions[held.action]}"
        return f"{move} paid {number(held.reward)}; its update waits for A′"
    now, power = run.settings_now, run.settings.get("alpha_power", 0)
    after = {"alpha": {0: "", 1: "/n"}.get(power, f"/n^{power:g}")}
    shown = [p for p in run.learner.parameters if p.name in now and not (p.is_fine or p.choices)]
    return "  ".join(f"{p.label} {number(now[p.name], 3)}{after.get(p.name, '')}" for p in shown)

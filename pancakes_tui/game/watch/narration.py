"""Puts a learner's step into words and numbers."""

from pancakes_tui.engine.learning.driver import Record
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.policies import TIE
from pancakes_tui.formats.notation import number, term

# By `Choice.why`.
REASONS = ("", "exploit", "explore", "", "exploring start", "your move")


def step_numbers(run: Run, record: Record) -> dict[str, object]:
    """What the templates of the pseudocode can show."""
    mdp, step, update = run.mdp, record.step, record.update

    error = update.target - update.before
    error = 0.0 if abs(error) < TIE * abs(update.target) else error

    def name(row: int) -> str:
        return mdp.name(row % mdp.n_states)

    return {
        "s": name(step.row),
        "a": mdp.actions[step.action],
        "why": REASONS[record.choice.why],
        "r": number(step.reward),
        "s2": name(step.next_row) + ", the end" * step.ends + ", cut short" * step.cut,
        "a2": "none" if step.ends else mdp.actions[record.next_choice.action],
        "why2": "the end" if step.ends else REASONS[record.next_choice.why],
        "gamma": number(mdp.gamma, 4),
        "ahead": term(update.ahead, 3),
        "target": number(update.target, 3),
        "before": number(update.before, 3),
        "(before)": term(update.before, 3),
        "error": number(error, 3),
        "(error)": term(error, 3),
        "alpha": number(update.alpha, 3),
        "after": number(update.after, 3),
        "detail": update.detail,
        "now": number(run.q[step.row, step.action % run.q.shape[1]], 3),
    }


def rates_words(run: Run) -> str:
    """The settings in force, or the step whose update is waiting."""
    settings, at, held = run.settings, run.at, run.held
    if held:
        start, action = (
            run.mdp.name(held.row % run.mdp.n_states),
            run.mdp.actions[held.action],
        )
        return f"{start} {action} paid {number(held.reward)}; its update waits for A′"
    power = settings.get("alpha_power", 0)
    shrinking = {0: "", 1: "/n"}.get(power, f"/n^{power:g}")
    parts = [f"α {number(settings['alpha'] * at.alpha_scale, 3)}{shrinking}"]
    if "epsilon" in settings:
        parts.append(f"ε {number(settings['epsilon'] * at.epsilon_scale, 3)}")
    parts += [f"{p.label} {settings[p.name]:g}" for p in run.learner.own if not p.choices]
    return "  ".join(parts)

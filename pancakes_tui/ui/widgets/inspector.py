"""The cursor's panel: a state's actions, and the Bellman arithmetic behind one of them."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.model.mdp import MDP, Outcome
from pancakes_tui.engine.planning.value_iteration import action_value
from pancakes_tui.game.phrases import move_words
from pancakes_tui.notation import discounted, number, squeezed, term
from pancakes_tui.ui.widgets.palette import on_click
from pancakes_tui.ui.widgets.panel import around, spread, wrapped
from pancakes_tui.world.directions import ARROWS
from pancakes_tui.world.geometry import Geometry

WIDEST_ROW = 56  # any wider, and the eye loses its line


@dataclass(frozen=True, eq=False)
class Inspection:
    geometry: Geometry
    mdp: MDP
    state: int
    action: int  # the one to explain
    q: Floats | None = None  # these three are the state's own rows
    best: Bools | None = None
    truth: Floats | None = None  # q*, to set beside a learner's Q
    v_next: Floats | None = None  # by state: what the arithmetic looks ahead to
    weights: Floats | None = None  # π(a | s)
    in_words: bool = False  # for a player who has not met q yet
    has_formula: bool = True

    def lines(self, width: int, height: int) -> list[Text]:
        mdp, words, width = self.mdp, self.geometry.place_words(self.state), min(width, WIDEST_ROW)
        about = [Text(words, "dim")] if words else []
        offered = np.flatnonzero(mdp.offered[self.state]).tolist()
        if not offered:
            is_end = mdp.exists[self.state]
            ending = ["No actions: the episode is over, so the value is 0."] if is_end else []
            return wrapped([*about, *ending], width)
        sums = self._sums(width, height - len(offered) - 2)
        if self.in_words and len(mdp.outcomes(self.state, self.action)) == 1:
            sums = sums[1:] if self.v_next is not None else sums
        if self.truth is not None and height < len(offered) + len(sums):
            sums = []
        room = max(min(len(offered), 4, height), height - len(sums) - (height > 9))
        shown = [offered[i] for i in around(offered.index(self.action), len(offered), room)]
        name_width = min(max(cell_len(mdp.actions[a]) for a in offered), width - 12)
        rows = [self._row(action, name_width, width) for action in shown]
        spare = height - len(rows) - len(sums)
        return [*about[: max(0, spare)], *rows, *([Text()] if spare > 1 else []), *sums]

    def _row(self, action: int, name_width: int, width: int) -> Text:
        name = self.mdp.actions[action]
        label = f"{self.geometry.sign(name)} {set_cell_size(name, name_width)}"
        pointer = ("›" if action == self.action else " ", "key")
        if self.in_words and self.v_next is not None:
            row = Text.assemble(pointer, self._sentence(action, label, width - 1))
        else:
            row = self._figures(action, Text.assemble(pointer, label), width)
        if action == self.action:
            row.pad_right(width - row.cell_len)
            row.stylize("chosen")
        row.stylize(on_click(f"screen.act({action})"))
        return row

    def _sentence(self, action: int, label: str, width: int) -> Text:
        """Such as `north costs 1, then 5 to come = 4`, as fully as all the rows can say it."""
        assert self.v_next is not None
        mdp, offered = self.mdp, np.flatnonzero(self.mdp.offered[self.state])[:20].tolist()
        is_best = self.best is not None and self.best[action]
        arrow = ARROWS.get(mdp.actions[action], "") if self.geometry.has_directions else ""
        totals = {
            a: "" if self.q is None else f" = {number(self.q[a])}" for a in {*offered, action}
        }
        for name, is_brief in ((label, False), (arrow or label, False), (arrow or label, True)):
            said = {a: move_words(mdp, self.state, a, self.v_next, is_brief) for a in totals}
            column = max(map(len, said.values()))
            if cell_len(name) + column + max(map(len, totals.values())) + 2 <= width:
                break
        total = totals[action] + "★" * bool(is_best), "good" if is_best else "bold"
        return Text.assemble(f"{name} ", (said[action].ljust(column), "dim"), total)

    def _figures(self, action: int, left: Text, width: int) -> Text:
        mdp, is_best = self.mdp, self.best is not None and self.best[action]
        if self.q is not None:
            q = squeezed(self.q[action], 6, 3 if abs(self.q[action]) < 1 else 2)
            left.append(f" {q:>6}", "good" if is_best else "")
            left.append("★" if is_best else " ", "good")
        outcomes = mdp.outcomes(self.state, action)
        if self.truth is not None:
            right = f"q* {squeezed(self.truth[action], 6):>6}"
        elif self.weights is not None:
            right = f"π {number(self.weights[action])}"
        elif len(outcomes) == 1 and self.v_next is not None:
            right = self._term(outcomes[0], 2)
        else:
            where = self.destination(outcomes[0])
            right = f"{len(outcomes)} outcomes" if outcomes[1:] else f"→ {where}"
        return spread(left, Text(right, "dim"), width)

    def destination(self, outcome: Outcome) -> str:
        is_stop = outcome.ends and self.mdp.has_actions[outcome.next_state]
        return "end" if is_stop else self.mdp.name(outcome.next_state)

    def _term(self, outcome: Outcome, decimals: int) -> str:
        """r + γ v(s′)"""
        reward = number(outcome.reward, decimals)
        if outcome.reward_sd:
            reward += f"±{number(outcome.reward_sd)}"
        if self.v_next is None:
            return f"pays {reward}"
        ahead = 0.0 if outcome.ends else self.v_next[outcome.next_state]
        later = "?" if np.isnan(ahead) else term(ahead, decimals)
        return f"{reward} + {discounted(later, self.mdp.gamma)}"

    def _sums(self, width: int, spare: int) -> list[Text]:
        """Every outcome of the chosen action: its chance, next state, reward and next value."""
        outcomes = self.mdp.outcomes(self.state, self.action)
        decimals = 2 if width < 40 else 3
        lines = []
        for outcome in outcomes[:50]:
            p, where = outcome.probability, self.destination(outcome)
            left = Text.assemble(f"{p:>5.0%} " if p >= 0.01 else f"{p:.0e} ", ("→ ", "dim"), where)
            right = Text(self._term(outcome, decimals))
            held = self.geometry.slice_words(outcome.next_state)
            lines.append(spread(left, right, width))
            if held and held != self.geometry.slice_words(self.state):
                lines.append(Text(f"{'':8}{held}", "accent"))
        if self.v_next is None or self.q is None or not self.has_formula or spare < len(lines):
            return lines
        total = action_value(self.mdp.bare_table, self.v_next, self.state, self.action)
        formula = Text.assemble(("Σ p [r + γ·v(s′)] = ", "dim"), (number(total, decimals), "bold"))
        when = [Text("v(s′) is that of a step later", "dim")] if self.mdp.horizon else []
        return [*lines, spread(Text(" "), formula, width), *when]

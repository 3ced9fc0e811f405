"""The book's backup diagram of one state, with its numbers."""

import numpy as np
from rich.cells import cell_len
from textual.strip import Strip

from pancakes_tui.engine.model.mdp import Outcome
from pancakes_tui.notation import counted, discounted, squeezed
from pancakes_tui.ui.board.canvas import FAINT, PLAIN, STRONG, Pen
from pancakes_tui.ui.board.cells.looks import chance_note
from pancakes_tui.ui.board.painter import Easel, clipped
from pancakes_tui.ui.widgets.inspector import Inspection
from pancakes_tui.ui.widgets.panel import around

COLUMN = 9  # for an action or an outcome
LEAST_HEIGHT, MOST_HEIGHT = 9, 24


class Backup:
    """The state, its actions, and their outcomes: all of them if they fit, or the chosen one's."""

    def __init__(self, inspection: Inspection, easel: Easel) -> None:
        self.inspection, self.easel, self.palette = inspection, easel, easel.palette
        self.canvas = easel._replace(height=min(easel.height, MOST_HEIGHT)).canvas()
        self.has_rule = self.canvas.height > 11 and inspection.v_next is not None
        self.outcome_row = self.canvas.height - 4 - self.has_rule
        self.action_row = (self.outcome_row - 1) // 2

    def lines(self, summary: str) -> list[Strip]:
        canvas, mdp, state = self.canvas, self.inspection.mdp, self.inspection.state
        root, offered = canvas.width // 2, np.flatnonzero(mdp.offered[state]).tolist()
        name = clipped(mdp.name(state), root - 2)
        if not mdp.exists[state]:
            return []
        canvas.put(root - 1 - cell_len(name), 0, f"{name} {'○' if offered else '■'}", STRONG)
        canvas.put(root + 2, 0, clipped(summary, root - 3), Pen(self.palette["accent"], bold=True))
        if offered and canvas.height >= LEAST_HEIGHT and canvas.width >= 2 * COLUMN:
            self._branches(offered)
        margin = (self.easel.height - canvas.height) // 2
        return [Strip.blank(canvas.width, self.palette.plain)] * margin + self.easel.strips(canvas)

    def _branches(self, offered: list[int]) -> None:
        canvas, mdp, chosen = self.canvas, self.inspection.mdp, self.inspection.action
        width, most = canvas.width, canvas.width // COLUMN
        shown = [offered[i] for i in around(offered.index(chosen), len(offered), most)]
        outcomes = {action: mdp.outcomes(self.inspection.state, action) for action in shown}
        counts = np.array([*map(len, outcomes.values())])
        all_fit = counts.sum() <= most
        widths = width * (counts / counts.sum() if all_fit else np.full(len(shown), 1 / len(shown)))
        for action, right, room in zip(shown, widths.cumsum(), widths, strict=True):
            ways = outcomes[action][: most if all_fit or action == chosen else 0]
            x = int(right - room / 2)
            ink = self._action(action, x, int(room) - 1)
            pitch = room / len(ways) if all_fit else min(width / max(1, len(ways)), 2 * COLUMN)
            left = max(0, min(x + 0.5 - pitch * len(ways) / 2, width - pitch * len(ways)))
            for i, outcome in enumerate(ways):
                leaf = int(left + (i + 0.5) * pitch) + 0.5
                canvas.curve([(x + 0.5, self.action_row + 2), (leaf, self.outcome_row - 0.1)], ink)
                self._outcome(outcome, leaf, int(pitch), PLAIN if action == chosen else FAINT)
        if len(shown) < len(offered):
            canvas.put(0, 1, f"{len(shown)} of {len(offered)}", FAINT)
        if self.has_rule:
            rule = f"q = Σ p (r + {discounted('v', mdp.gamma)})"
            if (hidden := len(outcomes[chosen]) - most) > 0:
                rule += f", with {counted(hidden, 'more outcome')}"
            canvas.centre(width / 2, canvas.height - 1, clipped(rule, width), FAINT)

    def _action(self, action: int, x: int, room: int) -> str:
        """Gives its colour."""
        canvas, q, best, y = self.canvas, self.inspection.q, self.inspection.best, self.action_row
        is_chosen, is_best = action == self.inspection.action, best is not None and best[action]
        pen = Pen(self.palette["accent" if is_chosen else "good" if is_best else "dim"], bold=True)
        canvas.curve([(canvas.width // 2 + 0.5, 1), (x + 0.5, y - 0.1)], pen.ink, is_chosen)
        canvas.centre(x + 0.5, y, clipped(self.inspection.mdp.actions[action], room), pen)
        canvas.put(x, y + 1, "★" if is_best else "●", pen)
        if q is not None:
            text = squeezed(q[action], 5)
            canvas.put_first([(x + 2, y + 1), (x + 1, y + 1), (x - len(text), y + 1)], text, pen)
        return pen.ink

    def _outcome(self, outcome: Outcome, x: float, room: int, pen: Pen) -> None:
        name = clipped(self.inspection.destination(outcome), room - 3)
        v_next = self.inspection.v_next
        lines = [
            chance_note(outcome.probability).text,
            f"{'■' if outcome.ends else '○'} {name}",
            f"r {squeezed(outcome.reward, 5)}",
        ]
        if v_next is not None:
            lines.append(f"v {squeezed(0 if outcome.ends else v_next[outcome.next_state], 5)}")
        for y, text in enumerate(lines, self.outcome_row):
            self.canvas.centre(x, y, text, pen)

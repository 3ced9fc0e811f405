"""Paint a policy, then watch a hundred robots run it."""

from collections import Counter

import numpy as np

from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.evaluation import evaluate
from pancakes_tui.engine.model.bellman import NO_ACTION
from pancakes_tui.engine.model.trajectories import follow_policy
from pancakes_tui.engine.model.values import Values
from pancakes_tui.formats.answers.arrow_grid import cells_with_choice
from pancakes_tui.game.edit.painting import Painting
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.routes import best_route
from pancakes_tui.game.stars import stake_of, stars_for_loss
from pancakes_tui.notation import number
from pancakes_tui.study.marking import shortfall
from pancakes_tui.world.puzzles import PaintPuzzle

ROBOTS, MOST_TICKS = 100, 60


class PaintAttempt(Attempt[PaintPuzzle]):
    COUNTS_MISSES = False

    def prepare(self) -> None:
        grid, self.optimum = self.grid(), self.solve()
        if self.mdp.horizon or grid.once_cells:
            raise InputError("it cannot be won, as one arrow cannot mind a horizon or once tiles")
        self.painting = Painting.blank(grid)

    def clear(self) -> None:
        """The arrows stay, to be improved on."""
        self.values: Values | None = None
        self.crowd: list[Counter[int]] = []  # by tick, how many robots are in each state

    def paint(self, state: int, action: int) -> None:
        self.painting, self.said = self.painting.with_action(state, action), ""

    @property
    def blanks(self) -> int:
        return int((cells_with_choice(self.level) & (self.painting.actions == NO_ACTION)).sum())

    def run(self) -> None:
        """The stars are for the policy's exact value, and not for what these robots happen on."""
        policy, grid = self.painting.policy(self.level), self.grid()
        self.values = evaluate(self.mdp, policy)
        walks = [follow_policy(self.mdp, policy, self.rng, MOST_TICKS) for _ in range(ROBOTS)]
        ticks = range(max(len(walk.states) for walk in walks))
        self.crowd = [
            Counter(walk.states[min(tick, len(walk.actions))] for walk in walks) for tick in ticks
        ]
        ends = Counter(
            grid.tile_at(w.states[-1]).glyph or grid.symbol_at(w.states[-1]) if w.terminated else ""
            for w in walks
        )
        fates = [
            f"{count} {f'reached {glyph}' if glyph else 'are still walking'}"
            for glyph, count in ends.most_common()
        ]
        par, worth = self.optimum.start_value, self.values.start_value
        stars = stars_for_loss(shortfall(self.optimum, worth), stake_of(self.optimum, par))
        self.finish(
            stars,
            f"{', '.join(fates)}.",
            f"Your policy is worth {number(worth)}, and the best {number(par)}.",
        )

    def hint(self) -> str:
        """It paints the arrow that matters most along the best route, or else anywhere."""
        policy, best = self.painting.policy(self.level), self.optimum
        q = np.where(self.mdp.offered, np.nan_to_num(best.q, neginf=-1e300), 0)
        loss = np.nan_to_num(best.v - (policy * q).sum(axis=1)) * self.mdp.has_actions
        on_route = [step.state for step in best_route(best) if loss[step.state] > 1e-9]
        state = max(on_route, key=loss.__getitem__) if on_route else int(loss.argmax())
        if loss[state] <= 1e-9:
            return "No arrow could be better."
        self.painting = self.painting.with_action(state, int(best.policy[state]))
        return (
            f"At {self.grid().label(state)} the best move is "
            f"{self.mdp.actions[best.policy[state]]}."
        )

    def answer(self) -> str:
        return f"The solver's arrows are worth {number(self.optimum.start_value)}."

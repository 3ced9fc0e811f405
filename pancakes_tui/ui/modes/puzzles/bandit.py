"""Pull the arms, in a race with ε-greedy and UCB."""

import numpy as np
from rich.text import Text

from pancakes_tui.engine.model.values import Values
from pancakes_tui.game.puzzles.bandit import BanditAttempt
from pancakes_tui.game.scene import Scene
from pancakes_tui.ui.board.painter import Easel
from pancakes_tui.ui.modes.puzzles import PuzzleMode
from pancakes_tui.ui.widgets.panel import figure, wrapped


class BanditMode(PuzzleMode[BanditAttempt]):
    ATTEMPT, HINTS = BanditAttempt, "←→ choose|Enter pull"

    def draw_puzzle(self) -> None:
        attempt, state = self.attempt, self.attempt.mdp.first_start
        if self.shows_solver:
            truth = Values(attempt.arms, np.zeros((1, attempt.arms.n_states)))
        else:
            truth = None
        last = attempt.steps[-1] if attempt.steps else None
        scene = Scene(
            self.geometry,
            "plain",
            None,
            state,
            True,
            state,
            state,
            self.action_in(attempt.mdp, state),
            truth=truth,
            pulls=attempt.pulls,
            last_pull=last,
        )
        self.show_scene(scene, f"pull {len(attempt.steps)} of {attempt.puzzle.pulls}")
        self.show_task("Regret" if self.shows_solver else "Regret, as it looks so far", self._meter)

    def _meter(self, easel: Easel) -> list[Text]:
        """Until the end, the player's own is an estimate: the true one would name the best arm."""
        attempt, count = self.attempt, len(self.attempt.steps)
        regrets = {"you": attempt.regrets(self.shows_solver)[-1]} | {
            name: curve[count] for name, curve in attempt.rivals.items()
        }
        full = max(*(curve[-1] for curve in attempt.rivals.values()), *regrets.values(), 1e-9)
        room = easel.width - 15
        bars = [
            Text.assemble(f"{name:<9}{regret:>5.1f} ", ("█" * round(room * regret / full), style))
            for (name, regret), style in zip(
                regrets.items(), ("accent", "first", "third"), strict=True
            )
        ]
        note = "Regret is what missing the best arm has cost. Each rival's is an average."
        doubts = figure("pulls against the evidence", str(attempt.doubtful))
        return [
            *bars,
            doubts,
            *wrapped(
                [Text(), Text(note, "dim")] * (self.is_open and not attempt.said), easel.width
            ),
        ]

    def move(self, east: int, north: int) -> None:
        self.action_choose(east or -north)

    def act(self, action: int) -> None:
        self.chosen = action
        if self.is_open:
            self.attempt.pull(action)
            if self.attempt.award:
                self.run_reel(1, 0.8)  # so that a key held down does not skip the result
        self.draw()

    def submit(self) -> None:
        self.act(self.action_in(self.attempt.mdp, self.attempt.mdp.first_start))

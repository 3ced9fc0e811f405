"""The rules are unknown until tried. A few episodes, in a race with Q-learning."""

from dataclasses import replace

import numpy as np

from pancakes_tui.engine.errors import InputError
from pancakes_tui.game.play.episode import Episode
from pancakes_tui.game.play.review import account
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.puzzles.rivals import trained
from pancakes_tui.game.routes import best_route
from pancakes_tui.game.stars import TRIFLE, stake_of
from pancakes_tui.notation import counted, number
from pancakes_tui.world.directions import MOVES
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.puzzles import FogPuzzle
from pancakes_tui.world.tiles import Tile

FOG, FOG_TILE = "\x7f", Tile(name="fog", glyph="?")  # no file can use a control character
RIVAL, RIVAL_RUNS, RIVAL_EPISODES = "q-learning alpha=0.5 max_steps=500", 20, 300


class FogAttempt(Attempt[FogPuzzle]):
    COUNTS_MISSES = False

    def prepare(self) -> None:
        grid, self.optimum = self.grid(), self.solve()
        if grid.once_cells or grid.tiles_act == "on-exit" or len(self.mdp.starts) > 1:
            raise InputError("fog needs one start, no once tiles, and tiles that act on entry")
        self.route = best_route(self.optimum)
        if not (self.route and self.route[-1].ends):
            raise InputError("it cannot be won, as the best route never ends")
        self.rival = np.mean(
            [log.returns for log in trained(RIVAL, self.mdp, RIVAL_RUNS, RIVAL_EPISODES).logs],
            axis=0,
        )

    def clear(self) -> None:
        self.episode, self.returns = Episode(self.mdp, self.rng), list[float]()
        self.seen = {self.episode.start}

    def known(self) -> GridLevel:
        """The level as far as it has been seen."""
        grid = self.grid()
        rows = (
            "".join(grid.symbols[cell] if cell in self.seen else FOG for cell in row)
            for row in grid.places.tolist()
        )
        fences = tuple(pair for pair in grid.fences if set(pair) <= self.seen)
        return replace(grid, map=tuple(rows), tiles={**grid.tiles, FOG: FOG_TILE}, fences=fences)

    def take(self, action: int) -> None:
        grid, episode = self.grid(), self.episode
        episode.take(action)
        step, (east, north) = episode.moves[-1], MOVES[self.mdp.actions[action]]
        self.seen |= {*grid.crossing(step), step.next_state}
        ahead = grid.neighbour(step.state, east, -north)
        if step.next_state == step.state or grid.tile_at(ahead).wall:
            self.seen.add(ahead)
        self.said = ""
        if not episode.is_over:
            return
        self.returns.append(total := episode.returns[0])
        if len(self.returns) < self.puzzle.episodes:
            self.said = (
                f"That episode returned {number(total)}. Enter "
                "tries again, and Space makes it count."
            )
        else:
            self.hand_in()

    def hand_in(self) -> None:
        """Judges the episode that has just ended."""
        episode, total = self.episode, self.returns[-1]
        matched = np.flatnonzero(self.rival >= total - TRIFLE * stake_of(self.optimum, total))
        if len(matched):
            rival = f"needs {counted(matched[0] + 1, 'episode')} to match that"
        else:
            rival = f"does not match that in {RIVAL_EPISODES} episodes, as it keeps exploring"
        par = self.optimum.start_value
        headline = f"Your last episode returned {number(total)}, and par is {number(par)}."
        self.finish(account(self.optimum, episode).stars, headline, f"Q-learning {rival}.")

    def next_episode(self) -> None:
        self.episode, self.said = Episode(self.mdp, self.rng), ""

    def hint(self) -> str:
        grid = self.grid()
        self.seen |= {cell for step in self.route for cell in grid.crossing(step)}
        return "The fog has lifted along the best route."

    def answer(self) -> str:
        return f"The best return is {number(self.optimum.start_value)}."

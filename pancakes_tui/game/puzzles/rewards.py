"""Place rewards so that a robot which only wants reward does what you want."""

from collections.abc import Mapping
from functools import reduce

from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.game.edit.editing import painted
from pancakes_tui.game.phrases import route_words
from pancakes_tui.game.puzzles.attempt import Attempt
from pancakes_tui.game.routes import best_route
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.puzzles import RewardsPuzzle


class RewardsAttempt(Attempt[RewardsPuzzle]):
    def prepare(self) -> None:
        grid, puzzle = self.grid(), self.puzzle
        for key, known in (("place", grid.tiles), ("visit", grid.standing)):
            for symbol in getattr(puzzle, key):
                if symbol not in known:
                    raise InputError(f"{key}: {unknown('tile', symbol, known)}")
        self._answer, self._given = self._by_cell("answer"), self._by_cell("given")
        self.most = len(self._answer)
        if len(self._given) > self.most:
            raise InputError("given: it places more than the answer does")
        if fault := self._judge(self._answer)[2]:
            raise InputError(f"answer: it does not win. {fault}")
        if not (self._judge({})[2] and self._judge(self._given)[2]):
            raise InputError("it is won already, before the player has placed anything")

    def _by_cell(self, key: str) -> dict[int, str]:
        placed = {cell: s for s, cells in getattr(self.puzzle, key).items() for cell in cells}
        for cell in placed:
            if not (0 <= cell < self.grid().n_places and self.is_floor(cell)):
                raise InputError(f"{key}: cell {cell} is not floor")
        return placed

    def clear(self) -> None:
        self.placed = dict(self._given)
        self.shown: Solution | None = None  # of the last try, while nothing has been moved
        self.route: list[Step] = []
        self._tried: set[frozenset[tuple[int, str]]] = set()

    def is_floor(self, cell: int) -> bool:
        return self.grid().symbol_at(cell) == "."

    def world(self, placed: Mapping[int, str] | None = None) -> GridLevel:
        """The level with the rewards on it."""
        items = (self.placed if placed is None else placed).items()
        return reduce(lambda grid, item: painted(grid, *item), items, self.grid())

    def place(self, cell: int, symbol: str) -> None:
        """Or takes it away, if it is there already."""
        if not self.is_floor(cell):
            self.said = "Only the floor is free."
        elif cell not in self.placed and len(self.placed) == self.most:
            self.said = f"You have only {self.most} to place. Take one away first."
        else:
            if self.placed.pop(cell, None) != symbol:
                self.placed[cell] = symbol
            self.shown, self.route, self.said = None, [], ""

    def _judge(self, placed: Mapping[int, str]) -> tuple[Solution | None, list[Step], str]:
        """The optimum, its route, and what is wrong with that."""
        world = self.world(placed)
        if (optimum := optimum_of(world.mdp())) is None:
            return None, [], "The robot can collect for ever, so no plan is best."
        route = best_route(optimum)
        return optimum, route, self._fault_of(world, route)

    def _fault_of(self, world: GridLevel, route: list[Step]) -> str:
        if not (route and route[-1].ends):
            return "The robot has found a loop that pays better than finishing, and never leaves."
        crossed = {step.next_state % world.n_places for step in route}
        crossed |= {world.crossing(step)[-1] for step in route}
        for symbol in self.puzzle.visit:
            cells, tile = set(world.cells_of(symbol).tolist()), world.tiles[symbol]
            if not (cells & crossed if tile.terminal else cells <= crossed):
                missed = f"{'a' if cells & crossed else 'the'} {tile.name or symbol}"
                return f"The robot {route_words(world, route)}, and misses {missed}."
        return ""

    def run(self) -> None:
        self.shown, self.route, fault = self._judge(self.placed)
        self._tried.add(frozenset(self.placed.items()))
        # A look at what the robot does before the player has done anything is free.
        self.tries = len(self._tried - {frozenset(), frozenset(self._given.items())})
        self.said = f"✗ {fault}"
        if not fault:
            self.finish_by_tries(
                self.puzzle.tries, f"The robot {route_words(self.world(), self.route)}."
            )

    def _words(self, cell: int) -> str:
        tile = self.grid().tiles[self._answer[cell]]
        return f"a {tile.name or self._answer[cell]} at {self.grid().xy(cell)}"

    def hint(self) -> str:
        missing = [cell for cell, symbol in self._answer.items() if self.placed.get(cell) != symbol]
        return f"Put {self._words(missing[0])}." if missing else "That will do: run it."

    def answer(self) -> str:
        return f"One answer is {' and '.join(map(self._words, self._answer))}."

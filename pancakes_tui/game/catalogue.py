"""The levels on offer. Listing them reads no more than it must, and a broken one stops nothing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pancakes_tui.engine.errors import PancakesError
from pancakes_tui.formats.files import printable
from pancakes_tui.formats.levels.loading import CAMPAIGN, own_levels, read_level, shipped_levels
from pancakes_tui.formats.notation import counted
from pancakes_tui.world.grid import GridLevel
from pancakes_tui.world.level import Level


@dataclass(frozen=True)
class Entry:
    path: Path
    group: str

    @property
    def name(self) -> str:
        return printable(self.path.stem)

    @cached_property
    def content(self) -> Level | str:
        """The level, or what is wrong with its file."""
        try:
            level, _ = read_level(self.path)
            level.check()
        except PancakesError as error:
            return printable(str(error).removeprefix(f"{self.path}: "))
        return level

    @property
    def title(self) -> str:
        return self.name if isinstance(self.content, str) else " ".join(self.content.name.split())

    @property
    def summary(self) -> str:
        if isinstance(level := self.content, str):
            return f"broken: {level}"
        return ", ".join(features(level))


def features(level: Level) -> list[str]:
    """A few words on what is special about a level."""
    timing = [f"γ {level.gamma:g}"] * (level.gamma < 1) + [f"horizon {level.horizon}"] * bool(
        level.horizon
    )
    if not isinstance(level, GridLevel):
        return ["table", *timing]
    tiles = [tile for symbol, tile in level.tiles.items() if len(level.cells_of(symbol))]
    rules = {
        "slip": level.slip.chances() != {"none": 1},
        "wind": any(tile.wind != (0, 0) for tile in tiles),
        "teleports": any(tile.goto for tile in tiles),
        "fences": level.fences,
        "noisy rewards": any(tile.reward_sd for tile in tiles),
        "doors": any(tile.needs for tile in tiles),
        counted(len(level.once_cells), "once tile"): level.once_cells,
        "pays on exit": level.tiles_act == "on-exit",
    }
    return [
        f"{level.width}×{level.height}",
        *timing,
        *(rule for rule, used in rules.items() if used),
    ]


def catalogue() -> list[Entry]:
    shipped = shipped_levels().items()
    entries = [
        Entry(path, "Campaign" if name in CAMPAIGN else "Classics") for name, path in shipped
    ]
    return entries + [Entry(path, "Yours") for path in own_levels()]

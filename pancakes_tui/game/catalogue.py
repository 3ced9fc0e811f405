"""The levels on offer. Listing them reads no more than it must, and a broken one stops nothing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pancakes_tui.engine.errors import PancakesError, printable
from pancakes_tui.formats.levels.loading import (
    ACTS,
    open_level,
    own_levels,
    shipped_levels,
)
from pancakes_tui.game.campaign import NUMERALS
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
            level = open_level(self.path).level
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
        kind = level.puzzle.kind if level.puzzle else "walk"
        return ", ".join(level.features() + [f"{kind} puzzle"] * (kind != "walk"))


def catalogue() -> list[Entry]:
    acts = {
        name: f"Act {numeral}: {title}"
        for numeral, (title, names) in zip(NUMERALS, ACTS.items(), strict=True)
        for name in names
    }
    entries = [Entry(path, acts.get(name, "Classics")) for name, path in shipped_levels().items()]
    return entries + [Entry(path, "Yours") for path in own_levels()]

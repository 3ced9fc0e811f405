"""The open level: its file, its edits, and saving them without harming anything."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from pancakes_tui.engine.errors import InputError, PancakesError, inside, printable
from pancakes_tui.formats.files import decoded, read_text, write_atomically
from pancakes_tui.formats.levels.loading import (
    MAX_MEBIBYTES,
    open_level,
    own_folder,
    shipped_folder,
)
from pancakes_tui.game.history import History
from pancakes_tui.world.grid_level import GridLevel
from pancakes_tui.world.level import Level

BLANK_MAP = ("......P", ".......", ".......", ".......", "S......")


class OverwriteError(PancakesError):
    """Saving would replace something that the user may want to keep."""


def editable(level: Level) -> GridLevel | None:
    """The editor paints grids only."""
    return level if isinstance(level, GridLevel) else None


class Document:
    def __init__(self, level: Level, path: Path | None = None, text: str | None = None) -> None:
        """`text` is what the file held when it was last read or written."""
        self.history, self.path, self.text = History(level), path, text
        self._saved, self._stamp = level, self._file_stamp()

    @classmethod
    def open(cls, source: str | Path) -> Self:
        return cls(*open_level(source))

    @classmethod
    def blank(cls, path: Path | None = None) -> Self:
        return cls(
            GridLevel(name=printable(path.stem) if path else "My level", map=BLANK_MAP), path
        )

    @property
    def level(self) -> Level:
        return self.history.now

    @property
    def is_changed(self) -> bool:
        return self.level != self._saved

    @property
    def shipped_name(self) -> str | None:
        return self.path.stem if self.path and _is_shipped(self.path) else None

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat() if self.path else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size) if status else None

    def was_touched(self) -> bool:
        """Whether the file has been written by something else since this was last asked."""
        old, self._stamp = self._stamp, self._file_stamp()
        return self._stamp not in (old, None)

    def _is_bare_map(self) -> bool:
        level = self.level
        return isinstance(level, GridLevel) and replace(level, name="") == GridLevel(map=level.map)

    def _can_hold(self, path: Path) -> bool:
        suffix = path.suffix.lower()
        return suffix == ".toml" or (suffix == ".txt" and self._is_bare_map())

    @property
    def needs_a_name(self) -> bool:
        return self.path is None or _is_shipped(self.path) or not self._can_hold(self.path)

    def suggested_path(self) -> Path:
        if self.path and not _is_shipped(self.path):
            return self.path.with_suffix(".toml")
        words = "".join(c if c.isalnum() else " " for c in self.level.name.lower()).split()
        stem = "-".join(words)[:60] or "level"
        return own_folder() / f"{'my-' * bool(self.path)}{stem}.toml"

    def save(self, path: Path, overwrite: bool = False) -> None:
        from pancakes_tui.formats.levels.saving import level_text, reads_back

        level = self.level
        assert isinstance(level, GridLevel)
        with inside(path):
            if _is_shipped(path):
                raise InputError("shipped levels are not overwritten; choose another folder")
            if not self._can_hold(path):
                raise InputError("the name must end in .toml")
            if path.exists() and not overwrite:
                self._check_is_ours(path)
            path.parent.mkdir(parents=True, exist_ok=True)
        suffix, meant = path.suffix.lower(), level
        if suffix == ".txt":
            text = "".join(" ".join(row) + "\n" for row in level.map)
            meant = replace(level, name=printable(path.stem))
        elif self.path and self.path.suffix.lower() == ".toml":
            # A name that came from the old file's stem has to be written down in another.
            text = level_text(level, self.text, path.stem)
        else:
            text = level_text(level)
        if not reads_back(meant, decoded(text.encode()), path.stem, suffix):
            raise InputError(f"{path}: not saved, as it would not read back as this level")
        write_atomically(path, text)
        self.path, self.text, self._saved = path, text, level
        self._stamp = self._file_stamp()

    def _check_is_ours(self, path: Path) -> None:
        if self.text is None or self.path is None or path.resolve() != self.path.resolve():
            raise OverwriteError(f"{path} already exists.")
        try:
            is_same = read_text(path, MAX_MEBIBYTES) == self.text
        except InputError:
            is_same = False
        if not is_same:
            raise OverwriteError(f"{path} was changed outside the editor.")


def _is_shipped(path: Path) -> bool:
    return path.resolve().parent == shipped_folder()

"""The open level: its file, its edits, and saving them without harming anything."""

from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from pancakes_tui.engine.errors import InputError, PancakesError, inside, printable
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels import loading
from pancakes_tui.formats.registry import TOML, format_of, read_text, saved_text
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
        return cls(*loading.open_level(source))

    @classmethod
    def blank(cls, path: Path | None = None) -> Self:
        name = printable(path.stem) if path else "My level"
        return cls(GridLevel(name=name, map=BLANK_MAP), path)

    @classmethod
    def new_or_old(cls, name: str) -> Self:
        """For the editor. A name with no ending stands for a TOML file."""
        path = Path(name)
        with inside(name):
            exists = path.exists()
        if exists or name.lower().partition(":")[0] in loading.shipped_levels() | loading.WORLDS:
            return cls.open(name)
        path = path if path.suffix else path.with_suffix(".toml")
        if not format_of(path).save:
            raise InputError(f"{name}: the name of a new level must end in .toml")
        return cls.open(path) if path.exists() else cls.blank(path)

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

    @property
    def needs_a_name(self) -> bool:
        if self.path and not _is_shipped(self.path):
            with suppress(InputError):
                return not self._text_for(self.path)
        return True

    def _text_for(self, path: Path) -> str:
        original = self.text if self.path and format_of(self.path) is TOML else None
        return saved_text(cast(GridLevel, self.level), path, original)

    def suggested_path(self) -> Path:
        if self.path and not _is_shipped(self.path):
            return self.path.with_suffix(".toml")
        words = "".join(c if c.isalnum() else " " for c in self.level.name.lower()).split()
        stem = "-".join(words)[:60] or "level"
        return loading.own_folder() / (f"my-{stem}.toml" if self.path else f"{stem}.toml")

    def save(self, path: Path, overwrite: bool = False) -> None:
        with inside(path):
            if _is_shipped(path):
                raise InputError("shipped levels are not overwritten; choose another folder")
            text = self._text_for(path)
            if path.exists() and not overwrite:
                self._check_is_ours(path)
            path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
        self.path, self.text, self._saved = path, text, self.level
        self._stamp = self._file_stamp()

    def _check_is_ours(self, path: Path) -> None:
        if self.text is None or self.path is None or path.resolve() != self.path.resolve():
            raise OverwriteError(f"{path} already exists.")
        try:
            is_same = read_text(path, loading.LEVEL_MEBIBYTES) == self.text
        except InputError:
            is_same = False
        if not is_same:
            raise OverwriteError(f"{path} was changed outside the editor.")


def _is_shipped(path: Path) -> bool:
    return path.resolve().parent == loading.shipped_folder()

"""Stars, settings and the last level, kept in the user's data folder."""

import json
from collections.abc import Callable
from pathlib import Path
from time import time_ns
from typing import Any

import msgspec

from pancakes_tui.engine.errors import InputError
from pancakes_tui.formats.files import data_folder, write_atomically

PROGRESS_FORMAT = 1
DAMAGE = (ValueError, msgspec.DecodeError)


class Score(msgspec.Struct):
    stars: int = 0
    unaided: bool = False  # played perfectly with the solver hidden and no undo


class Saved(msgspec.Struct):
    format: int
    theme: str = ""
    level: str = ""
    animates: bool = True
    scores: dict[str, Score] = {}


class NewerFormatError(Exception):
    pass


class Progress:
    """Each change is applied to the file as it is at that moment, so two copies lose nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / "progress.json"
        self.saved, self.is_kept = Saved(PROGRESS_FORMAT), True
        self._unwritten: list[Callable[[Saved], None]] = []
        self.damage, self._has_warned = "", False
        try:
            self.saved = self._read()
        except DAMAGE as error:
            self.damage = f"{self.path} is damaged, and will be set aside: {error}"
        except (OSError, NewerFormatError):
            pass

    def score(self, level: str) -> Score:
        return self.saved.scores.get(level, Score())

    def warning(self) -> str:
        """Once, when stars cannot be kept."""
        if self.is_kept or self._has_warned:
            return ""
        self._has_warned = True
        return f"Stars are not being saved: {self.path} is read-only, or too new."

    def record(self, level: str, stars: int, unaided: bool) -> None:
        def keep_best(saved: Saved) -> None:
            old = saved.scores.get(level, Score())
            saved.scores[level] = Score(max(old.stars, stars), old.unaided or unaided)

        self._update(keep_best)

    def remember(self, key: str, value: object) -> None:
        if getattr(self.saved, key) != value:
            self._update(lambda saved: setattr(saved, key, value))

    def _read(self) -> Saved:
        if not self.path.exists():
            return Saved(PROGRESS_FORMAT)
        document: Any = json.loads(self.path.read_bytes())
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > PROGRESS_FORMAT:
            raise NewerFormatError
        return msgspec.convert(document, Saved, strict=False)

    def _update(self, change: Callable[[Saved], None]) -> None:
        from filelock import FileLock

        change(self.saved)
        self._unwritten.append(change)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=2):
                try:
                    latest = self._read()
                except DAMAGE:
                    self.path.rename(self.path.with_name(f"progress-damaged-{time_ns()}.json"))
                    latest = self.saved
                for unwritten in self._unwritten:
                    unwritten(latest)
                write_atomically(self.path, msgspec.json.format(msgspec.json.encode(latest)))
        except (OSError, InputError, NewerFormatError):
            self.is_kept = False
        else:
            self.saved, self.is_kept, self._unwritten = latest, True, []

"""Unsaved edits and painted policies, kept on disk so that they outlive a kill.

Each running game has one draft, and holds a lock beside it. A draft whose lock is free was left
behind, and is offered back.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
import numpy as np

from pancakes_tui.engine.errors import PancakesError
from pancakes_tui.formats.files import write_atomically
from pancakes_tui.formats.levels.parsing import parse_level
from pancakes_tui.formats.levels.saving import level_text
from pancakes_tui.formats.registry import level_in
from pancakes_tui.game.edit.document import Document, editable
from pancakes_tui.game.edit.painting import Painting, Sketch, shape_of
from pancakes_tui.game.session import Session
from pancakes_tui.world.level import Level

DRAFT_FORMAT = 1


class PaintedPolicy(msgspec.Struct):
    actions: list[int]
    level: str | None  # TOML, for a grid, which may since have been reshaped


class Draft(msgspec.Struct):
    format: int
    name: str
    path: bytes | None  # a file's name need not be valid text
    text: str | None  # what that file held, or the name of a world
    grid: str | None  # TOML of the level as edited
    overrides: dict[str, Any]
    policies: list[PaintedPolicy]

    def document(self) -> Document:
        path = None if self.path is None else Path(os.fsdecode(self.path))
        if path and self.text is not None:
            document = Document(level_in(path, self.text), path, self.text)
        elif self.text is not None:
            document = Document.open(self.text)
        else:
            document = Document.blank(path)
        if self.grid is not None and (edited := parse_level(self.grid)) != document.level:
            document.history.do(edited)
        return document

    def sketches(self, level: Level) -> dict[object, Sketch]:
        sketches: dict[object, Sketch] = {}
        for policy in self.policies:
            sketch = Sketch(level if policy.level is None else parse_level(policy.level))
            sketch.history.do(Painting(np.array(policy.actions, dtype=np.int32), is_handmade=True))
            sketches[shape_of(sketch.level)] = sketch
        return sketches


class Unsaved(NamedTuple):
    """Holds only what never changes, so another thread can write it."""

    level: Level
    path: Path | None
    text: str | None
    overrides: dict[str, Any]
    paintings: list[tuple[Level, Painting]]

    def draft(self) -> Draft:
        def toml(level: Level) -> str | None:
            return level_text(grid) if (grid := editable(level)) else None

        file = os.fsencode(self.path.absolute()) if self.path else None, self.text
        policies = [PaintedPolicy(one.actions.tolist(), toml(on)) for on, one in self.paintings]
        return Draft(
            DRAFT_FORMAT, self.level.name, *file, toml(self.level), self.overrides, policies
        )


@contextmanager
def _locked(draft: Path) -> Iterator[None]:
    """Raises an `OSError` if a running game has the draft."""
    from filelock import FileLock

    lock = draft.with_suffix(".lock")
    with FileLock(lock, timeout=0, thread_local=False):
        yield
    with suppress(OSError):
        lock.unlink()


class Drafts:
    def __init__(self, folder: Path) -> None:
        self.path, self.is_kept = folder / f"{uuid4().hex}.json", True
        self._latest: Unsaved | None = None
        self._writer, self._locks = ThreadPoolExecutor(1), ExitStack()
        self._held: set[Path] = set()

    def _hold(self, draft: Path) -> None:
        if draft not in self._held:
            draft.parent.mkdir(parents=True, exist_ok=True)
            self._locks.enter_context(_locked(draft))
            self._held.add(draft)

    def keep(self, session: Session | None) -> None:
        """Brings the draft up to date, in the background. None gives the work up."""
        unsaved = None
        if session and session.has_unsaved_work:
            document, sketches = session.document, session.sketches.values()
            paintings = [(one.level, one.history.now) for one in sketches if one.is_unsaved]
            file = document.path, document.text
            unsaved = Unsaved(document.level, *file, dict(session.overrides), paintings)
        if unsaved != self._latest:
            self._latest = unsaved
            self._writer.submit(self._write, self.path, unsaved)

    def _write(self, path: Path, unsaved: Unsaved | None) -> None:
        try:
            if unsaved is None:
                path.unlink(missing_ok=True)
            elif unsaved is self._latest:
                self._hold(path)
                write_atomically(path, msgspec.json.encode(unsaved.draft()))
        except (OSError, PancakesError):
            self.is_kept = False

    def left_behind(self) -> Iterator[tuple[Path, Draft]]:
        """Newest first. One that is damaged, or from a later release, is left alone."""
        for path in sorted(self.path.parent.glob("*.json"), key=_age):
            with suppress(OSError, msgspec.DecodeError):
                self._hold(path)
                draft = msgspec.json.decode(path.read_bytes(), type=Draft)
                if draft.format == DRAFT_FORMAT and path != self.path:
                    yield path, draft

    def adopt(self, path: Path, session: Session) -> None:
        """A draft that has been restored goes on as this game's own."""
        self.keep(None)
        self.path = path
        self.keep(session)

    def close(self) -> None:
        self._writer.shutdown()
        self._locks.close()


def _age(path: Path) -> float:
    with suppress(OSError):
        return -path.stat().st_mtime
    return 0

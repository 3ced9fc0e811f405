"""The questions that come with saving: under what name, over what, and whether to at all."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import App

from pancakes_tui.engine.errors import InputError, PancakesError, inside, printable
from pancakes_tui.engine.parameters import Parameter
from pancakes_tui.formats.files import drafts_folder, is_same_file, write_atomically
from pancakes_tui.game.edit.document import OverwriteError
from pancakes_tui.game.session import Session
from pancakes_tui.ui.widgets.dialogs import Form, Menu

if TYPE_CHECKING:
    from pancakes_tui.game.drafts import Drafts
    from pancakes_tui.game.edit.painting import Sketch


def path_form(title: str, suggestion: str) -> Form[Path]:
    def read(texts: dict[str, str]) -> Path:
        if not texts["file"].strip() or "\0" in texts["file"]:
            raise InputError("type the name of a file")
        try:
            return Path(texts["file"].strip()).expanduser()
        except RuntimeError as error:
            raise InputError(str(error)) from None

    return Form(title, {"file": Parameter(suggestion, "file")}, read)


class Saver:
    """Each method gives True once the work is safe or has been given up."""

    def __init__(self, app: App[None], session: Session) -> None:
        self.app, self.session = app, session
        self.has_given_up = self._has_warned = False

    @cached_property
    def drafts(self) -> "Drafts":
        from pancakes_tui.game.drafts import Drafts

        return Drafts(drafts_folder())

    def keep_draft(self) -> None:
        if not self.has_given_up:
            self.drafts.keep(self.session)
        if not self.drafts.is_kept and not self._has_warned:
            self._has_warned = True
            self._tell(f"Save soon: no draft can be kept in {drafts_folder()}.", is_bad=True)

    async def offer_drafts(self) -> bool:
        """Gives True if the session is now the one that a draft was left by."""
        for path, draft in self.drafts.left_behind():
            work = "painted policy for" if draft.policies else "edit of"
            when = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %b at %H:%M")
            question = f"Your {work} {draft.name} was not saved. It is from {when}."
            menu = Menu("Unsaved work", ["Restore", "Ask me next time", "Discard"], question)
            answer = await self.app.push_screen_wait(menu)
            try:
                if answer == "Discard":
                    path.unlink()
                elif answer == "Restore" and await self.may_leave():
                    document = draft.document()
                    level = document.level.overridden(**draft.overrides)
                    sketches = draft.sketches(level)
                    self.session.open(document, draft.overrides)
                    self.session.sketches = sketches
                    self.drafts.adopt(path, self.session)
                    return True
            except (OSError, PancakesError) as error:
                self._tell(f"{path}: {error}", is_bad=True)
        return False

    def _tell(self, message: object, is_bad: bool = False) -> None:
        text = printable(str(message))
        self.app.notify(text, severity="error" if is_bad else "information", markup=False)

    async def _save(
        self, save: Callable[[Path, bool], None], path: Path, asks: bool, title: str
    ) -> bool:
        overwrite = False
        while True:
            if asks:
                if (typed := await self.app.push_screen_wait(path_form(title, str(path)))) is None:
                    return False
                path, overwrite = typed, False
            try:
                save(path, overwrite)
            except OverwriteError as error:
                options = ["Choose another name", "Overwrite it", "Cancel"]
                answer = await self.app.push_screen_wait(Menu(title, options, str(error)))
                if answer not in options[:2]:
                    return False
                asks, overwrite = answer == options[0], answer == options[1]
            except PancakesError as error:
                self._tell(error, is_bad=True)
                asks = True
            else:
                self._tell(f"Saved {path}")
                self.keep_draft()
                return True

    async def save_level(self, renaming: bool = False) -> bool:
        document = self.session.document
        asks = renaming or document.needs_a_name
        path = document.path if document.path and not asks else document.suggested_path()
        return await self._save(document.save, path, asks, "Save the level")

    async def save_policy(self, sketch: "Sketch") -> bool:
        session, painting = self.session, sketch.history.now
        try:
            text = painting.text(sketch.level)
        except PancakesError as error:
            self._tell(error, is_bad=True)
            return False

        suffix = ".csv" if session.level.geometry.places is None else ".txt"
        if is_saved := await self._save_text(text, "policy", suffix):
            sketch.saved = painting
            self.keep_draft()
        return is_saved

    async def save_episode(self) -> bool:
        from pancakes_tui.game.play.recording import episode_text

        try:
            return await self._save_text(episode_text(self.session.episode), "episode", ".csv")
        except PancakesError as error:
            self._tell(error, is_bad=True)
            return False

    async def _save_text(self, text: str, what: str, suffix: str) -> bool:
        level_path = self.session.document.path

        def save(path: Path, overwrite: bool) -> None:
            with inside(path):
                if level_path and is_same_file(path, level_path):
                    raise InputError("this file is the level; choose another name")
                if path.exists() and not overwrite:
                    raise OverwriteError(f"{path} already exists.")
            write_atomically(path, text)

        stem = level_path.stem if level_path else "my"
        return await self._save(save, Path(f"{stem}-{what}{suffix}"), True, f"Save the {what}")

    async def _settle(self, name: str, save: Callable[[], Awaitable[bool]]) -> bool:
        question = f"Your {name} has changes that are not saved."
        menu = Menu("Unsaved work", ["Save", "Discard", "Cancel"], question)
        answer = await self.app.push_screen_wait(menu)
        return answer == "Discard" or (answer == "Save" and await save())

    async def may_leave(self) -> bool:
        if self.session.document.is_changed and not await self._settle("level", self.save_level):
            return False
        for sketch in list(self.session.sketches.values()):
            save = partial(self.save_policy, sketch)
            if sketch.is_unsaved and not await self._settle("policy", save):
                return False
        return True

"""The questions that come with saving: under what name, over what, and whether to at all."""

from collections.abc import Callable
from pathlib import Path

from textual.app import App

from pancakes_tui.engine.errors import InputError, PancakesError
from pancakes_tui.game.document import OverwriteError
from pancakes_tui.game.session import Session
from pancakes_tui.ui.dialogs import Field, Form, Menu
from pancakes_tui.world.files import inside, printable, write_atomically
from pancakes_tui.world.grid import GridLevel


def path_form(title: str, suggestion: str) -> Form[Path]:
    def read(texts: dict[str, str]) -> Path:
        if not texts["file"].strip() or "\0" in texts["file"]:
            raise InputError("type the name of a file")
        try:
            return Path(texts["file"].strip()).expanduser()
        except RuntimeError as error:
            raise InputError(str(error)) from None

    return Form(title, {"file": Field("file", suggestion)}, read)


class Saver:
    """Each method gives True once the work is safe or has been given up."""

    def __init__(self, app: App[None], session: Session) -> None:
        self.app, self.session = app, session

    def _tell(self, message: object, is_bad: bool = False) -> None:
        self.app.notify(
            printable(str(message)), severity="error" if is_bad else "information", markup=False
        )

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
                return True

    async def save_level(self, renaming: bool = False) -> bool:
        document = self.session.document
        asks = renaming or document.needs_a_name
        path = document.path if document.path and not asks else document.suggested_path()
        return await self._save(document.save, path, asks, "Save the level")

    async def save_policy(self) -> bool:
        session = self.session
        assert session.painting
        try:
            text = session.painting.now.text(session.level)
        except PancakesError as error:
            self._tell(error, is_bad=True)
            return False

        def save(path: Path, overwrite: bool) -> None:
            with inside(path):
                if path.exists() and not overwrite:
                    raise OverwriteError(f"{path} already exists.")
            write_atomically(path, text)
            session.painting_is_saved = True

        stem = session.document.path.stem if session.document.path else "my"
        suffix = ".txt" if isinstance(session.level, GridLevel) else ".csv"
        return await self._save(save, Path(f"{stem}-policy{suffix}"), True, "Save the policy")

    async def may_leave(self) -> bool:
        unsaved = (
            ("level", self.session.document.is_changed, self.save_level),
            ("policy", not self.session.painting_is_saved, self.save_policy),
        )
        for name, is_unsaved, save in unsaved:
            if is_unsaved:
                question = Menu(
                    "Unsaved work",
                    ["Save", "Discard", "Cancel"],
                    f"Your {name} has changes that are not saved.",
                )
                answer = await self.app.push_screen_wait(question)
                if answer != "Discard" and not (answer == "Save" and await save()):
                    return False
        return True

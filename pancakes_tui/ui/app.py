"""The app: it holds the session, switches modes, opens levels and keeps the solver going."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from threading import Semaphore
from typing import TYPE_CHECKING, Any

from rich.segment import Segment
from textual import work
from textual.app import App, SystemCommand
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen

from pancakes_tui.display.plain_text import to_ascii
from pancakes_tui.engine.errors import PancakesError, inside
from pancakes_tui.formats.files import drafts_folder
from pancakes_tui.formats.levels.loading import CAMPAIGN, shipped_levels
from pancakes_tui.game.campaign import following
from pancakes_tui.game.edit.document import Document, editable
from pancakes_tui.game.session import Session, solved
from pancakes_tui.ui import keys
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.modes.board_mode import BoardMode
from pancakes_tui.ui.modes.mode import Mode
from pancakes_tui.ui.widgets.palette import COLOURS, THEMES
from pancakes_tui.world.level import Level

if TYPE_CHECKING:
    from pancakes_tui.ui.modes.watch.projector import Projector
    from pancakes_tui.ui.saver import Saver

STOPPED = "Solving was stopped. Esc starts it again."


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


class PancakesApp(App[None]):
    TITLE = "pancakes-tui"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (60, "normal"), (116, "roomy")]
    VERTICAL_BREAKPOINTS = [(0, "low"), (20, "middling"), (34, "high")]

    sleep = staticmethod(asyncio.sleep)  # every wait of ours goes through this clock

    def __init__(self, session: Session, mode: str = "Play", is_ascii: bool = False) -> None:
        super().__init__()
        self.session, self.is_ascii = session, is_ascii
        self.has_few_colours = False
        self.solving = ""  # how a long solve is going, in words
        self._ascii_filters = [AsciiFilter()] if is_ascii else []
        self.projector: Projector | None = None  # Watch's run, which outlasts its screen
        # Two, so that one job which cannot be interrupted does not hold up the next level.
        self._lane = Semaphore(2)
        for theme in THEMES:
            self.register_theme(theme)
        saved = session.progress.saved.theme
        # Assigning the theme would have the styles parsed twice before the first frame.
        self.set_reactive(App.theme, saved if saved in COLOURS else THEMES[0].name)
        self.stylesheet.set_variables(self.get_css_variables())
        for name in self.available_themes.keys() - COLOURS.keys():
            self.unregister_theme(name)
        if not session.progress.saved.animates:
            self.animation_level = "none"
        session.solve_if_quick()
        self.mode = self._make(mode)

    def _make(self, name: str) -> Mode:
        module, kind = name.lower(), self.session.kind_of_play
        if name == "Play" and kind != "walk":
            module, name = f"puzzles.{kind}", f"{kind.title()}Mode"
        if not module.startswith(("play", "puzzles")):
            self.session.note_solver_seen()
        mode: type[Mode] = getattr(import_module(f"pancakes_tui.ui.modes.{module}"), name)
        return mode(self.session)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    def on_mount(self) -> None:
        self.push_screen(self.mode)
        is_solved = self.session.solution is not None
        self.mode.call_after_refresh(self.mode.solution_changed if is_solved else self.solve)
        self._follow_file()
        if damage := self.session.progress.damage:
            self.mode.complain(damage)
        if any(drafts_folder().glob("*.json")):
            self._offer_drafts()

    @work
    async def _offer_drafts(self) -> None:
        if await self.saver.offer_drafts():
            if not (is_painted := self.session.sketches and not self.session.fault()):
                self.session.override({})
            self.project(None)
            self.solve()
            self._switch("Policy" if is_painted else "Edit")

    def keep_draft(self) -> None:
        if "saver" in vars(self) or self.session.has_unsaved_work:
            self.saver.keep_draft()

    def on_unmount(self) -> None:
        self.keep_draft()
        if "saver" in vars(self):
            self.saver.drafts.close()

    @cached_property
    def saver(self) -> "Saver":
        from pancakes_tui.ui.saver import Saver

        return Saver(self, self.session)

    @work(exclusive=True, group="solve")
    async def solve(self) -> None:
        session, level, trouble = self.session, self.session.level, ""
        try:
            solution = await in_background(partial(solved, level), self._show_solving, self._lane)
        except PancakesError as error:
            solution, trouble = None, str(error)
        if session.level is level:
            session.solution, session.trouble, self.solving = solution, trouble, ""
            self.mode.solution_changed()

    def project(self, projector: "Projector | None") -> None:
        self.workers.cancel_group(self, "watch")
        self.projector = projector

    def _show_solving(self, words: str) -> None:
        self.solving = words
        self.mode.show_busy(self.mode.busy)

    def stop_or_resume_solving(self) -> None:
        if self.solving:
            self.workers.cancel_group(self, "solve")
            self.solving, self.session.trouble = "", STOPPED
        elif self.session.trouble == STOPPED:
            self.session.trouble = ""
            self.solve()
        self.mode.draw()

    @property
    def _is_in_dialog(self) -> bool:
        return self.screen is not self.mode

    def _switch(self, name: str) -> None:
        self.mode.leave()
        self.mode = self._make(name)
        self.switch_screen(self.mode)

    def action_mode(self, name: str) -> None:
        session = self.session
        if name == self.mode.NAME or self._is_in_dialog:
            return
        if name == "Edit" and not editable(session.level):
            self.mode.complain("The editor paints grids only. A table reloads when it changes.")
            return
        if name != "Edit" and (fault := session.fault()):
            self.mode.complain(f"Not playable yet. {fault}")
            return
        if name == "Edit" and session.overrides:
            self.notify("The editor shows the level's own rules, without your changes of γ.")
            session.override({})
            self.solve()
        self._switch(name)

    @work(exclusive=True, group="open")
    async def _open(self, load: Callable[[], Document], mode: str = "", **overrides: Any) -> None:
        mode = mode or self.mode.NAME

        def built() -> tuple[Document, Level]:
            document = load()
            with inside(document.path):
                level = document.level.overridden(**overrides)
                if mode != "Edit" or not editable(level):
                    level.mdp()
            return document, level

        self.mode.show_busy("opening…")
        try:
            document, level = await in_background(built, self.mode.show_busy)
        except PancakesError as error:
            self.mode.complain(error)
            return
        finally:
            self.mode.show_busy("")
        if self._is_in_dialog or not await self.saver.may_leave():
            return
        self.project(None)
        self.session.open(document, overrides)
        self.solve()
        self._switch("Play" if mode == "Edit" and not editable(level) else mode)
        if document.shipped_name:
            self.session.progress.remember("level", document.shipped_name)

    def open_level(self, path: Path) -> None:
        self._open(partial(Document.open, path))

    def go_to_next_level(self) -> None:
        from pancakes_tui.ui.widgets.campaign_map import Ending

        name = self.session.document.shipped_name
        if after := following(name):
            self.open_level(shipped_levels()[after])
        elif name == CAMPAIGN[-1]:
            self.push_screen(Ending(self.session.progress), lambda _: self.action_map())
        else:
            self.action_pick_level()

    def action_map(self) -> None:
        from pancakes_tui.ui.widgets.campaign_map import CampaignMap

        def chosen(name: str | None) -> None:
            if name:
                self._open(partial(Document.open, shipped_levels()[name]), "Play")

        if not self._is_in_dialog:
            self.push_screen(
                CampaignMap(self.session.progress, self.session.document.shipped_name), chosen
            )

    def _review(self, path: Path | None) -> None:
        if path:
            self._open_episode(path)

    @work(exclusive=True, group="open")
    async def _open_episode(self, path: Path) -> None:
        from pancakes_tui.game.play.recording import recorded_episode

        session, level = self.session, self.session.level
        try:
            job = partial(recorded_episode, level, path, session.rng)
            episode = await in_background(job, self.mode.show_busy)
            if session.level is level and not self._is_in_dialog:
                session.review(episode)
                self._switch("Play")
        except PancakesError as error:
            self.mode.complain(error)

    def action_generate(self, kind: str) -> None:
        from pancakes_tui.world.generating import KINDS, generate

        seed = int(self.session.rng.integers(100_000))
        width, height = (13, 7) if self.size.width < 116 else (21, 11)
        self._open(lambda: Document(generate(kind or list(KINDS)[seed % 2], width, height, seed)))

    def action_pick_level(self) -> None:
        from pancakes_tui.game.catalogue import Entry
        from pancakes_tui.ui.saver import path_form
        from pancakes_tui.ui.widgets.picker import Picker

        def chosen(choice: Entry | Path | str | None) -> None:
            if isinstance(choice, Entry | Path):
                self.open_level(choice.path if isinstance(choice, Entry) else choice)
            elif choice == "Blank level":
                self._open(Document.blank, "Edit")
            elif choice == "Open a file…":
                self.push_screen(path_form("Open a level", ""), chosen)
            elif choice == "Review an episode…":
                self.push_screen(path_form("An episode of this level", ""), self._review)
            elif choice:
                self.action_generate(choice.removeprefix("New "))

        self.push_screen(Picker(self.session.progress, self.session.document.path), chosen)

    @work
    async def _follow_file(self) -> None:
        """A table is edited in another program, so the game follows its file."""
        while True:
            await self.sleep(1)
            document = self.session.document
            if not (editable(document.level) or self._is_in_dialog) and document.was_touched():
                self._open(partial(Document.open, str(document.path)), **self.session.overrides)

    def action_switch_theme(self) -> None:
        self.theme = next(name for name in COLOURS if name != self.theme)
        self.session.progress.remember("theme", self.theme)
        self.mode.draw()

    def action_switch_motion(self) -> None:
        animates = self.animation_level == "none"
        self.animation_level = "full" if animates else "none"
        self.session.progress.remember("animates", animates)
        self.notify(f"Animations are {'on' if animates else 'off'}.")

    def action_help(self) -> None:
        from pancakes_tui.ui.widgets.dialogs import Help

        self.push_screen(Help(self.mode.KEYS or self.mode.NAME, self.session.level))

    async def action_quit(self) -> None:
        self._quit()

    @work(exclusive=True, group="quit")
    async def _quit(self) -> None:
        if await self.saver.may_leave():
            self.saver.has_given_up = True
            self.saver.drafts.keep(None)
            self.exit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is not self.mode:
            return
        shared = (*keys.EVERYWHERE, *(keys.BOARD if isinstance(screen, BoardMode) else ()))
        for key in (*keys.BY_MODE[self.mode.KEYS or self.mode.NAME], *shared):
            if len(key.actions) in (1, 2):
                action = list(key.actions.values())[-1]
                title = key.help[0].upper() + key.help[1:]
                yield SystemCommand(title, f"key: {key.shown}", partial(screen.run_action, action))
        for name in keys.MODES:
            yield SystemCommand(f"Go to {name}", "mode", partial(self.action_mode, name))
        for name, path in shipped_levels().items():
            yield SystemCommand(f"Open {name}", "level", partial(self.open_level, path), False)

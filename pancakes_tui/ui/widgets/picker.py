"""The level picker, with a preview."""

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from pancakes_tui.engine.errors import PancakesError, printable
from pancakes_tui.game.catalogue import Entry, catalogue
from pancakes_tui.game.progress import Progress
from pancakes_tui.game.scene import Scene
from pancakes_tui.game.stars import stars
from pancakes_tui.ui.background import in_background
from pancakes_tui.ui.board import Board
from pancakes_tui.ui.board.glyphs import about_text
from pancakes_tui.ui.widgets.dialogs import Dialog
from pancakes_tui.ui.widgets.panel import Panel
from pancakes_tui.world.level import Level

EXTRAS = {
    "New maze": "A fresh maze from a random seed.",
    "New field": "A fresh field of walls, mushrooms and syrup, from a random seed.",
    "Blank level": "An empty map, in the editor.",
    "Open a file…": "A level file anywhere: .toml, a bare map in .txt, or a table in .csv.",
    "Review an episode…": "An episode of the level that is open, saved with Ctrl+S or by rollout.",
}


class Picker(Dialog[Entry | str]):
    def __init__(self, progress: Progress, current: object) -> None:
        super().__init__()
        self._choices: list[Entry | str | None] = []
        options, group, self._typed = [], "", ""
        choices: list[Entry | str] = [*catalogue(), *EXTRAS]
        for choice in choices:
            if (heading := "More" if isinstance(choice, str) else choice.group) != group:
                options.append(Option(Content.styled(group := heading, "bold"), disabled=True))
                self._choices.append(None)
            label = choice if isinstance(choice, str) else choice.name
            if isinstance(choice, Entry) and group != "Yours":
                score = progress.score(choice.name)
                earned = stars(score.stars) if score.stars or group.startswith("Act") else ""
                label = f"{label:<18}{earned}{'◆' if score.unaided else ''}"
            options.append(Option(Content(f" {label}")))
            self._choices.append(choice)
        self._list = OptionList(*options, compact=True)
        paths = [choice.path if isinstance(choice, Entry) else "" for choice in self._choices]
        self._list.highlighted = paths.index(current) if current in paths else 1
        self._board, self._about = Board("preview", prefers_overview=True), Panel("about", "")

    def compose(self) -> ComposeResult:
        hint = "type to find · Enter open · Esc cancel"
        with self.frame("Levels", hint, "tall wide"), Horizontal():
            yield self._list
            with Vertical():
                yield self._board
                yield self._about

    def on_key(self, event: events.Key) -> None:
        """Typing jumps to the name that fits best."""
        if not (event.is_printable and event.character):
            self._typed = ""
            return
        names = [c.name if isinstance(c, Entry) else c or "" for c in self._choices]
        for typed in (self._typed + event.character.lower(), event.character.lower()):
            found = [(i, name.lower()) for i, name in enumerate(names) if typed in name.lower()]
            if found:
                best = min(found, key=lambda one: (not one[1].startswith(typed), len(one[1])))
                self._typed, self._list.highlighted = typed, best[0]
                return

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._preview(self._choices[event.option_index])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._choices[event.option_index])

    @work(exclusive=True)
    async def _preview(self, choice: Entry | str | None) -> None:
        if not isinstance(choice, Entry):
            self._board.scene = None
            self._board.show_text(EXTRAS.get(choice or "", ""), title=choice or "")
            self._about.show_text()
            return
        level, summary = await in_background(lambda: _look_at(choice), lambda progress: None)
        if isinstance(level, str):
            self._board.scene = None
            self._board.show_text(Text(level, "bad"), title=choice.name)
            self._about.show_text(Text(printable(str(choice.path)), "dim"))
        else:
            scene = Scene(level.geometry)
            if level.puzzle and level.puzzle.kind == "fog":
                self._board.draw_other(
                    scene, lambda width, height: [Text(" It is hidden in fog.")], choice.title
                )
            else:
                self._board.draw(scene, choice.title)
            about = about_text(level, self._board.is_ascii)
            self._about.show_text(Text(summary, "accent"), about, Text(level.credit, "dim"))


def _look_at(entry: Entry) -> tuple[Level | str, str]:
    level = entry.content
    try:
        if not isinstance(level, str):
            _ = level.geometry  # which may have to build the MDP
    except PancakesError as error:
        return printable(str(error)), ""
    return level, entry.summary

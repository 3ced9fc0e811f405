"""Small windows: a menu, a form and the help. Users' text goes in as Content, never as markup."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Select, Static
from textual.widgets.option_list import Option

from pancakes_tui.engine.errors import PancakesError, printable
from pancakes_tui.engine.parameters import Parameter, setting_text
from pancakes_tui.ui import keys
from pancakes_tui.ui.widgets.panel import cycled
from pancakes_tui.world.level import Level

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS = [Binding("escape", "close", "close")]

    def action_close(self) -> None:
        self.finish(None)

    def finish(self, result: T | None) -> None:
        if self.is_current and self is self.app.screen:
            self.dismiss(result)

    def frame(self, title: str, hint: str, classes: str = "") -> Vertical:
        frame = Vertical(classes=f"dialog {classes}")
        frame.border_title, frame.border_subtitle = Content(title), Content(hint)
        return frame


class Menu(Dialog[str]):
    def __init__(self, title: str, options: list[str], question: str = "", at: str = "") -> None:
        super().__init__()
        self._title, self._options, self._question = title, options, question
        self._current = options.index(at) if at in options else 0

    def compose(self) -> ComposeResult:
        with self.frame(self._title, "Enter choose · Esc cancel", "menu"):
            if self._question:
                yield Label(Content(printable(self._question)), classes="question")
            yield (options := OptionList(*map(Option, map(Content, self._options)), compact=True))
            options.highlighted = self._current

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._options[event.option_index])


class Chooser(Select[str]):
    """Leaves Enter and the arrows to the form; Space opens it."""

    BINDINGS = [
        Binding("enter", "screen.apply"),
        Binding("up", "screen.go(-1)"),
        Binding("down", "screen.go(1)"),
        Binding("left", "turn(-1)"),
        Binding("right", "turn(1)"),
    ]

    def __init__(self, value: str, choices: tuple[str, ...]) -> None:
        options = [(choice, choice) for choice in choices]
        super().__init__(options, value=value, allow_blank=False, compact=True)
        self._choices = choices

    def action_turn(self, by: int) -> None:
        self.value = cycled(self._choices, str(self.value), by)


def _input(field: Parameter) -> Input | Chooser:
    text = setting_text(field.default)
    choices = ("no", "yes") if isinstance(field.default, bool) else field.choices
    return Chooser(text, choices) if choices else Input(text, compact=True)


class Form(Dialog[T]):
    """Each field begins at its default.

    It stays open, with the message, for as long as `read` raises a `PancakesError`.
    """

    AUTO_FOCUS = "Input, Chooser"
    BINDINGS = [Binding("up", "go(-1)"), Binding("down", "go(1)")]

    def __init__(
        self,
        title: str,
        fields: Mapping[str, Parameter],
        read: Callable[[dict[str, str]], T],
        note: str = "",
    ) -> None:
        super().__init__()
        self._title, self._fields, self._read = title, fields, read
        self._inputs = {key: _input(field) for key, field in fields.items()}
        self._message = Label(Content(note), classes="message")

    def compose(self) -> ComposeResult:
        with self.frame(self._title, "↑↓ field · Enter apply · Esc cancel", "form"):
            with VerticalScroll(can_focus=False):
                for key, field in self._fields.items():
                    with Horizontal(classes="field"):
                        yield Label(Content(field.label), classes="name")
                        yield self._inputs[key]
                        if field.help:
                            yield Label(Content(field.help), classes="help")
            yield self._message

    def action_go(self, direction: int) -> None:
        (self.focus_next if direction > 0 else self.focus_previous)()

    @on(Input.Submitted)
    def action_apply(self) -> None:
        try:
            result = self._read({key: str(widget.value) for key, widget in self._inputs.items()})
        except PancakesError as error:
            self._message.update(Content(printable(str(error))))
            self._message.add_class("wrong")
        else:
            self.finish(result)


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,q,f1", "close", "close")]

    def __init__(self, mode: str, level: Level) -> None:
        super().__init__()
        self._mode, self._level = mode, level

    def compose(self) -> ComposeResult:
        groups = {self._mode: keys.BY_MODE[self._mode], "Everywhere": keys.EVERYWHERE}
        groups |= {"On any board": keys.BOARD} | keys.BY_MODE
        table = Table.grid(padding=(0, 2))
        for title, entries in groups.items():
            table.add_row()
            table.add_row(Text(title, "bold underline"))
            for entry in entries:
                table.add_row(Text(entry.shown, "bold"), Text(entry.help))
        with self.frame("Help", "↑↓ scroll · Esc close", "tall"), VerticalScroll():
            about, credit = (
                f"\n{text}" if text else "" for text in (self._level.about, self._level.credit)
            )
            yield Static(Content.assemble((self._level.name, "bold"), about, (credit, "dim")))
            yield Static(table)

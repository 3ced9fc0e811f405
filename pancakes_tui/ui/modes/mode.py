"""What every mode has: the bar on top, the footer, and γ."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Protocol, cast

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from pancakes_tui.engine.errors import printable
from pancakes_tui.game.campaign import place_of
from pancakes_tui.game.session import Session
from pancakes_tui.notation import number
from pancakes_tui.ui import keys
from pancakes_tui.ui.widgets.footer import footer_lines
from pancakes_tui.ui.widgets.palette import on_click
from pancakes_tui.ui.widgets.panel import Panel, spread

GAMMAS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1)


def stepped(value: float, ladder: Iterable[float], direction: int) -> float:
    """The next rung up or down."""
    rungs = [rung for rung in ladder if (rung - value) * direction > 0]
    return float(min(rungs, key=lambda rung: abs(rung - value), default=value))


class Host(Protocol):
    """What a mode may ask of the app."""

    is_ascii: bool
    solving: str
    projector: Any
    saver: Any

    async def sleep(self, seconds: float) -> None: ...
    def solve(self) -> None: ...
    def stop_or_resume_solving(self) -> None: ...
    def project(self, projector: Any) -> None: ...
    def keep_draft(self) -> None: ...
    def go_to_next_level(self) -> None: ...


class Mode(Screen[None]):
    """A key changes the session or the mode's own state, and then `draw` shows all of it."""

    NAME: ClassVar[str]
    KEYS: ClassVar[str] = ""  # its group of keys, if that is not the one of its name
    AUTO_FOCUS = ""
    BINDINGS = keys.bindings(*keys.EVERYWHERE)

    def __init__(self, session: Session) -> None:
        super().__init__(classes=self.NAME.lower())
        self.session = session
        self.busy = ""  # the mode's own long work, in words
        self.has_left = False  # it may still get messages, when the level is already another
        self._bar, self._footer = Panel("bar", ""), Panel("footer", "")

    @property
    def game(self) -> Host:
        return cast(Host, self.app)

    @work(exclusive=True, group="later")
    async def later(self, seconds: float, act: Callable[[], object]) -> None:
        """It replaces whatever was due before."""
        await self.game.sleep(seconds)
        act()

    def compose(self) -> ComposeResult:
        yield self._bar
        yield from self.body()
        yield self._footer

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def hints(self) -> str:
        """For the footer: keys and what they do, most useful first, as `key label|key label`."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.level_changed()

    def on_key(self, event: events.Key) -> None:
        self.app.clear_notifications()

    def on_resize(self) -> None:
        self.draw()

    def level_changed(self) -> None:
        """The session's level is new to the mode, or has another γ."""
        self.draw()

    def leave(self) -> None:
        self.has_left = True
        self.workers.cancel_node(self)

    def solution_changed(self) -> None:
        self.draw()

    def draw(self) -> None:
        if not self.has_left:
            self.game.keep_draft()
            self._bar.show(self._bar_lines)
            self._draw_footer()
            self.draw_body()

    def draw_body(self) -> None:
        raise NotImplementedError

    def show_busy(self, words: str) -> None:
        self.busy = words
        if not self.has_left:
            self._draw_footer()

    def _draw_footer(self) -> None:
        said = self.hints(), self.busy or self.game.solving
        self._footer.show(partial(footer_lines, *said), unless_same=said)

    def complain(self, error: object) -> None:
        self.app.clear_notifications()
        self.notify(printable(str(error)), severity="warning", markup=False)

    @property
    def shows_gamma(self) -> bool:
        return True

    def _bar_lines(self, width: int, height: int) -> list[Text]:
        tabs = Text()
        for index, name in enumerate(keys.MODES, 1):
            is_here = name == self.NAME
            label = f"{index} {name}"
            tab = Text(f"[{label}]", "current") if is_here else Text(f" {label} ", "dim")
            tab.stylize(on_click(f"app.mode('{name}')"))
            if is_here or width >= 72:
                tabs.append_text(tab)
        level = self.session.level
        gamma = Text.assemble(("  γ ", "dim"), (f"{number(level.gamma, 6):<5}", "bold"))
        right = tabs + (gamma if self.shows_gamma else Text(" " * gamma.cell_len))
        place = place_of(self.session.document.shipped_name)
        title = Text.assemble(
            (f" {place}" if place else "", "dim"), (" " + " ".join(level.name.split()), "key")
        )
        title.truncate(max(8, width - right.cell_len - 3), overflow="ellipsis")
        return [spread(title + " •" if self.session.document.is_changed else title, right, width)]

    def action_press(self, key: str) -> None:
        self.app.simulate_key(key)

    def action_gamma(self, direction: int) -> None:
        gamma = stepped(self.session.level.gamma, GAMMAS, direction)
        if gamma != self.session.level.gamma:
            self.session.set_gamma(gamma)
            self.game.solve()
            self.level_changed()

    def action_escape(self) -> None:
        self.game.stop_or_resume_solving()

"""The widget that everything is drawn in. It repaints only the lines that changed."""

from collections.abc import Callable, Iterable, Sequence

from rich.segment import Segment
from rich.text import Text
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from pancakes_tui.ui.widgets.palette import Palette, palette_for

Lines = Callable[[int, int], Sequence[Text | Strip]]  # from a width and a height


def wrapped(texts: Iterable[Text | str], width: int) -> list[Text]:
    console = palette_for("pancakes-dark").console
    whole = (Text(text) if isinstance(text, str) else text for text in texts)
    return [line for text in whole for line in text.wrap(console, max(2, width))]


def spread(left: Text, right: Text, width: int) -> Text:
    """The two at either end of a line. The right one is dropped if there is no room."""
    gap = width - left.cell_len - right.cell_len
    return Text.assemble(left, " " * gap, right) if gap > 0 else left


def figure(label: str, value: str, style: str = "bold") -> Text:
    return Text.assemble((f"{label} ", "dim"), (value, style))


def around(index: int, count: int, room: int) -> range:
    """The part of a list to show so that `index` is near the middle."""
    first = max(0, min(index - room // 2, count - room))
    return range(first, min(count, first + max(0, room)))


class Panel(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str = "framed") -> None:
        super().__init__(id=id, classes=classes)
        self._lines: Lines = lambda width, height: []
        self._strips: list[Strip] = []
        self._laid_out = Size()
        self._titles: tuple[str, str | Text] = ("", "")

    @property
    def palette(self) -> Palette:
        return palette_for(self.app.theme)

    @property
    def is_ascii(self) -> bool:
        return bool(getattr(self.app, "is_ascii", False))

    def show(self, lines: Lines, title: str = "", subtitle: str | Text = "") -> None:
        """Titles are shown as typed, never as markup."""
        self._lines = lines
        if title != self._titles[0]:
            self.border_title = Content(title) if title else None
        if subtitle != self._titles[1]:
            rich = Text(subtitle) if isinstance(subtitle, str) else subtitle
            self.border_subtitle = Content.from_rich_text(rich, self.palette.console) or None
        self._titles = title, subtitle
        self._repaint()

    def show_text(self, *paragraphs: Text | str, title: str = "") -> None:
        def lines(width: int, height: int) -> list[Text]:
            found = wrapped(paragraphs, width)
            if len(found) > height > 0:
                found[height - 1].truncate(max(1, width - 2))
                found[height - 1].append(" …", "dim")
            return found

        self.show(lines, title)

    def _lay_out(self) -> None:
        width, height = self._laid_out = self.size
        lines = self._lines(width, height)[:height] if width > 0 and height > 0 else []
        self._strips = [self._strip(line, width) for line in lines]

    def _repaint(self) -> None:
        old = self._strips
        self._lay_out()
        rows = range(max(len(old), len(self._strips)))
        if changed := [y for y in rows if old[y : y + 1] != self._strips[y : y + 1]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def _strip(self, line: Text | Strip, width: int) -> Strip:
        plain = self.palette.plain
        if isinstance(line, Text):
            if line.cell_len > width:
                line = line.copy()
                line.truncate(width, overflow="ellipsis")
            console = self.palette.console
            base = plain + console.get_style(line.style)
            line = Strip(Segment.apply_style(line.render(console), base))
        return line.adjust_cell_length(width, plain)

    def render_line(self, y: int) -> Strip:
        # Waiting for the resize event would leave the first frame at a new size blank.
        if self.size != self._laid_out:
            self._lay_out()
        if y < len(self._strips):
            return self._strips[y]
        return Strip.blank(self.size.width, self.palette.plain)

"""The widget that everything is drawn in. It repaints only what has changed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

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


def flowed(items: Iterable[Text], width: int) -> list[Text]:
    """Side by side and centred, on as few lines as keep each item whole."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + 3 + item.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], "   ", item)
        else:
            lines.append(item)
    return [Text.assemble(" " * max(0, (width - line.cell_len) // 2), line) for line in lines]


def figure(label: str, value: str, style: str = "bold") -> Text:
    return Text.assemble((f"{label} ", "dim"), (value, style))


def cycled(options: Sequence[str], current: str, by: int) -> str:
    """So many further on, round and round; the first if `current` is not among them."""
    return options[(options.index(current) + by) % len(options) if current in options else 0]


def around(index: int, count: int, room: int) -> range:
    """The part of a list to show so that `index` is near the middle."""
    first = max(0, min(index - room // 2, count - room))
    return range(first, min(count, first + max(0, room)))


def _shared_cells(these: list[Segment], those: list[Segment]) -> int:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(these, those, strict=False))
    return sum(segment.cell_length for segment, _ in same)


class Panel(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None, classes: str = "framed") -> None:
        super().__init__(id=id, classes=classes)
        self._lines: Lines = lambda width, height: []
        self._strips: list[Strip] = []
        self._laid_out = Size()
        self._content: object = None
        self._titles: tuple[object, ...] = ("", "", None)

    @property
    def palette(self) -> Palette:
        return palette_for(self.app.theme, getattr(self.app, "has_few_colours", False))

    @property
    def is_ascii(self) -> bool:
        return bool(getattr(self.app, "is_ascii", False))

    def show(
        self, lines: Lines, title: str = "", subtitle: str | Text = "", unless_same: object = None
    ) -> None:
        """Titles are shown as typed, never as markup.

        `unless_same` is all that the lines depend on, if that is quicker to compare than to draw.
        """
        content = (unless_same, title, subtitle, self.palette)
        if unless_same is not None and content == self._content:
            return
        self._content = content
        self._lines = lines
        if title != self._titles[0]:
            self.border_title = Content(title) if title else None
        if (subtitle, self.palette) != self._titles[1:]:
            rich = Text(subtitle) if isinstance(subtitle, str) else subtitle
            self.border_subtitle = Content.from_rich_text(rich, self.palette.console) or None
        self._titles = title, subtitle, self.palette
        self._repaint()

    def show_text(
        self, *paragraphs: Text | str, title: str = "", subtitle: str | Text = ""
    ) -> None:
        def lines(width: int, height: int) -> list[Text]:
            found = wrapped(paragraphs, width)
            if len(found) > height > 0:
                found[height - 1].truncate(max(1, width - 2))
                found[height - 1].append(" …", "dim")
            return found

        self.show(
            lines,
            title,
            subtitle,
            unless_same=[(part, getattr(part, "style", "")) for part in paragraphs],
        )

    def _lay_out(self) -> None:
        width, height = self._laid_out = self.size
        lines = self._lines(width, height)[:height] if width > 0 and height > 0 else []
        self._strips = [self._strip(line, width) for line in lines]

    def _repaint(self) -> None:
        old = self._strips
        self._lay_out()
        rows = range(max(len(old), len(self._strips)))
        changes = (self._change(y, old[y : y + 1], self._strips[y : y + 1]) for y in rows)
        if regions := [region for region in changes if region]:
            self.refresh(*regions)

    def _change(self, y: int, old: list[Strip], new: list[Strip]) -> Region | None:
        """The part of a line between the segments that it keeps at either end."""
        if old == new:
            return None
        before, after = ([*strips[0]] if strips else [] for strips in (old, new))
        left, right = _shared_cells(before, after), _shared_cells(before[::-1], after[::-1])
        return Region(left, y, max(1, self.size.width - left - right), 1)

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

"""The line of keys at the foot of every mode."""

from rich.text import Text

from pancakes_tui.ui.widgets.palette import on_click
from pancakes_tui.ui.widgets.panel import spread

# The keys that the footer's signs stand for.
SIGNS = {"←": "left", "↑": "up", "→": "right", "↓": "down", "+": "plus", "-": "minus"}
SIGNS |= {"[": "left_square_bracket", "]": "right_square_bracket", "?": "question_mark"}
SIGNS |= {"Space": "space", "Enter": "enter", "Esc": "escape", "Tab": "tab", "Del": "delete"}
SIGNS |= {"^S": "ctrl+s"}


def _hint(words: str) -> Text:
    """A click on its words presses the last of its keys."""
    shown, _, label = words.partition(" ")
    text = Text(" ")
    for sign in [shown] if shown in SIGNS else shown:
        press = on_click(f"screen.press('{SIGNS.get(sign, sign)}')")
        text.append(Text.assemble((sign, "key"), style=press))
    return text.append(Text.assemble((f" {label}", "dim"), style=press)).append(" ")


def footer_lines(hints: str, busy: str, width: int, height: int) -> list[Text]:
    """As many of the hints as fit."""
    line, last = Text(), _hint("? help") + _hint("q quit")
    if busy:
        line = Text.assemble((f" {busy} ", "current"), _hint("Esc stop"))
    for hint in map(_hint, hints.split("|")):
        if line.cell_len + hint.cell_len + last.cell_len < width:
            line += hint
    return [spread(line, last, width)]

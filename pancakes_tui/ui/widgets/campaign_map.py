"""The map of the campaign, and its ending."""

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip

from pancakes_tui.formats.levels.loading import ACTS, CAMPAIGN, open_level, shipped_levels
from pancakes_tui.game.campaign import NUMERALS, place_of
from pancakes_tui.game.progress import Progress
from pancakes_tui.game.stars import MOST_STARS, stars
from pancakes_tui.notation import counted
from pancakes_tui.ui import keys
from pancakes_tui.ui.board.canvas import STRONG, Canvas, Pen, pill
from pancakes_tui.ui.board.glyphs import about_text
from pancakes_tui.ui.board.sprites import LARGE_SPRITE, ROBOT, sprite
from pancakes_tui.ui.widgets.dialogs import Dialog
from pancakes_tui.ui.widgets.panel import Panel, cycled, wrapped
from pancakes_tui.world.directions import MOVES

PITCH, ACT_HEIGHT = 6, 4  # of a level, and of an act
ENDING = (
    "That was the last level of the campaign, but there is more on the menu: o opens the "
    "classics of the textbooks, 2 watches any algorithm line by line, and 4 edits a level."
)


def _tally(progress: Progress) -> str:
    won = sum(progress.score(name).stars for name in CAMPAIGN)
    return f"{won} of {MOST_STARS * len(CAMPAIGN)} stars"


class CampaignMap(Dialog[str]):
    """Nothing is locked."""

    BINDINGS = [
        *keys.bindings(keys.moves("choose a level")[0]),
        Binding("enter,space", "open", "open"),
        Binding("0", "close", "close"),
    ]

    def __init__(self, progress: Progress, current: str | None) -> None:
        super().__init__()
        self._progress, self._panel = progress, Panel("road", "")
        unwon = next((name for name in CAMPAIGN if not progress.score(name).stars), CAMPAIGN[0])
        self.chosen = current if current and current in CAMPAIGN else unwon

    def compose(self) -> ComposeResult:
        with self.frame(
            f"The campaign · {_tally(self._progress)}",
            "←↑→↓ choose · Enter play · Esc close",
            "map",
        ):
            yield self._panel

    def on_mount(self) -> None:
        self._panel.show(self._lines)

    def _lines(self, width: int, height: int) -> list[Strip | Text]:
        palette = self._panel.palette
        canvas = Canvas(width, ACT_HEIGHT * len(ACTS) + 1, palette["paper"])
        dim = Pen(palette["dim"])
        for act, (title, names) in enumerate(ACTS.items()):
            y = 1 + ACT_HEIGHT * act
            canvas.put(1, y, f"Act {NUMERALS[act]}: {title}", STRONG)
            for index, name in enumerate(names):
                x, score = 1 + PITCH * index, self._progress.score(name)
                ground = "robot" if name == self.chosen else "prize" if score.stars else "floor"
                if name == self.chosen:
                    label = ROBOT
                elif name == CAMPAIGN[-1]:
                    label = "🥞"
                else:
                    label = f"{index + 1:>2}"
                canvas.put(x, y + 1, f" {label} ", pill(palette[ground]))
                canvas.put(
                    x + 4,
                    y + 1,
                    "━━" * (name != names[-1]),
                    Pen(palette["trail" if score.stars else "frame"]),
                )
                canvas.put(
                    x,
                    y + 2,
                    stars(score.stars) + "◆" * score.unaided,
                    Pen(palette["accent"]) if score.stars else dim,
                )
        legend = "◆ flawless at first sight"
        canvas.put(width - len(legend) - 1, canvas.height - 2, legend, dim)
        level = open_level(shipped_levels()[self.chosen]).level
        said = (
            Text(f"{place_of(self.chosen)} {level.name}", "key"),
            about_text(level, self._panel.is_ascii),
        )
        return [
            *map(Strip, canvas.lines()),
            *(Text(" ") + line for line in wrapped(said, width - 2)),
        ]

    def action_move(self, name: str) -> None:
        (east, north), acts = MOVES[name], list(ACTS.values())
        act = next(i for i, names in enumerate(acts) if self.chosen in names)
        if east:
            self.chosen = cycled(CAMPAIGN, self.chosen, east)
        else:
            names = acts[(act - north) % len(acts)]
            self.chosen = names[min(acts[act].index(self.chosen), len(names) - 1)]
        self._panel.show(self._lines)

    def action_open(self) -> None:
        self.finish(self.chosen)

    def on_click(self, event: events.Click) -> None:
        x, y = event.screen_offset - self._panel.content_region.offset
        act, index = (y - 1) // ACT_HEIGHT, (x - 1) // PITCH
        if 0 <= act < len(ACTS) and 0 <= index < len(names := list(ACTS.values())[act]):
            self.finish(names[index])


class Ending(Dialog[None]):
    BINDINGS = [Binding("enter,space", "close", "close")]

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress, self._panel = progress, Panel("feast", "")

    def compose(self) -> ComposeResult:
        with self.frame("Breakfast is served", "Enter back to the map", "map"):
            yield self._panel

    def on_mount(self) -> None:
        self._panel.show(self._lines)

    def _lines(self, width: int, height: int) -> list[Strip | Text]:
        """The robot, and a stack of pancakes for each act with its stars."""
        palette, size = self._panel.palette, LARGE_SPRITE
        canvas = Canvas(width, size // 2 + 5, palette["paper"])
        for index, glyph in enumerate((ROBOT, *"🥞" * len(ACTS))):
            x = width * (2 * index + 1) // (2 * len(ACTS) + 2)
            if self._panel.is_ascii:
                canvas.centre(x, size // 2, glyph)
            else:
                canvas.stamp(x - size // 2, 2, sprite(glyph, size, palette.is_dark))
            if index:
                names = list(ACTS.values())[index - 1]
                won = sum(self._progress.score(name).stars for name in names)
                canvas.centre(x, size // 2 + 2, f"Act {NUMERALS[index - 1]}", STRONG)
                canvas.centre(
                    x,
                    size // 2 + 3,
                    f"★ {won} of {MOST_STARS * len(names)}",
                    Pen(palette["accent"]),
                )
        left = sum(self._progress.score(name).stars < MOST_STARS for name in CAMPAIGN)
        if left:
            rest = f"The map shows {counted(left, 'level')} with more to win."
        else:
            rest = "That is all of them!"
        said = Text(f"You have {_tally(self._progress)}. {rest}", "key"), "", ENDING
        return [
            *map(Strip, canvas.lines()),
            *(Text(" ") + line for line in wrapped(said, width - 2)),
        ]

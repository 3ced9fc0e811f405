"""Paints one cell of a board, at any size from 1×1 characters up."""

from functools import lru_cache
from itertools import product

from rich.cells import cell_len
from rich.segment import Segment

from pancakes_tui.display.plain_text import to_ascii
from pancakes_tui.ui.board.canvas import FAINT, PLAIN, STRONG, Canvas, Pen, mark_pen, pill
from pancakes_tui.ui.board.cells.look import Look, Offset
from pancakes_tui.ui.board.cells.q_cell import WEDGED_HEIGHT, rule_q, write_q
from pancakes_tui.ui.board.cells.strokes import stroke_letters, stroke_pixels
from pancakes_tui.ui.board.glyphs import gust_of
from pancakes_tui.ui.board.sprites import ROBOT, WINDS, has_sprite, sprite, sprite_size
from pancakes_tui.ui.widgets.palette import Palette
from pancakes_tui.world.directions import ARROWS, COMPASS, MOVES, SMALL_ARROWS

JUNCTIONS = " ↑→└↓│┌├←┘─┴┐┤┬┼"  # ties in one character, by a bit for each point of the compass
FRAMED_WIDTH = 7  # from here up, the corners are kept for the cursor
BROAD_WIDTH = 12  # and from here, the arrows go in the top line with the number


def is_tall(width: int, height: int) -> bool:
    return width >= 5 and height >= 3


def number_room(width: int, height: int) -> int:
    """A number never touches its neighbour's."""
    return min(7, width - 1 - (is_tall(width, height) and width >= FRAMED_WIDTH))


def arrow_text(moves: tuple[str, ...], room: int, signs: dict[str, str] = ARROWS) -> str:
    if len(moves) <= room:
        return "".join(signs[move] for move in sorted(moves, key=lambda move: MOVES[move][0]))
    if set(moves) <= set(COMPASS):
        return JUNCTIONS[sum(1 << COMPASS.index(move) for move in moves)] if room > 0 else ""
    return "*" if room > 0 else ""


class Cell:
    """What matters most is written first, and the rest where there is still room."""

    def __init__(self, look: Look, size: Offset, palette: Palette, is_ascii: bool) -> None:
        self.look, (self.width, self.height), self.palette = look, size, palette
        self.is_ascii, self.is_tall = is_ascii, is_tall(*size)
        self.art = 0 if is_ascii else sprite_size(*size)  # the pixels that a sprite may have
        if look.q and self.art:
            self.art = sprite_size(self.width - 2 * max(len(q[1]) for q in look.q) - 6, size[1] - 2)
        self.inset = int(self.is_tall and self.width >= FRAMED_WIDTH)
        is_full = look.q and (size[1] < WEDGED_HEIGHT or (look.is_robots and not self.art))
        self.is_framed = self.inset and not is_full
        self.ground = look.ground
        if look.is_robots and not self.art:
            self.ground = palette["robot"]
        elif look.has_cursor and not self.is_framed:
            self.ground = palette["cursor"]
        self.canvas = Canvas(*size, self.ground)
        self.moves = look.advice or look.arrows
        self.arrow_pen = pill(palette["accent"]) if look.advice else STRONG
        self.number_pen = FAINT if look.is_dim or look.layout == "states" else STRONG
        self.robot = to_ascii(ROBOT).strip() if is_ascii or self.width < 2 else ROBOT

    def lines(self) -> list[list[Segment]]:
        look, canvas, palette = self.look, self.canvas, self.palette
        is_ruled = look.layout == "q" and self.height >= WEDGED_HEIGHT
        spot = self.width - 1 - self.inset, (self.height - 1) * self.is_tall
        canvas.put(*spot, look.mark, mark_pen(look.mark, palette))
        if look.has_cursor and self.is_framed:
            corners = product((0, self.height - 1 - is_ruled), (0, self.width - 1 - is_ruled))
            for (y, x), corner in zip(corners, "[][]" if self.is_ascii else "┏┓┗┛", strict=True):
                canvas.put(x, y, corner, STRONG)
        if look.layout == "q":
            rule_q(
                canvas, look, palette, has_wedges=not self.is_ascii and self.ground == look.ground
            )
        has_pixels = not self.is_ascii and sprite_size(self.width, self.height) > 0
        if has_pixels and not look.q:
            stroke_pixels(canvas, look.strokes, palette)
        if look.is_wall and not look.glyph:
            self._wall()
        elif look.q:
            self._q_values()
        elif self.is_tall:
            self._tall()
        else:
            self._low()
        if self.art and look.robot:
            self._stamp(ROBOT, look.robot)
        self._fences()
        if not (has_pixels or look.q):
            stroke_letters(canvas, look.strokes, palette)
        return canvas.lines(self.height - 1 if look.fences[1] else -1)

    def _wall(self) -> None:
        canvas, mortar = self.canvas, self.palette["mortar"]
        if not self.art:
            for x, y in product(range(self.width), range(self.height)):
                canvas.put(x, y, "░", Pen(mortar))
            return
        courses = 3 + (self.height > 7) - (self.height < 6)
        for course in range(courses):
            top, bottom = (2 * self.height * n // courses for n in (course, course + 1))
            canvas.fill(0, bottom - 1, self.width, 1, mortar)
            for quarter in (0, 2):
                x = self.width * (quarter + course % 2) // 4
                canvas.fill(x, top, 1, bottom - top, mortar)

    def _fences(self) -> None:
        (east, south), pen = self.look.fences, Pen(self.palette["fence"])
        for y in range(self.height if east else 0):
            self.canvas.put(self.width - 1, y, "▐", pen)
        for x in range(self.width if south and self.height > 1 else 0):
            self.canvas.put(x, self.height - 1, "▄", pen)

    def _stamp(self, glyph: str, offset: Offset = (0, 0), way: Offset = (0, 0)) -> None:
        """With a line to spare, it makes way for the number above or the label below."""
        look, spare = self.look, 2 * self.height - self.art
        top = spare // 2 if spare >= 4 else 2 * (glyph == ROBOT or bool(look.number))
        picture = sprite(glyph, self.art, self.palette.is_dark, way)
        self.canvas.stamp((self.width - self.art + 1) // 2 + offset[0], top + offset[1], picture)

    def _note(self, y: int) -> bool:
        note = self.look.note
        if note is None:
            return True
        texts, pen = (note.text, note.short), pill(self.palette[note.tone])
        return any(self.canvas.centre(self.width / 2, y, text, pen) for text in texts)

    def _figures(self) -> None:
        """The tile and the robot in the middle, and smaller things in the corners."""
        look, canvas, middle = self.look, self.canvas, self.height // 2
        small, gust = [look.badge], gust_of(look.wind)
        if look.robot and not self.art:
            x, y = self.width // 2 - 1 + look.robot[0], (self.height + look.robot[1]) // 2
            if not canvas.put(x, y, self.robot) and look.robot == (0, 0):
                small.append(self.robot)
        if self.art and has_sprite(look.glyph) and not look.is_robots:
            self._stamp(look.glyph, way=look.wind)
            small.append("" if look.glyph in WINDS else gust)
        elif look.is_robots or not canvas.put(self.width // 2 - 1, middle, look.glyph + gust):
            small.append(look.glyph + gust)
        for text in reversed(small):
            sides = self.inset, self.width - self.inset - cell_len(text)
            spots = [(x, y) for y in (self.height - 1, middle, 0) for x in sides]
            canvas.put_first([(sides[1] - 1 + self.inset, 0)] * bool(look.q) + spots, text)

    def _tall(self) -> None:
        look, canvas, width, bottom = self.look, self.canvas, self.width, self.height - 1
        is_broad, middle = width >= BROAD_WIDTH, self.height // 2
        pen = self.number_pen._replace(ground=self.ground)  # a route passes under it
        if is_broad:
            canvas.put(1, 0, look.number, pen)
        else:
            canvas.centre(width / 2 - 0.25, 0, look.number, pen)
        if not self._note(bottom):
            self._note(middle)
        is_empty = not (look.glyph or look.is_robots)
        choice_row = middle if is_empty and not (self.moves or look.strokes) else bottom
        canvas.centre(width / 2, choice_row, look.choice[: width - 1])
        is_over_sprite = self.art > 2 * self.height - 4 and (look.number or look.robot)
        if len(look.label) < width and not is_over_sprite:
            canvas.centre(width / 2, bottom, look.label, STRONG)
        self._figures()
        self._arrows(is_empty, is_broad)

    def _arrows(self, is_empty: bool, is_broad: bool) -> None:
        """In the middle of an empty cell, unless it is broad enough for them in the top line."""
        look, canvas, width, middle = self.look, self.canvas, self.width, self.height // 2
        arrows = arrow_text(self.moves, 3 if is_broad or is_empty else 2)
        is_subject = look.layout == "arrows"
        pen = self.arrow_pen if look.advice or is_subject else PLAIN
        pen = pen._replace(ground=pen.ground or self.ground)
        way = MOVES[self.moves[0]] if len(self.moves) == 1 else (0, 0)
        if is_empty and is_subject and self.art and any(way):
            self._stamp("↗" if all(way) else "↑", way=way)
            return
        right, spots = width - self.inset - len(arrows), []
        if is_broad and canvas.is_free(right - 1, 0) and not (is_empty and is_subject):
            spots.append((right, 0))
        if is_empty:
            spots.append((width // 2 - (len(arrows) - 1) // 2, middle))
        if not look.number:
            spots.append((right, 0))
        if not self.art:
            spots += [(x, middle) for x in range(width // 2 + 1, width)]
        spots += [(right, self.height - 1), (width - len(arrows), middle), (0, middle)]
        canvas.put_first(spots, arrows, pen)

    def _low(self) -> None:
        """The number goes above the rest, or in a single line, beside it if both fit."""
        look, canvas, width, bottom = self.look, self.canvas, self.width, self.height - 1
        glyph = look.badge or look.glyph + gust_of(look.wind) * (width > 3)
        glyph = self.robot if look.is_robots else glyph
        is_stressed = look.layout == "arrows" or look.advice
        signs, pen = (ARROWS, self.arrow_pen) if is_stressed else (SMALL_ARROWS, PLAIN)
        words = look.number or (look.label if len(look.label) < width else "")
        if not (bottom or glyph or is_stressed) and words:
            if not (look.note and self._note(0)):
                canvas.put(0, 0, words, self.number_pen)
            arrows = arrow_text(self.moves, min(2, width - len(words) - 1), signs)
            canvas.put(len(words), 0, arrows, pen)
            return
        arrows = arrow_text(self.moves, min(2, width - cell_len(glyph)), signs)
        arrows = arrows or ("" if glyph else look.choice[: max(1, width - 1)])
        used = cell_len(glyph + arrows) + bool(look.choice)
        if look.note and bottom and used + len(look.note.text) < width + bool(look.number):
            canvas.put(used, bottom, look.note.text, pill(self.palette[look.note.tone]))
            x = 0
        else:
            if bottom or not glyph:
                self._note(0)
            x = (width - cell_len(glyph + arrows) + (not glyph)) // 2
        canvas.put_first([(x, bottom), (0, bottom)], glyph)
        canvas.put(x + cell_len(glyph), bottom, arrows, pen)
        middle = (width - bool(look.mark)) / 2 - 0.25
        canvas.centre(middle, 0, words, self.number_pen if look.number else PLAIN)

    def _q_values(self) -> None:
        look, longest = self.look, max(len(text) for _, text, _ in self.look.q)
        if self.height == 2:
            self.canvas.put(self.width // 2 - 1, 0, self.robot if look.is_robots else look.glyph)
        elif look.is_robots and len(look.q) <= len(COMPASS) and self.width < 2 * longest + 8:
            self.canvas.put(0, 0, self.robot)  # as the middle is taken
            self.look = look._replace(robot=None)
        write_q(self.canvas, look, self.arrow_pen)
        if self.height > 2:
            self._figures()


@lru_cache(maxsize=20_000)
def paint(look: Look, size: Offset, palette: Palette, is_ascii: bool) -> list[list[Segment]]:
    """The segments of each line."""
    return Cell(look, size, palette, is_ascii).lines()

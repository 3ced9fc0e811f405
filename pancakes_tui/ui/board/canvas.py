"""A surface of pixels, two to a character, with braille dots and letters on top."""

from collections.abc import Iterable
from itertools import groupby, product
from math import ceil
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from rich.segment import Segment

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.ui.widgets.palette import Palette, blend, ink_on, style_of

# The bit of each dot of a braille character, by row and column.
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Pen(NamedTuple):
    ink: str = ""  # empty for black or white, whichever shows
    ground: str = ""  # empty for the pixels beneath
    bold: bool = False
    is_faint: bool = False


PLAIN, STRONG, FAINT = Pen(), Pen(bold=True), Pen(is_faint=True)


def pill(colour: str) -> Pen:
    return Pen(ground=colour, bold=True)


def mark_pen(mark: str, palette: Palette) -> Pen:
    return pill(palette["mistake" if mark == "✗" else "accent"])


def points_along(corners: Floats) -> Iterable[tuple[float, float]]:
    """On the lines from each corner to the next, close enough to leave no gap."""
    if not len(corners):
        return []
    lengths = np.abs(np.diff(corners, axis=0, prepend=corners[:1])).max(axis=1).cumsum()
    along = np.arange(0, lengths[-1] + 0.01, 0.9)
    xs, ys = (np.interp(along, lengths, on).tolist() for on in corners.T)
    return zip(xs, ys, strict=True)


class Canvas:
    def __init__(self, width: int, height: int, ground: str) -> None:
        self.width, self.height = width, height
        self.pixels = [[ground] * width for _ in range(2 * height)]
        self._letters: list[dict[int, tuple[str, Pen]]] = [{} for _ in range(height)]
        self._reserved: set[tuple[int, int]] = set()
        self._dots: dict[tuple[int, int], tuple[int, str]] = {}

    def fill(self, x: int, y: int, width: int, height: int, colour: str) -> None:
        """In pixels. What falls outside is left out."""
        left, right = max(0, x), min(self.width, x + width)
        for row in self.pixels[max(0, y) : max(0, y + height)] if left < right else ():
            row[left:right] = [colour] * (right - left)

    def stamp(self, x: int, y: int, sprite: Iterable[Iterable[str]]) -> None:
        for down, row in enumerate(sprite):
            for across, colour in enumerate(row):
                if colour:
                    self.fill(x + across, y + down, 1, 1, colour)

    def dot(self, x: float, y: float, ink: str) -> None:
        """In characters, each of which has two dots across and four down."""
        if 0 <= x < self.width and 0 <= y < self.height:
            bits, old = self._dots.get(spot := (int(x), int(y)), (0, ink))
            self._dots[spot] = bits * (old == ink) | DOTS[int(4 * y) % 4][int(2 * x) % 2], ink

    def curve(self, points: ArrayLike, ink: str, is_thick: bool = False) -> None:
        """Dots along the straight lines from each point to the next."""
        for across, down in points_along(np.reshape(points, (-1, 2)) * (2, 4)):
            x, y = across / 2, down / 4
            self.dot(x, y, ink)
            if is_thick:
                self.dot(x + 0.5, y, ink)
                self.dot(x, y + 0.25, ink)

    def triangle(self, tip: Floats, back: Floats, colour: str) -> None:
        """An arrow's head, in pixels. `back` runs from its tip to the middle of its base."""
        reach = ceil(1.5 * (length := float(np.hypot(*back))))
        for offset in product(range(-reach, reach + 1), repeat=2):
            along, aside = (back @ offset, back[0] * offset[1] - back[1] * offset[0]) / np.array(
                length
            )
            if abs(aside) <= along + 1e-6 <= length + 0.01:
                self.fill(int(tip[0]) + offset[0], int(tip[1]) + offset[1], 1, 1, colour)

    def is_free(self, x: int, y: int, size: int = 1) -> bool:
        is_inside = 0 <= x <= self.width - size and 0 <= y < self.height
        taken = (x + i in self._letters[y] or (x + i, y) in self._reserved for i in range(size))
        return is_inside and not any(taken)

    def put(self, x: int, y: int, text: str, pen: Pen = PLAIN) -> bool:
        """Writes only if all of it fits on free space."""
        if not text or not self.is_free(x, y, cell_len(text)):
            return False
        for character in text:
            for offset in range(size := cell_len(character)):
                self._letters[y][x + offset] = "" if offset else character, pen
            x += size
        return True

    def reserve(self, x: int, y: int, width: int, height: int) -> None:
        """Keeps later letters and dots out of these characters."""
        self._reserved |= set(product(range(x, x + width), range(y, y + height)))

    def dots_under(self, x: int, y: int, size: int) -> int:
        return sum((x + i, y) in self._dots for i in range(size))

    def put_first(self, spots: Iterable[tuple[int, int]], text: str, pen: Pen = PLAIN) -> bool:
        return any(self.put(x, y, text, pen) for x, y in spots)

    def centre(self, x: float, y: int, text: str, pen: Pen = PLAIN) -> bool:
        """As near to `x` as the edges allow."""
        size = cell_len(text)
        return self.put(max(0, min(int(x - size / 2 + 0.5), self.width - size)), y, text, pen)

    def lines(self, underlined: int = -1, is_ascii: bool = False) -> list[list[Segment]]:
        for (x, y), (bits, ink) in self._dots.items():
            if (x, y) not in self._reserved:
                self._letters[y].setdefault(x, ("." if is_ascii else chr(0x2800 + bits), Pen(ink)))
        return [self._line(y, y == underlined) for y in range(self.height)]

    def _line(self, y: int, is_underlined: bool) -> list[Segment]:
        upper_row, lower_row = self.pixels[2 * y : 2 * y + 2]
        if not self._letters[y] and len(colours := {*upper_row, *lower_row}) == 1:
            return [Segment(" " * self.width, style_of(*colours, *colours, False, is_underlined))]
        pairs = zip(upper_row, lower_row, strict=True)
        cells = [(" " if upper == lower else "▀", upper, lower, False) for upper, lower in pairs]
        for x, (character, pen) in self._letters[y].items():
            ground = pen.ground or upper_row[x - (not character)]
            ink = pen.ink or ink_on(ground)
            ink = blend(ground, ink, 0.72) if pen.is_faint else ink
            cells[x] = character, ink, ground, pen.bold
        return [
            Segment("".join(cell[0] for cell in run), style_of(*look, is_underlined))
            for look, run in groupby(cells, itemgetter(1, 2, 3))
        ]

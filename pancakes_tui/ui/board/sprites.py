"""Pixel pictures of the robot and the shipped tiles, by glyph. They are kept in sprites.toml."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import tomli

ROBOT = "🤖"
SMALL_SPRITE, LARGE_SPRITE = 8, 12  # pixels a side
WINDS = "💨🌀"
Sprite = list[list[str]]  # by row and column; empty where the ground shows


@cache
def _drawings() -> dict[str, Any]:
    return tomli.loads(files(__package__).joinpath("sprites.toml").read_text("utf-8"))


def has_sprite(glyph: str) -> bool:
    return glyph in _drawings()["sprites"]


def sprite_size(width: int, height: int) -> int:
    """The largest that fits a cell and leaves a line for its number; 0 if none does."""
    room = max(0, min(width, 2 * height - 2))
    return room // LARGE_SPRITE * LARGE_SPRITE or min(1, room // SMALL_SPRITE) * SMALL_SPRITE


@cache
def sprite(glyph: str, size: int, is_dark: bool, way: tuple[int, int] = (0, 0)) -> Sprite:
    """`way` is the east and north that wind, or an arrow, points."""
    drawings = _drawings()
    colours = {".": ""} | drawings["dark"] | ({} if is_dark else drawings["light"])
    rows = [line.split() for line in drawings["sprites"][glyph].splitlines()]
    drawn = [row[1] for row in rows if row[1:]] if size == SMALL_SPRITE else [r[0] for r in rows]
    pixels = np.array([[colours[letter] for letter in row] for row in drawn])
    if glyph in f"{WINDS}↑↗":
        angle = np.arctan2(way[1], way[0]) - np.pi / (4 if glyph == "↗" else 2)
        pixels = np.rot90(pixels, round(2 * angle / np.pi) if any(way) else 0)
    scale = size // len(drawn)
    scaled: Sprite = pixels.repeat(scale, axis=0).repeat(scale, axis=1).tolist()
    return scaled

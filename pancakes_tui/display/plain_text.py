"""`--ascii`: stand-ins of the same width for every character that we draw."""

import unicodedata
from functools import cache

from rich.cells import cell_len

_LOOKALIKES = {
    "^": "↑▴▲⇈", ">": "→▸▶›❯⭘⇉", "v": "↓▾▼⇊", "<": "←◂◀‹≤⇇", "/": "↗↙⇗⇙╱", "\\": "↘↖⇘⇖╲",
    "-": "─━╺╸╌−–—▔", "_": "▁", "|": "│┃╹╻▏▎▊▌▕", "+": "╭╮╰╯┌┐└┘┏┓┗┛├┤┬┴┼┣┫┳┻╋╔╗╚╝",
    "#": "░■█▐▀▄▂▃▅▆▇▉▋▍", "*": "★✓✦·", "o": "●•", "O": "○", ".": "…☆", "x": "×✗", "'": "′’",
    "=": "≈═", "!": "◆", "~": "±",
    "g": "γ", "t": "θ", "a": "α", "e": "ε", "l": "λ", "d": "δ", "p": "π", "E": "Σ", "D": "Δ",
}  # fmt: skip
_STAND_INS = {sign: plain for plain, signs in _LOOKALIKES.items() for sign in signs}
_STAND_INS |= dict(zip("🤖🥞🍄🧱💫💡✨💥∞\u2800", "@PM#~!*!I ", strict=True))


@cache
def _stand_in(character: str) -> str:
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    is_braille = "\u2800" < character <= "\u28ff"
    plain = _STAND_INS.get(character) or ("*" if is_braille else bare or "?")
    return plain.ljust(cell_len(character))[: cell_len(character)]


def to_ascii(text: str) -> str:
    return text if text.isascii() else "".join(c if c.isascii() else _stand_in(c) for c in text)


def spelled_out(text: str) -> str:
    """As `to_ascii`, for prose, where the width does not matter."""
    return to_ascii(text.replace("∞", "inf").replace("γ", "gamma").replace("…", "..."))

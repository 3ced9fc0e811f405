"""Numbers as people write them."""

import re
from collections.abc import Collection, Iterable
from statistics import mode
from unicodedata import normalize

import numpy as np

from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.parameters import TRUTH

# 1,234 and 1.234 are a thousand times apart, depending on the country.
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*(?P<rest>[.,]\d+)?")
SPACED = re.compile(r"[-+]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?")
MIXED = re.compile(r"([-+]?)(\d+) (\d+)/(\d+)")
DECIMAL = re.compile(r"[-+−]?(\d*)([.,])(\d+)(?:[eE]([-+]?\d{1,3}))?\s?(%?)")
WRITTEN = re.compile(r"[-+]?(\d*)[.,]?(\d*)(?:[eE]([-+]?\d{1,3}))?(%?)")


def decimal_marks(cells: Collection[str], has_semicolons: bool) -> set[str]:
    """The marks that some number uses in a way that can only be decimal. Failing that,
    semicolons between the cells are the sign of a decimal comma.
    """

    def is_used(mark: str) -> bool:
        marked = (cell for cell in cells if mark in cell)
        return any(DECIMAL.fullmatch(cell) and not GROUPED.fullmatch(cell) for cell in marked)

    return set(filter(is_used, ".,")) or ({","} if has_semicolons else set())


def _tidied(cell: str) -> str:
    text = normalize("NFKC", re.sub("(?<=\\d)(?=[¼-¾⅐-⅞])", " ", cell)).replace("⁄", "/")
    text = re.sub("[−–]", "-", " ".join(text.split())).replace("∞", "inf").removeprefix("'")
    text = re.sub(r" ?([-+/%]) ?", r"\1", text)
    return re.sub("[ '’]", "", text) if SPACED.fullmatch(text) else text


def parse_number(cell: str, marks: set[str]) -> float:
    """Reads 0.5, 0,5, 1/2, 1 1/2, 50% and −∞. `marks` are the decimal marks that the file uses."""
    text = _tidied(cell)
    if grouped := GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if grouped["rest"] or text.count(mark) > 1:
            text = text.replace(mark, "")
        elif mark not in marks and (mark == "," or marks):
            raise InputError(f"{cell!r} could be a decimal or a number of thousands; retype it")
    top, slash, bottom = text.partition("/")
    try:
        if re.search("[²³¹⁰-⁹]", cell):  # tidying would turn 10² into 102
            raise ValueError
        if mixed := MIXED.fullmatch(text):
            return float(mixed[1] + "1") * (float(mixed[2]) + float(mixed[3]) / float(mixed[4]))
        if slash and "/" not in bottom:
            return parse_number(top, marks) / parse_number(bottom, marks)
        text = text.replace(",", ".")
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{cell[:60]!r} is not a number") from None


def parse_truth(cell: str) -> bool:
    cell = re.sub(r"^([01])\.0+(e\+00)?$", r"\1", cell)
    if cell.casefold() not in TRUTH:
        raise InputError(f"{cell[:60]!r} is neither true nor false")
    return TRUTH[cell.casefold()]


def _shortest(text: str) -> str:
    """`savetxt`, `%f` and 32-bit floats give a rounded number digits that it never had."""
    if not re.fullmatch(r"[-+]?\d+\.\d{6,}(e[-+]\d\d)?", text) or abs(float(text)) > 1e30:
        return text
    single = np.float32(number := float(text))
    return str(single if float(single) == number else number)


def rounding_of(cells: Iterable[str]) -> float:
    """Half a unit of the last digit that a table is written to.

    NumPy and spreadsheets drop trailing zeros, so short numbers such as `0.` say little. The table
    is taken to have as many digits as the longest quarter of the others.
    """
    decimals, figures, whole = [], [], 0
    for text in map(_shortest, map(_tidied, cells)):
        if "/" in text:
            decimals.append(16)
            figures.append(16)
        elif (found := WRITTEN.fullmatch(text)) and (digits := found[1] + found[2]):
            places = len(found[2]) - int(found[3] or 0) + 2 * len(found[4])
            if found[2] in ("", "0") and not found[3] and not found[4]:
                whole = max(whole, places)
            elif digits.strip("0"):
                decimals.append(places)
                figures.append(len(digits.lstrip("0")))
    if not decimals:
        return 0.5 * 10.0**-whole
    places, usual = sorted(decimals)[3 * len(decimals) // 4], mode(figures)
    is_alike = usual > 2 or usual == max(figures) == 2
    if is_alike and figures.count(usual) > decimals.count(mode(decimals)):
        # It is written to so many significant figures, so its largest number is the roughest.
        places = min(d for d, count in zip(decimals, figures, strict=True) if count == usual)
    return 0.5 * 10.0 ** -max(-300, places)

"""An Excel workbook, as the text that saving it as CSV would give."""

import csv
import io
import re
import warnings
from itertools import chain
from zipfile import ZipFile

from openpyxl import load_workbook

from pancakes_tui.engine.errors import InputError, check_limit

NUMBER = re.compile(r"(?m)(^|,)-?[\d.]+(e-?\d+)?(,|$)")


def workbook_text(data: bytes, most_bytes: int) -> str:
    try:
        unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
        check_limit("bytes in the unpacked workbook", unpacked, 4 * most_bytes)
        found = _sheets(data)
    except InputError:
        raise
    except Exception:  # a damaged archive can fail in any of several libraries
        raise InputError("this is not an Excel workbook, or it is damaged") from None
    sheets = {name: text for name, text in found.items() if not _is_notes(text)} or found
    if len(sheets) > 1:
        raise InputError(f"it has several sheets ({', '.join(sheets)[:100]}); keep one")
    return "".join(sheets.values())


def _is_notes(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip(',"')]
    sentences = sum(bool(re.search(r"\w\w \w", line)) for line in lines)
    return not NUMBER.search(text) and 2 * sentences > len(lines)


def _sheets(data: bytes) -> dict[str, str]:
    """Those that hold anything, by name."""
    with warnings.catch_warnings(action="ignore"):  # they are about styles, which we do not read
        book, typed = (load_workbook(io.BytesIO(data), data_only=only) for only in (True, False))
    sheets = {}
    for sheet in book.worksheets:
        rows = [list(row) for row in sheet.values]
        for cell in chain.from_iterable(typed[sheet.title].iter_rows()):
            result = sheet[cell.coordinate]
            if cell.data_type == "f" and (result.value, result.data_type) == (None, "n"):
                raise InputError(f"{cell.coordinate}: its formula has no result; save it in Excel")
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        if text.getvalue().strip(',"\n'):
            sheets[sheet.title] = text.getvalue()
    return sheets

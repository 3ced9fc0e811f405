"""An Excel workbook, as the text that saving it as CSV would give."""

import csv
import io
import re
import warnings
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
    # A sheet with no numbers, beside one that has some, is notes.
    sheets = {name: text for name, text in found.items() if NUMBER.search(text)} or found
    if len(sheets) > 1:
        raise InputError(f"it has several sheets ({', '.join(sheets)[:100]}); keep one")
    return "".join(sheets.values())


def _sheets(data: bytes) -> dict[str, str]:
    """Those that hold anything, by name."""
    with warnings.catch_warnings(action="ignore"):  # they are about styles, which we do not read
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            csv.writer(text := io.StringIO(), lineterminator="\n").writerows(sheet.values)
            if text.getvalue().strip(',"\n'):
                sheets[sheet.title] = text.getvalue()
    return sheets

"""Arrays and dictionaries as Python, NumPy, pandas and JSON write them.

They are read as nested lists and dictionaries of text. Nothing is ever evaluated or unpickled.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, check_limit

NPY, ZIP, PICKLE = b"\x93NUMPY", b"PK\x03\x04", re.compile(b"\x80[\x02-\x05]")
PICKLED = (
    "this is a pickle, which could run code, so it is never loaded; "
    'save an array of numbers with numpy.save("answer.npy", array)'
)
OPENS = re.compile(r"(?m)^[^\n\[{]{0,80}[\[{]")
BRACKET = re.compile(r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'|[\[\]{}]""")
ANOTHER_ROW = re.compile(r"[\s,]*[\[\]{}]")
WRAPPERS = re.compile(r"\b(dtype|device|grad_fn)=[^,)]*|\bshape=\(.*?\)|\b[A-Za-z][\w.]*\(")
TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|\(\d[\d, ]*\)(?=:)|[\[\]{}:]|[^\s\[\]{}:,()]+""")


def loaded(data: bytes) -> Any:
    """The array of an .npy file, or those of an .npz file by name."""
    try:
        content = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(content, np.ndarray):
            return _as_text(content)
        if any(name.endswith(".pkl") for name in content.files):  # as PyTorch saves
            raise InputError(PICKLED)
        unpacked = sum(member.file_size for member in content.zip.infolist())
        check_limit("bytes in the unpacked arrays", unpacked, 8 * MAX_ENTRIES)
        arrays = {name: _as_text(content[name]) for name in content.files}
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail in NumPy, zipfile or zlib
        cause = PICKLED if "pickle" in str(error) else "this is not an array that NumPy can read"
        raise InputError(cause) from None
    return arrays["arr_0"] if list(arrays) == ["arr_0"] else arrays


def _as_text(array: Any) -> Any:
    return np.atleast_1d(array * 1 if array.dtype == bool else array).astype(str)


def sections(text: str) -> Iterator[tuple[str, str]]:
    """Each run of brackets, with the text before it; and last, the text after them all."""
    begin = end = 0
    while opening := OPENS.search(text, end):
        depth, first = 0, opening.end() - 1
        for bracket in BRACKET.finditer(text, first):
            depth += (bracket[0] in "[{") - (bracket[0] in "]}")
            end = bracket.end()
            if depth == 0 and not ANOTHER_ROW.match(text, end):
                break
        yield text[begin:first], text[first:end]
        begin = end
    yield text[begin:], ""


def parsed(text: str) -> Any:
    """What is in the brackets."""
    # Quoted text is matched first, so that it stays as it is.
    bare = re.sub(rf"""("(?:\\.|[^"\\])*"|'[^']*')|{WRAPPERS.pattern}""", r"\1", text)
    stack: list[list[Any]] = [[]]
    for token in TOKEN.findall(bare):
        if token in "[{":
            check_limit("depth of brackets", len(stack), 8)
            stack.append([])
        elif token in "]}":
            if len(stack) == 1:
                raise InputError(f"a {token} has no opening bracket")
            items = stack.pop()
            stack[-1].append(items if token == "]" else _dictionary(items))
        elif token == "...":
            raise InputError("NumPy printed ... for part of the array; save it with numpy.save")
        elif token != ":":
            stack[-1].append(_unquoted(token))
    if len(stack) > 1:
        raise InputError("a bracket is never closed")
    return stack[0][0] if len(stack[0]) == 1 else stack[0]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or len(token) < 2:
        return token
    try:
        return str(json.loads(token)).strip() if "\\" in token else token[1:-1].strip()
    except ValueError:
        return token[1:-1]


def _dictionary(items: list[Any]) -> dict[str, Any]:
    keys = items[::2]
    if len(items) % 2 or not all(isinstance(key, str) for key in keys):
        raise InputError("in { }, each key must be a state or a name, with one value")
    if len(set(keys)) < len(keys):
        raise InputError("in { }, a key is given twice")
    return dict(zip(keys, items[1::2], strict=True))


def as_cells(nested: Any) -> Any:
    """Nested lists as one array."""
    try:
        cells = np.array(nested, dtype=object)
    except ValueError:
        cells = np.array([None])
    if not all(isinstance(cell, str) for cell in cells.flat):
        raise InputError("the rows in brackets are not all of one length")
    return np.atleast_1d(cells)

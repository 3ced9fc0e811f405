"""Reading and writing the user's files, with failures as messages."""

import os
import shutil
from contextlib import suppress
from math import inf
from pathlib import Path
from uuid import uuid4

from charset_normalizer import from_bytes

from pancakes_tui.engine.errors import InputError, inside

MEBIBYTE = 2**20


def data_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("PANCAKES_TUI_DATA") or user_data_path("pancakes-tui"))


def drafts_folder() -> Path:
    return data_folder() / "drafts"


def read_bytes(path: Path, most_mebibytes: int) -> bytes:
    if path.is_dir():
        raise InputError("this is a folder, not a file")
    with path.open("rb") as file:
        data = file.read(most_mebibytes * MEBIBYTE + 1)
    if len(data) > most_mebibytes * MEBIBYTE:
        raise InputError(f"the file is past the limit of {most_mebibytes} MiB")
    return data


def decoded(data: bytes) -> str:
    # Maps and arrows do not look like prose, so the library's guess at which reading looks best
    # is turned off: it would take some UTF-8 for cp1252. The first encoding that fits is used.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=inf, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError("this is not a text file; save it as CSV or plain text, in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_same_file(one: Path, other: Path) -> bool:
    """Also through a link, or before the file exists."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader, or a crash, finds the whole old file or the whole new one."""
    data = content.encode() if isinstance(content, str) else content
    with inside(path):
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device must not be replaced
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError("the file is read-only")
        temporary = target.with_name(f".{uuid4().hex}.tmp")
        try:
            with temporary.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

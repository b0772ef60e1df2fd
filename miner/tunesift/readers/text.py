"""Reading a file, within the size limit, as bytes or as lines of text."""

import re
from pathlib import Path

import chardet

from tunesift import limits
from tunesift.errors import InputError

# With a wider choice, one accent in a short Western file passes for Cyrillic or Japanese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_LINE_END = re.compile(r"\r*\n|\r")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", path) from error
    if len(data) > limits.FILE_BYTES:
        raise InputError(
            f"is larger than the limit of {limits.FILE_BYTES // 2**20} MB; split it", path
        )
    return data


def decode(data: bytes, encoding: str | None = None) -> str:
    encoding = (
        encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    )
    # Files that were joined end to end keep a byte order mark at each seam.
    return data.decode(encoding or "utf-8", errors="replace").replace("\ufeff", "")


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)

"""A checksum near a file's end, by which tunesift knows that nobody has worked in it since."""

import hashlib
from pathlib import Path

from tunesift.errors import InputError

_SEAL = b"urn:tunesift:export:"
BLANK_SEAL = _SEAL + b"0" * 64


def _seal_at(start: int, data: memoryview) -> bytes:
    """The seal that belongs in this place, whatever stands there now."""
    digest = hashlib.sha256(data[:start])
    for part in (BLANK_SEAL, data[start + len(BLANK_SEAL) :]):
        digest.update(part)
    return _SEAL + digest.hexdigest().encode()


def sealed(data: bytes) -> bytes:
    """The data with its last `BLANK_SEAL` filled in."""
    start, view = data.rindex(BLANK_SEAL), memoryview(data)
    return b"".join([view[:start], _seal_at(start, view), view[start + len(BLANK_SEAL) :]])


def is_untouched(data: bytes) -> bool:
    start = data.rfind(_SEAL)
    return start >= 0 and data.startswith(_seal_at(start, memoryview(data)), start)


def refuse_to_destroy(target: Path, kind: str, *, force: bool) -> None:
    """Raise an error if there is a file other than an untouched one of tunesift's."""
    try:
        data = b"" if force or not target.exists() else target.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be replaced: {error.strerror}", target) from error
    if data and not is_untouched(data):
        raise InputError(
            f"exists, and is no {kind} or has been worked in since. The knowledge base is named "
            "first, and the file to write second. Choose another name, or replace it with --force",
            target,
        )

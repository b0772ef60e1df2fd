"""A checksum near a file's end, by which tunesift knows that nobody has worked in it since."""

import hashlib
import re
from pathlib import Path

from tunesift.errors import InputError

_SEAL = b"urn:tunesift:export:"
BLANK_SEAL = _SEAL + b"0" * 64


def sealed(data: bytes) -> bytes:
    """The data with its last `BLANK_SEAL` filled in."""
    body, _, end = data.rpartition(BLANK_SEAL)
    return body + _SEAL + hashlib.sha256(data).hexdigest().encode() + end


def is_untouched(data: bytes) -> bool:
    body, seal, end = data.rpartition(_SEAL)
    return bool(seal and re.match(rb"[0-9a-f]{64}", end)) and data == sealed(
        body + BLANK_SEAL + end[64:]
    )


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

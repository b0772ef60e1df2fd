"""Replacing a file so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import shutil
from glob import escape
from pathlib import Path

from tunesift.errors import InputError
from tunesift.model.names import first_free


def name_for_edited(path: Path) -> Path:
    """Where a file that a user has edited is kept, when another takes its place."""
    return path.with_stem(
        first_free([f"{path.stem}-edited"], lambda stem: path.with_stem(stem).exists())
    )


def replace_file(path: Path, data: bytes) -> None:
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{secrets.token_hex(4)}.draft")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in real.parent.glob(f".{escape(real.name)}.????????.draft"):
            abandoned.unlink(missing_ok=True)
        try:
            with draft.open("xb") as stream:
                if real.exists():
                    shutil.copymode(real, draft)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}; it is unchanged", path) from error
    if os.name == "posix":
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

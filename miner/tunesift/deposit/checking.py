"""Taking the knowledge base out of a deposit, and checking that its files are as they were."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tunesift.errors import InputError
from tunesift.support import limits

KB, CHECKSUMS = "kb.ttl", "SHA256SUMS"
Folder = Path | zipfile.Path


def is_deposit(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or (path / CHECKSUMS).is_file()


def copy_knowledge_base(path: Path, copy: Path) -> list[str]:
    """Copy a knowledge base, or that of a deposit, packed or not. Returns the deposit's files that
    are missing or altered."""
    try:
        if not is_deposit(path):
            shutil.copyfile(path, copy)
            return []
        if path.is_dir():
            return _unpacked(path, copy)
        with zipfile.ZipFile(path) as archive:
            if sum(own.file_size for own in archive.infolist()) > limits.DEPOSIT_BYTES:
                raise InputError(f"unpacks to more than {limits.DEPOSIT_BYTES >> 30} GB", path)
            # It may have been packed again, with its folder around it.
            lists = (name for name in archive.namelist() if name.rpartition("/")[2] == CHECKSUMS)
            if not (first := min(lists, key=len, default="")):
                raise InputError(f"is no deposit: it has no file {CHECKSUMS}", path)
            return _unpacked(zipfile.Path(archive, first.removesuffix(CHECKSUMS)), copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"is damaged, or no ZIP file: {error}", path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or f'{KB} is missing'}", path) from None


def _unpacked(top: Folder, copy: Path) -> list[str]:
    with (top / KB).open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    lines = (top / CHECKSUMS).read_bytes().decode(errors="replace").splitlines()
    listed = {KB: ""} | {line[66:]: line[:64] for line in lines if line[66:]}
    return sorted(_altered(top, listed))


def _altered(top: Folder, listed: dict[str, str]) -> Iterator[str]:
    for name, digest in listed.items():
        is_inside = not (name.startswith("/") or {"..", ":", "\\"} & {*name.split("/"), *name})
        file = top / name
        if not (is_inside and file.is_file()):
            yield name
            continue
        stream: Any
        with file.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != digest:
                yield name

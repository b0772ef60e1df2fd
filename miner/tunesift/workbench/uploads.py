"""Files that come through the browser. It does not say where they were, so they are copied into a
folder beside the knowledge base."""

import filecmp
import json
import re
import shutil
import tempfile
from collections.abc import AsyncIterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from tunesift.errors import InputError
from tunesift.model.names import is_device_name
from tunesift.readers.files import AUDIO_ENDINGS, READERS
from tunesift.readers.unread import UNREAD
from tunesift.support import limits
from tunesift.support.arguments import SHEET_ENDINGS

_NOT_ON_WINDOWS = re.compile(r'[\x00-\x1f\\:*?"<>|]')


def beside(kb: Path, purpose: str) -> Path:
    return kb.with_name(f"{kb.stem}-{purpose}")


def endings_script() -> str:
    """A script with the endings of the files that are taken from a folder."""
    endings = [*READERS, *AUDIO_ENDINGS, *UNREAD, *SHEET_ENDINGS, ".txt"]
    return f"const ENDINGS = {json.dumps(endings)};\n"


def _relative(name: str) -> Path:
    parts = [_NOT_ON_WINDOWS.sub("_", part) for part in name.split("/")]
    if any(not part.strip(". ") for part in parts) or len(parts) > limits.NESTING:
        raise InputError(f"{name!r} is no name for a file")
    return Path(*(f"_{part}" if is_device_name(part) else part for part in parts))


class Inbox:
    """Holds uploads until the server stops, by their batch and their form's field."""

    def __init__(self, kb: Path) -> None:
        self._beside = kb.parent
        self._folder: Path | None = None

    def place(self, batch: str, field_name: str) -> Path:
        if not re.fullmatch(r"[\w-]{1,64}/\w{1,32}", f"{batch}/{field_name}", re.ASCII):
            raise InputError("the upload has no proper name")
        if self._folder is None:
            self._beside.mkdir(parents=True, exist_ok=True)
            # On the same disk as the copies, which may be too large for the system's own.
            self._folder = Path(tempfile.mkdtemp(prefix=".tunesift-", dir=self._beside))
        return self._folder / batch / field_name

    async def receive(
        self, batch: str, field_name: str, name: str, data: AsyncIterable[bytes]
    ) -> None:
        file = self.place(batch, field_name) / _relative(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as stream:
            async for chunk in data:
                if stream.tell() + len(chunk) > limits.UPLOAD_BYTES:
                    raise InputError(f"passes the limit of {limits.UPLOAD_BYTES >> 30} GB", name)
                stream.write(chunk)

    def files(self, batch: str, field_name: str) -> dict[Path, Path]:
        """The files uploaded in one field of a batch, by their names within the upload."""
        if not batch:
            return {}
        folder = self.place(batch, field_name)
        return {f.relative_to(folder): f for f in sorted(folder.rglob("*")) if f.is_file()}

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


@dataclass
class Delivery:
    """Files to move into `folder`, by their names there. They are all that the `whole` folders are
    to hold, and take over from the `outdated` files. Whatever they replace is kept."""

    folder: Path
    files: Mapping[Path, Path]
    whole: Sequence[str] = ()
    outdated: Sequence[Path] = ()
    _moves: list[tuple[Path, Path]] = field(default_factory=list)

    def clashes(self) -> list[str]:
        """The earlier files that these would change or leave out."""
        held = (file for top in self.whole for file in sorted((self.folder / top).rglob("*")))
        earlier = (file.relative_to(self.folder) for file in held if file.is_file())
        changed = (
            name
            for name, file in self.files.items()
            if (old := self.folder / name).exists() and not filecmp.cmp(old, file, shallow=False)
        )
        return [
            name.as_posix() for name in (*changed, *(n for n in earlier if n not in self.files))
        ]

    def place(self) -> None:
        earlier = self.folder / ".earlier" / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
        for name in self.clashes():
            self._move(self.folder / name, earlier / name)
        for file in filter(Path.exists, self.outdated):
            self._move(file, earlier / file.relative_to(self.folder))
        for own, file in self.files.items():
            if not (self.folder / own).exists():
                self._move(file, self.folder / own)

    def _move(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
        self._moves.append((source, target))

    def take_back(self) -> None:
        for source, target in reversed(self._moves):
            with suppress(OSError):
                source.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(target, source)
                for parent in (p for p in target.parents if p.is_relative_to(self.folder)):
                    parent.rmdir()
        self._moves.clear()

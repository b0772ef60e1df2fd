"""Reading a file, within the size limit, as bytes or as lines of text."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import chardet

from tunesift.errors import InputError, Message, Notice, UsageError
from tunesift.support import limits
from tunesift.support.progress import log

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Left to choose among the others, chardet misreads one short Western file in five.
_WESTERN = "cp1252"
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_USUAL_BYTES = 2**16
_LINE_END = re.compile(r"\r*\n|\r")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            # A read sets aside all the memory that it is asked for, and most files are small.
            data = stream.read(_USUAL_BYTES)
            if len(data) == _USUAL_BYTES:
                data += stream.read(max(limits.FILE_BYTES + 1 - _USUAL_BYTES, 0))
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", path) from error
    if len(data) > limits.FILE_BYTES:
        raise InputError(
            f"is larger than the limit of {limits.FILE_BYTES // 2**20} MB; split it", path
        )
    return data


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}", path) from error


class LegacyText(NamedTuple):
    """Text that is not Unicode: the encoding taken for it, and a word as that reads."""

    encoding: str
    word: str

    def notice(self, file: str) -> Notice:
        return Notice(
            Message(
                "is not Unicode, and was read as {}, as in “{}”; if that is garbled, give that "
                "file {--encoding}, such as cp1250, cp1251, mac_roman or shift_jis",
                self.encoding,
                self.word,
            ),
            file,
        )


@dataclass(slots=True)
class Decoder:
    """Turns one file's bytes into text. `encoding` is for text that is not Unicode, and `legacy`
    tells afterwards whether there was any."""

    encoding: str | None = None
    legacy: LegacyText | None = None

    def __call__(self, data: bytes, declared: str | None = None) -> str:
        # At the very end, one accent would pass for UTF-8 that was cut short.
        found = chardet.detect(
            data + b"\n\n",
            include_encodings=_UNICODE,
            max_bytes=len(data) + 3,
            no_match_encoding=None,
        )["encoding"]
        encoding = found or declared or self.encoding or _WESTERN
        # Files that were joined end to end keep a byte order mark at each seam.
        text = data.decode(encoding, errors="replace").replace("\ufeff", "")
        if not (found or self.legacy) and (letter := _BEYOND_ASCII.search(text)):
            before = re.split(r"[\W_]", text[max(letter.start() - 20, 0) : letter.start()])[-1]
            after = re.split(r"[\s,;:<>\"|\]]", text[letter.start() : letter.start() + 20])[0]
            self.legacy = LegacyText(encoding, before + after)
        return text


def read_text(path: Path) -> str:
    """A file's text, with a warning if it is not Unicode, for commands that take no --encoding."""
    decoder = Decoder()
    text = decoder(read_bytes(path))
    warn_unless_unicode(decoder, path)
    return text


def warn_unless_unicode(decoder: Decoder, path: Path) -> None:
    if decoder.legacy:
        log.warning(
            "%s is not Unicode, and was read as %s, as in %r. If garbled, save it as UTF-8.",
            path,
            *decoder.legacy,
        )


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


def checked_encoding(encoding: str | None) -> str | None:
    try:
        b"a".decode(encoding or "utf-8", errors="replace")
    except (LookupError, UnicodeError):
        raise UsageError(
            f"there is no encoding {encoding!r}; try utf-8, cp1250 or shift_jis"
        ) from None
    return encoding and codecs.lookup(encoding).name

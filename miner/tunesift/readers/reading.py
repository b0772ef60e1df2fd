"""What every tune reader is given, and what it gives back."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tunesift.errors import InputError, Notice
from tunesift.model.origin import Fields
from tunesift.model.recording import Item, Recording
from tunesift.model.tune import Tune
from tunesift.readers.text import Decoder, LegacyText
from tunesift.readers.titles import is_placeholder


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a file. `voice` names the melody's voice, by name or position; `decode` makes a
    file's text; `tabs` are those to read of a workbook."""

    voice: str | None = None
    decode: Decoder = field(default_factory=Decoder)
    tabs: tuple[str, ...] = ()


@dataclass(slots=True)
class Reading:
    """Tunes that were read, those that were not and why, and doubts about those that were.
    `source` is their format, and `legacy` is set if their text was not Unicode."""

    tunes: list[Tune] = field(default_factory=list)
    skipped: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    recordings: list[Recording] = field(default_factory=list)
    source: str = ""
    legacy: LegacyText | None = None

    @property
    def items(self) -> list[Item]:
        return [*self.tunes, *self.recordings]

    def warn(self, message: str, line: int | None = None) -> None:
        notice = Notice(message, line=line)
        if notice not in self.warnings[-8:]:
            self.warnings.append(notice)

    @contextmanager
    def attempt(self, line: int | None = None) -> Iterator[None]:
        """Record the failure of one tune, so that the file's other tunes are still read."""
        earlier_warnings = len(self.warnings)
        try:
            yield
        except InputError as error:
            del self.warnings[earlier_warnings:]
            self.skipped.append(Notice(error.message, line=error.line or line))


_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def _stand_in(control: re.Match[str]) -> str:
    # The higher ones are letters that some earlier conversion has garbled.
    return " " if control[0] < "\x80" else "\ufffd"


def plain_line(text: str) -> str:
    """Text on one line, without the control characters that XML and terminals cannot take."""
    return " ".join((text if text.isprintable() else _CONTROL.sub(_stand_in, text)).split())


def collect_fields(pairs: Iterable[tuple[str, str]]) -> Fields:
    """Group (name, text) pairs by name, without empty or repeated texts, or placeholder titles."""
    grouped: dict[str, dict[str, None]] = {}
    for name, text in pairs:
        tidy = plain_line(text)
        if name and tidy and not (name == "title" and is_placeholder(tidy)):
            grouped.setdefault(name, {})[tidy] = None
    return {name: tuple(texts) for name, texts in grouped.items()}

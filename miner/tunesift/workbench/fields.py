"""What a form sends, or an address asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunesift.errors import UsageError
from tunesift.workbench.calls import near
from tunesift.workbench.staging import Staged
from tunesift.workbench.uploads import Inbox


@dataclass(frozen=True)
class Form:
    kb: Path
    values: Mapping[str, Sequence[str]]
    inbox: Inbox

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [*dict.fromkeys(text.strip() for text in self.values.get(name, ()) if text.strip())]

    def number(self, name: str, usual: int) -> int:
        return int(text) if (text := self[name]).isdecimal() and len(text) < 10 else usual

    def files(self, name: str) -> dict[Path, Path]:
        return self.inbox.files(self["batch"], name)

    def paths(self, name: str) -> list[str]:
        """One to a line, and perhaps in the quotes with which a file manager copies them."""
        lines = (line.strip().strip("\"'") for line in self[name].splitlines())
        return [near(Path(line).expanduser()) for line in lines if line]

    def needed(self, name: str, advice: str) -> list[str]:
        if not (chosen := self.all(name)):
            raise UsageError(advice)
        return chosen

    @property
    def staged(self) -> Staged:
        return Staged(self.files("files"), [*map(Path, self.paths("paths"))], self["sheet"])

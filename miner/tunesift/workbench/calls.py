"""A call of one of tunesift's functions, and the command that does the same."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tunesift.model.questions.question import option_words
from tunesift.support.commands import command_line

# Where a command's name is not its function's.
_COMMANDS = {"decide_link": "links"}


def near(path: Path) -> str:
    """A path as it would be typed in the folder where the workbench was started."""
    whole = path.absolute()
    shown = whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole
    return f".{os.sep}{shown}" if str(shown).startswith("-") else str(shown)


@dataclass(frozen=True)
class Call:
    """`arguments` follow the knowledge base. Options that are empty or false are left out."""

    title: str
    function: str
    arguments: Sequence[object] = ()
    options: Mapping[str, object] = field(default_factory=dict)

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in self.options.items() if value}

    def command(self, kb: Path) -> str:
        name = _COMMANDS.get(self.function) or self.function.replace("_", " ")
        plain = [word for argument in self.arguments for word in _words(argument)]
        options = option_words({name: _option(value) for name, value in self.given.items()})
        is_like_option = any(word.startswith("-") for word in plain)
        rest = [*options, "--", *plain] if is_like_option else [*plain, *options]
        words = ["tunesift", *name.split(), near(kb), *rest]
        return command_line(words)


def _words(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={own}" for name, own in value.items()]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _option(value: object) -> object:
    return value if isinstance(value, bool) else _words(value)

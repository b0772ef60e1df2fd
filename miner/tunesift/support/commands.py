"""The command that is running, so that all that it saves is one step of the history; and commands
that are shown for the user to type."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Command:
    """`steps` has the number of the step that it has made in each knowledge base. One that
    `sweeps_last` clears away unused concepts once, at its end."""

    text: str = ""
    steps: dict[Path, int] = field(default_factory=dict)
    sweeps_last: bool = False


_running: ContextVar[Command | None] = ContextVar("command", default=None)


def present_command() -> Command:
    return _running.get() or Command()


@contextmanager
def running(text: str) -> Iterator[Command]:
    """Name the command that runs within, unless it is part of another."""
    token = _running.set(command := _running.get() or Command(text))
    try:
        yield command
    finally:
        _running.reset(token)


def quoted(word: str) -> str:
    """A word as this system's terminal takes it. Windows' Command Prompt knows no single quotes."""
    if os.name != "nt":
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Backslashes count double before a quote, and only there.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '\\"') + '"'


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))

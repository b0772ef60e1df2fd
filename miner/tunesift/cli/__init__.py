"""The command line: options in, tables out."""

import gc
import glob
import io
import os
import sys
from importlib import import_module

from tunesift.errors import TunesiftError, UsageError
from tunesift.support.commands import command_line, running
from tunesift.support.progress import log

_PANELS = (
    "collection",
    "history",
    "comparisons",
    "relatives",
    "tunes",
    "recordings",
    "queries",
    "publication",
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Else pydantic reads every installed package's metadata, in a twentieth of a short command.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    # A knowledge base is millions of objects that stay; looking for garbage among them is slow.
    gc.set_threshold(500_000, 100, 100)
    try:
        run_command(with_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
    finally:
        gc.freeze()  # Nor need Python look among them as it exits.


def with_wildcards(arguments: list[str]) -> list[str]:
    """The arguments with the files that `*` and `?` stand for, which Windows' shells leave to us.

    Typer's own expansion would also rewrite motifs such as `[+2]`, and `$name` or `%NAME%` in a
    query or a title.
    """
    words = []
    for word in arguments:
        is_pattern = "*" in word or "?" in word
        found = glob.glob(word.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        names = [f".{os.sep}{name}" if name.startswith("-") else name for name in sorted(found)]
        words += names or [word]
    return words


def run_command(arguments: list[str]) -> None:
    """Run one command line, and tell of any error. It ends by raising `SystemExit`."""
    from tunesift.cli.app import app
    from tunesift.cli.output.terminal import WarningHandler, tell

    for panel in _PANELS:
        import_module(f"tunesift.cli.{panel}")
    log.addHandler(handler := WarningHandler())
    try:
        with running(command_line(["tunesift", *arguments])):
            app(arguments, prog_name="tunesift")
    except TunesiftError as error:
        tell(f"Error: {error}", style="red")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python must not flush to it on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        tell(f"Error: {error.filename or 'output'}: {error.strerror}", style="red")
        sys.exit(1)
    finally:
        log.removeHandler(handler)

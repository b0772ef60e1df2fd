"""A file that starts the workbench with a double click."""

import re
import shlex
import sys
from pathlib import Path

from platformdirs import user_desktop_path

from tunesift.errors import InputError
from tunesift.model.names import first_free, slug


def _desktop_word(word: str) -> str:
    """A word of the key Exec. It is quoted once as an argument, and once as a string."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + _desktop_string(quoted).replace("%", "%%") + '"'


def _desktop_string(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")


def launcher(kb: Path, platform: str) -> tuple[str, str]:
    """The ending and the text of the file, on a system that `sys.platform` calls so."""
    folder, words = str(kb.parent), [sys.executable, "-m", "tunesift", "open", str(kb)]
    if platform == "win32":
        folder, *words = (f'"{own.replace("%", "%%")}"' for own in (folder, *words))
        lines = ["@echo off", "chcp 65001 >nul", f"pushd {folder}", " ".join(words)]
        return ".cmd", "\r\n".join([*lines, "if errorlevel 1 pause", ""])
    if platform == "darwin":
        return ".command", f"#!/bin/sh\ncd {shlex.quote(folder)} && exec {shlex.join(words)}\n"
    entry = {
        "Type": "Application",
        "Name": _desktop_string(f"tunesift {kb.parent.name.removeprefix('tunesift-')}"),
        "Path": _desktop_string(folder),
        "Exec": " ".join(map(_desktop_word, words)),
        "Terminal": "true",
    }
    return ".desktop", "[Desktop Entry]\n" + "".join(f"{key}={own}\n" for key, own in entry.items())


def leave_shortcut(kb: Path) -> Path:
    """Write it on the desktop or, if there is none, beside the knowledge base."""
    kb = kb.absolute()
    ending, text = launcher(kb, sys.platform)
    folder = desktop if (desktop := user_desktop_path()).is_dir() else kb.parent
    name = slug(kb.parent.name if kb.stem == "kb" else kb.stem).removeprefix("tunesift-")

    def is_taken(stem: str) -> bool:
        other = folder / f"{stem}{ending}"
        return other.exists() and other.read_bytes() != text.encode()

    file = folder / f"{first_free([f'tunesift-{name}'], is_taken)}{ending}"
    try:
        file.write_bytes(text.encode())
        file.chmod(0o755)
    except OSError as error:
        raise InputError(f"the shortcut cannot be written: {error.strerror}", file) from None
    return file

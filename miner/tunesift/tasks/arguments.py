"""Checks and conversions that several commands share."""

import codecs
import os
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TypeAlias

from tunesift.errors import InputError, UsageError
from tunesift.music.analysis import changed_options
from tunesift.music.labels import field_name

PathLike: TypeAlias = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]


def as_names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def given_options(function: Callable[..., object], **options: object) -> dict[str, object]:
    """Those of a function's keywords that differ from their defaults, to store with its results."""
    return changed_options(options, function.__kwdefaults__ or {})


def label_fields(label: str | Iterable[str] | Mapping[str, str] | None) -> dict[str, str]:
    """Each dimension's field, from a mapping or from texts of the form NAME or NAME=FIELD."""
    if isinstance(label, Mapping):
        pairs = list(label.items())
    else:
        pairs = [
            (name, field or name) for name, _, field in (t.partition("=") for t in as_names(label))
        ]
    if not all(field_name(name) and field_name(field) for name, field in pairs):
        raise UsageError("--label takes NAME or NAME=FIELD, as in collector or source=S")
    return {field_name(name): field_name(field) for name, field in pairs}


def checked_encoding(encoding: str | None) -> str | None:
    try:
        b"a".decode(encoding or "utf-8", errors="replace")
    except (LookupError, UnicodeError):
        raise UsageError(
            f"there is no encoding {encoding!r}; try utf-8, cp1250 or shift_jis"
        ) from None
    return encoding and codecs.lookup(encoding).name


def unknown(what: str, name: str, known: Iterable[str], file: Path | None = None) -> InputError:
    """The error for a name that is not among the known ones, with the likeliest of them."""
    choices = sorted(known)
    if len(choices) > 12:
        near = get_close_matches(name.lower(), choices, 3)
        hint = f"; did you mean {' or '.join(near)}?" if near else ""
    else:
        hint = f"; choose from {', '.join(choices)}" if choices else ", nor any other"
    return InputError(f"there is no {what} {name!r}{hint}", file)

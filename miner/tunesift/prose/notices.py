"""Many notices in few lines."""

import re
from collections.abc import Iterable

from tunesift.errors import Notice
from tunesift.prose.words import counted

_PARTICULARS = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)|\d+|: .*""")


def summed_up(notices: Iterable[Notice], most_listed: int = 3) -> list[str]:
    """Those that differ only in numbers, quoted text or what follows a colon are of one kind. A
    common kind takes one line."""
    kinds: dict[str, list[Notice]] = {}
    for notice in notices:
        kinds.setdefault(_PARTICULARS.sub("", notice.message), []).append(notice)
    lines: list[str] = []
    for own in kinds.values():
        if len(own) <= most_listed:
            lines += map(str, own)
        else:
            files = len({notice.file for notice in own})
            where = f"{len(own):,} times in " * (files < len(own)) + counted(files, "file")
            lines.append(f"{where}, such as {own[0]}")
    return lines

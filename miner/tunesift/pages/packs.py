"""The pages of a large site, compressed together, which makes the site less than half as large.

A page keeps its address. Its file is then a few lines that load its pack.
"""

import json
import re
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

MOST_UNPACKED = 5000  # Tunes.
SCRIPT = "assets/unpack.js"
_FOLDERS = ("tunes", "families", "classes", "findings")
_PAGES_IN_A_PACK = 24  # Or up to twice as many.
_TITLE = re.compile("<title>.*?</title>", re.DOTALL)
_LOADER = (
    '<!doctype html><html lang=en><meta charset=utf-8><meta name=color-scheme content="light dark">'
    "{title}<link rel=icon href=data:,><noscript>This page needs JavaScript.</noscript>"
    '<script src=../assets/unpack.js data-pack={pack} data-page="{name}"></script>'
)


def packs_of(names: Iterable[str]) -> dict[str, list[str]]:
    """The names of the pages in each pack. Pages change packs only when their number doubles or
    halves."""
    folders, packs = defaultdict(list), defaultdict(list)
    for name in names:
        if name.endswith(".html") and (folder := name.partition("/")[0]) in _FOLDERS:
            folders[folder].append(name)
    for folder, pages in folders.items():
        count = 1 << max((len(pages) // _PAGES_IN_A_PACK).bit_length() - 1, 0)
        for name in pages:
            packs[f"{folder}-{zlib.crc32(name.encode()) % count}"].append(name)
    return packs


def packed(pack: str, pages: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The files that hold these pages, which are given by their names."""
    by_stem = {name.partition("/")[2].removesuffix(".html"): text for name, text in pages.items()}
    data = zlib.compress(json.dumps(by_stem, ensure_ascii=False).encode(), 4)
    yield f"packs/{pack}.js", f'unpack("{b64encode(data).decode()}");\n'
    for name, (stem, text) in zip(pages, by_stem.items(), strict=True):
        yield name, _LOADER.format(title="".join(_TITLE.findall(text)[:1]), pack=pack, name=stem)

"""An MEI header's titles, labels and key."""

import re
from xml.etree.ElementTree import Element

from tunesift.model.melody.pitch import MODES, Key, fifths_of
from tunesift.model.origin import Fields
from tunesift.readers.reading import collect_fields
from tunesift.readers.xml.tree import text_of

_PLACE_LEVELS = ("country", "region", "district", "city")
_TITLES = ("fileDesc/titleStmt/title", "/work/title", "/work/titleStmt/title")
_TITLE_PARTS = ("titlePart", "title")


def header_fields(work: Element) -> Fields:
    texts = [
        ("title", text)
        for path in _TITLES
        for title in work.iterfind(f"meiHead/{path}")
        for text in _title_texts(title)
    ]
    for path in ("fileDesc/titleStmt", "*/work"):
        for name in (".//composer", ".//persName[@role='composer']"):
            texts += [("artist", text_of(e)) for e in work.iterfind(f"meiHead/{path}/{name}")]
    terms = [
        (term.get("type", "term").lower(), text_of(term)) for term in work.iterfind("meiHead//term")
    ]
    named = {name: text for name, text in terms if text}
    path = " > ".join(named[level].replace(";", ",") for level in _PLACE_LEVELS if level in named)
    return collect_fields([*texts, *terms, ("place", path)])


def _title_texts(title: Element) -> list[str]:
    """A title, and then each subtitle in it."""
    own, parts = [title.text or ""], []
    for child in title:
        if child.tag in _TITLE_PARTS:
            parts.append(text_of(child))
        else:
            own.append(" " if child.tag == "lb" else "".join(child.itertext()))
        own.append(child.tail or "")
    return ["".join(own), *parts]


def stated_key(work: Element) -> Key | None:
    """The tonic that the header names, with no signature yet."""
    for key in work.iterfind("meiHead//work/key"):
        text = key.get("pname", "") + {"s": "#", "f": "b"}.get(key.get("accid", ""), "")
        if name := re.fullmatch(r"([A-Ga-g])([#b]?)( \w+)?", text or text_of(key)):
            mode = key.get("mode", (name[3] or "").strip()).lower()
            tonic = fifths_of(name[1], {"#": 1, "b": -1, "": 0}[name[2]])
            return Key(0, tonic, mode if mode in MODES else "")
    return None

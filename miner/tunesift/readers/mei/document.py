"""An MEI file as its editor means it: one reading of each variant, and copies filled in."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from tunesift.errors import InputError, Message
from tunesift.readers.reading import Reading
from tunesift.readers.score import refuse_if_too_long
from tunesift.readers.xml.measures import unread
from tunesift.readers.xml.tree import line_of
from tunesift.support import limits

_PREFERRED = {"app": ("lem",), "rdgGrp": ("lem",), "choice": ("corr", "reg", "expan")}
EDITORIAL = {
    *_PREFERRED, "abbr", "add", "corr", "damage", "del", "expan", "lem", "orig", "ossia", "rdg",
    "reg", "restore", "sic", "subst", "supplied", "unclear",
}  # fmt: skip
# Layout, words, expression and ornaments, none of which changes the melody.
_WITHOUT_EFFECT = {
    "ambitus", "anchoredText", "annot", "arpeg", "artic", "attacca", "beamSpan", "bend",
    "bracketSpan", "cb", "colLayout", "curve", "custos", "div", "divLine", "dynam",
    "fing", "fingGrp", "gliss", "graphic", "grpSym", "hairpin", "handShift", "harm", "harpPedal",
    "label", "line", "lv", "lyrics", "metaMark", "midi", "mNum", "mordent", "ornam", "pad", "pb",
    "pedal", "pgDesc", "pgFoot", "pgFoot2", "pgHead", "pgHead2", "refrain", "relation",
    "relationList", "sb", "sp", "stageDir", "syl", "symbol", "trill", "turn", "verse",
}  # fmt: skip
_RHYTHM = ("note", "rest", "beam", "tuplet")


def identifier(element: Element) -> str:
    return element.get("xml:id", "")


def targets(element: Element, attribute: str) -> list[str]:
    return [name.lstrip("#") for name in element.get(attribute, "").split() if name.lstrip("#")]


def target(element: Element, attribute: str) -> str:
    return element.get(attribute, "").strip().lstrip("#")


def chosen(parent: Element) -> list[Element]:
    """An element's children, less the readings and deletions that its editor rejects."""
    children = list(parent)
    if parent.tag in _PREFERRED:
        # Converters from kern offer a version with no repeats as the regular one.
        options = [c for c in children if c.tag in EDITORIAL and c.get("type") != "norep"]
        preferred = [c for c in options if c.tag in _PREFERRED[parent.tag] or _has_lemma(c)]
        return (preferred or options or children)[:1]
    if parent.tag == "ossia":
        regular = [c for c in children if c.tag in ("staff", "layer")]
        numbered = {c.get("n"): c for c in reversed(regular) if c.get("n")}
        return list(numbered.values())[::-1] or regular[:1]
    if parent.tag == "restore":
        return [part for c in children for part in (c if c.tag == "del" else [c])]
    return [] if parent.tag == "del" else children


def _has_lemma(group: Element) -> bool:
    return group.tag == "rdgGrp" and any(c.tag == "lem" or _has_lemma(c) for c in group)


def edited(parent: Element) -> Iterator[Element]:
    """An element's children, with the editor's preferred reading in place of each apparatus."""
    for child in chosen(parent):
        if child.tag in EDITORIAL:
            yield from edited(child)
        else:
            yield child


class Document:
    def __init__(self, root: Element, reading: Reading) -> None:
        self.reading = reading
        elements = list(root.iter())
        self.by_id = {identifier(element): element for element in elements if identifier(element)}
        self.has_sounding_accidentals = any("accid.ges" in element.attrib for element in elements)
        self.warned: set[str] = set()
        self._work_left = 3 * limits.NOTES_PER_TUNE + 20 * len(elements)
        self._size_of = cache(lambda element: sum(map(_weight, element.iter())))

    def spend(self, work: int) -> None:
        """Count work against the file's limit, since copies and signs can multiply one another."""
        self._work_left -= work
        if self._work_left < 0:
            refuse_if_too_long(limits.NOTES_PER_TUNE + 1)

    def warn(self, message: str, element: Element) -> None:
        if message not in self.warned:
            self.warned.add(message)
            self.reading.warn(message, line_of(element))

    def pass_over(self, element: Element) -> None:
        # Analysts note a tune's rhythm outside any staff.
        is_rhythm = element.tag in _RHYTHM and not any(e.get("pname") for e in element.iter())
        if not (element.tag in _WITHOUT_EFFECT or is_rhythm):
            self.warn(unread(element), element)

    def original(self, element: Element) -> Element:
        """What an element is a copy of, with any attributes that the copy gives itself."""
        source, attributes = element, element.attrib
        for _ in range(limits.NESTING):
            name = target(source, "copyof") or target(source, "sameas")
            if not name or len(source):
                break
            if name not in self.by_id:
                if "copyof" in source.attrib and "pname" not in source.attrib:
                    self.warn(
                        Message("a copy of {!r} is empty, since nothing has that id", name[:40]),
                        source,
                    )
                break
            if "pname" in source.attrib and "copyof" not in source.attrib:
                break
            source = self.by_id[name]
            attributes = source.attrib | attributes
            self.spend(1 + len(attributes) // 10)
        else:
            raise InputError(f"<{element.tag}> is a copy of itself", line=line_of(element))
        if source is element:
            return element
        self.spend(self._size_of(source))
        copy = Element(source.tag, attributes | {"xml:id": identifier(element)})
        copy.text = source.text
        copy.extend(source)
        return copy


def _weight(element: Element) -> int:
    return 1 + (len(element.text or "") + sum(map(len, element.attrib.values()))) // 100

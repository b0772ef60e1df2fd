"""XML as a tree with line numbers and without namespaces. No entity is fetched or expanded."""

import re
from fractions import Fraction
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tunesift.errors import InputError
from tunesift.readers.text import Decoder
from tunesift.support import limits

_LINE = " line"  # No attribute's name can hold a space.
_DECLARED = re.compile(
    rb"<\?xml[^>]{0,100}encoding=[\"']((?:iso-8859|windows)-\d+|shift_jis|euc-\w\w|gb\w+|big5)",
    re.I,
)
_NUMBER = re.compile(r"\s*[+-]?(\d{1,9}\.?\d{0,20}|\.\d{1,20})\s*", re.ASCII)


def parse_xml(data: bytes, decode: Decoder) -> Element:
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            refuse(f"nests elements deeper than the limit of {limits.NESTING}")
        attributes[_LINE] = str(parser.CurrentLineNumber)
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse(message: str) -> NoReturn:
        raise InputError(message, line=parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.specified_attributes = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = lambda *_: refuse("declares an XML entity, which is never expanded")
    declared = _DECLARED.match(data)
    try:
        parser.Parse(decode(data, declared[1].decode() if declared else None).lstrip(), True)
    except expat.ExpatError as error:
        message = f"is not well-formed XML: {expat.ErrorString(error.code)}"
        raise InputError(message, line=error.lineno) from None
    except LookupError:
        raise InputError("declares an encoding that does not exist", line=1) from None
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.get(_LINE, 0))


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def number(text: str | None, element: Element, default: int | None = None) -> Fraction:
    """The number in an element's text or attribute."""
    if text and _NUMBER.fullmatch(text):
        return Fraction(text.strip())
    if default is None or (text and text.strip()):
        found = f"{text.strip()[:20]!r} where a number belongs" if text else "a number missing"
        raise InputError(f"<{element.tag}> has {found}", line=line_of(element))
    return Fraction(default)


def whole_number(parent: Element, child: str, default: int | None = 0) -> int:
    """The number in an element's child. With no default, the child must be there."""
    element = parent.find(child)
    if element is None and default is None:
        raise InputError(f"<{parent.tag}> has no <{child}>", line=line_of(parent))
    return (default or 0) if element is None else int(number(element.text, element, default))

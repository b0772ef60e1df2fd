"""MusicXML, plain or compressed, and MEI. Both may end in `.xml`, so the root element decides."""

from dataclasses import replace

from tunesift.errors import InputError
from tunesift.readers.archive import is_archive, member_bytes, opened_archive
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.text import Decoder
from tunesift.readers.xml.mei import read_mei
from tunesift.readers.xml.musicxml import read_musicxml
from tunesift.readers.xml.tree import parse_xml

_CONTAINER = "META-INF/container.xml"


def read_xml(data: bytes, options: ReadOptions) -> Reading:
    root = parse_xml(_unpacked(data) if is_archive(data) else data, options.decode)
    if root.tag in ("score-partwise", "score-timewise"):
        return replace(read_musicxml(root, options), source="MusicXML")
    if root.tag in ("mei", "meiCorpus", "music"):
        return replace(read_mei(root, options), source="MEI")
    raise InputError(f"is neither MusicXML nor MEI: its root element is <{root.tag}>")


def _unpacked(data: bytes) -> bytes:
    with opened_archive(data) as archive:
        names = archive.namelist()
        scores = [
            n for n in names if n.endswith("xml") and not n.startswith(("META-INF", "__MACOSX"))
        ]
        # Some programs write a container that is not well-formed, so it is read only if need be.
        if len(scores) != 1 and _CONTAINER in names:
            listed = parse_xml(member_bytes(archive, _CONTAINER), Decoder()).iter("rootfile")
            scores[:0] = [path for file in listed if (path := file.get("full-path", "")) in names]
        if not scores:
            raise InputError("is an archive with no MusicXML score in it")
        return member_bytes(archive, scores[0])

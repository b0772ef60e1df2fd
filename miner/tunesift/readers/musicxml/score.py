"""MusicXML scores, by part or by time."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from tunesift.model.origin import Fields
from tunesift.readers.jumps import play_repeats_and_jumps
from tunesift.readers.musicxml.part import Part
from tunesift.readers.musicxml.pitch import Spelling, is_turkish
from tunesift.readers.musicxml.signs import frames_of
from tunesift.readers.performance import perform
from tunesift.readers.reading import Reading, ReadOptions
from tunesift.readers.score import refuse_if_too_wide
from tunesift.readers.stated_keys import headed_tune
from tunesift.readers.xml.measures import header_of
from tunesift.readers.xml.tree import text_of


def read_musicxml(root: Element, options: ReadOptions) -> Reading:
    reading = Reading(source="MusicXML")
    measures: dict[str, list[Element]] = defaultdict(list)
    for outer in root:
        for inner in outer if outer.tag in ("part", "measure") else ():
            if {outer.tag, inner.tag} == {"part", "measure"}:
                inner.attrib.setdefault("number", outer.get("number", ""))
                measures[(outer if outer.tag == "part" else inner).get("id", "")].append(inner)
    count = max(map(len, measures.values()), default=0)
    refuse_if_too_wide(len(measures), count)
    listed = {part.get("id", ""): part for part in root.iterfind("part-list/score-part")}
    spelling = Spelling.of(root)
    parts = [Part(name, listed.get(name), own, spelling) for name, own in measures.items()]
    frames = frames_of([part.signs for part in parts], count)
    staves = [staff for part in parts for staff in part.staves]
    bars, staff = frames.melody_bars(staves, range(count), options.voice)
    reading.warnings += staff.doubts.warnings
    melody = perform(play_repeats_and_jumps(bars, reading.warn), is_turkish=is_turkish(root))
    reading.tunes.append(headed_tune(melody, _header(root), reading))
    return reading


def _header(root: Element) -> Fields:
    titles = [*root.iterfind("work/work-title"), *root.iterfind("movement-title")]
    texts = [("title", text_of(title)) for title in titles]
    for kind in ("title", "subtitle"):
        for credit in root.iterfind(f"credit[credit-type='{kind}']"):
            texts += [("title", text_of(words)) for words in credit.iterfind("credit-words")]
    for element in root.iterfind("identification//*"):
        if element.tag == "creator":
            role = element.get("type", "creator").lower()
            texts.append(("artist" if role == "composer" else role, text_of(element)))
        elif element.tag in ("miscellaneous-field", "source", "rights"):
            name = element.get("name", element.tag).lower()
            texts.append(("title" if name == "subtitle" else name, text_of(element)))
    return header_of(texts)

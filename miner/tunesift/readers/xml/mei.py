"""MEI: the header's labels, and the sections and measures of each movement."""

import re
from collections import defaultdict
from dataclasses import replace
from xml.etree.ElementTree import Element

from tunesift.errors import InputError
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pitch import MODES, Key, fifths_of
from tunesift.model.origin import Fields
from tunesift.model.tune import Tune
from tunesift.readers.jumps import play_repeats_and_jumps
from tunesift.readers.reading import Reading, ReadOptions, collect_fields, plain_line
from tunesift.readers.repeats import ending_numbers
from tunesift.readers.score import (
    Bar,
    Event,
    choose_voice,
    number_bars,
    perform,
    refuse_if_too_long,
    refuse_if_too_wide,
    staff_voices,
)
from tunesift.readers.xml.mei_phrases import TimedMark, timed_marks, with_timed_marks
from tunesift.readers.xml.mei_staff import Document, Staff, edited, identifier
from tunesift.readers.xml.tree import line_of, text_of

_PLACE_LEVELS = ("country", "region", "district", "city")
_DOUBLE_BARS = ("dbl", "end", "dblheavy")
_JUMPS = {"segno", "coda", "fine", "dacapo", "dalsegno", "tocoda"}


def read_mei(root: Element, options: ReadOptions) -> Reading:
    reading = Reading()
    document = Document(root, reading)
    for work in root.findall("mei") if root.tag == "meiCorpus" else [root]:
        header = _header(work)
        # The header may hold an incipit, which is a <score> too.
        movements = [
            mdiv
            for mdiv in work.iterfind(".//body//mdiv")
            if mdiv.find("score") is not None or mdiv.find("parts") is not None
        ]
        for position, mdiv in enumerate(movements, 1):
            with reading.attempt(line_of(mdiv)):
                title = header.get("title", ("",))[0]
                own = plain_line(mdiv.get("label", "")) if movements[1:] else ""
                melody = _Movement(document, _stated_key(work)).melody(mdiv, options.voice)
                number = plain_line(mdiv.get("n", str(position))) if movements[1:] else ""
                reading.tunes.append(
                    Tune(own or title, melody, header, number=number, line=line_of(mdiv))
                )
    if not (reading.tunes or reading.skipped):
        raise InputError("has no music: there is no <score> in its <body>")
    return reading


def _header(work: Element) -> Fields:
    titles = [
        *work.iterfind("meiHead/fileDesc/titleStmt/title"),
        *work.iterfind("meiHead//work/title"),
    ]
    texts = [
        ("title", title.text if (title.text or "").strip() else text_of(title)) for title in titles
    ]
    for path in ("fileDesc/titleStmt", "*/work"):
        for name in (".//composer", ".//persName[@role='composer']"):
            texts += [("artist", text_of(e)) for e in work.iterfind(f"meiHead/{path}/{name}")]
    terms = [
        (term.get("type", "term").lower(), text_of(term)) for term in work.iterfind("meiHead//term")
    ]
    named = {name: text for name, text in terms if text}
    path = " > ".join(named[level].replace(";", ",") for level in _PLACE_LEVELS if level in named)
    return collect_fields([*((name, text or "") for name, text in texts), *terms, ("place", path)])


def _stated_key(work: Element) -> Key | None:
    """The tonic that the header names, with no signature yet."""
    for key in work.iterfind("meiHead//work/key"):
        text = key.get("pname", "") + {"s": "#", "f": "b"}.get(key.get("accid", ""), "")
        if name := re.fullmatch(r"([A-Ga-g])([#b]?)( \w+)?", text or text_of(key)):
            mode = key.get("mode", (name[3] or "").strip()).lower()
            tonic = fifths_of(name[1], {"#": 1, "b": -1, "": 0}[name[2]])
            return Key(0, tonic, mode if mode in MODES else "")
    return None


class _Movement:
    def __init__(self, document: Document, stated_key: Key | None) -> None:
        self._document = document
        self._general = Staff(document, key=stated_key)
        self._staves: dict[str, Staff] = {}
        self._frames: list[Bar] = []
        self._played: dict[str, dict[int, tuple[Bar, dict[str, list[Event]]]]] = defaultdict(dict)
        self._spans: dict[str, range] = {}
        self._expansion: tuple[range, list[str]] | None = None
        self._timed_marks: dict[tuple[str, int], list[TimedMark]] = defaultdict(list)
        self._section_starts: set[int] = set()
        self._position = 0
        self._opens_next = False

    def melody(self, mdiv: Element, wanted_voice: str | None) -> Melody:
        for score in mdiv.findall("score") or mdiv.findall("parts/part"):
            self._position = 0
            self._walk(score)
        for place, frame in enumerate(self._frames):
            frame.opens_section = place in self._section_starts
        for (name, place), marks in self._timed_marks.items():
            if place in self._played[name]:
                bar, layers = self._played[name][place]
                self._played[name][place] = bar, with_timed_marks(layers, marks, bar.metre)
        voices = []
        for name, staff in self._staves.items():
            own = [self._played[name].get(place, (Bar(), {})) for place in range(len(self._frames))]
            bars = [
                replace(f, metre=b.metre, key=b.key)
                for f, (b, _) in zip(self._frames, own, strict=True)
            ]
            names = (name, staff.label) if staff.label else (name,)
            voices += staff_voices(
                names, bars, [layers for _, layers in own], is_drum=staff.is_drum
            )
        bars = choose_voice(voices, wanted_voice).bars
        number_bars(bars)
        if self._expansion and all(name in self._spans for name in self._expansion[1]):
            whole, order = self._expansion
            refuse_if_too_long(sum(len(self._spans[name]) for name in order))
            expanded = [bars[place] for name in order for place in self._spans[name]]
            return perform(bars[: whole.start] + expanded + bars[whole.stop :])
        return perform(play_repeats_and_jumps(bars, self._document.reading.warn))

    def _walk(self, parent: Element) -> None:
        start = self._position
        if parent.tag == "section":
            self._section_starts.add(start)
        for element in edited(parent):
            if element.tag == "scoreDef":
                for staff in (self._general, *self._staves.values()):
                    staff.define(element)
                for definition in element.iter("staffDef"):
                    self._staff(definition).define(definition)
            elif element.tag == "staffDef":
                self._staff(element).define(element)
            elif element.tag in ("section", "ending"):
                self._walk(element)
            elif element.tag == "measure":
                self._measure(self._document.original(element), element)
        if parent.find("staff") is not None:  # Unmeasured music.
            self._measure(parent, parent)
        span = self._spans[identifier(parent)] = range(start, self._position)
        if parent.tag == "ending" and span:
            self._frames[start].endings = ending_numbers(parent.get("n") or parent.get("label", ""))
            self._frames[span[-1]].closes_ending = True
        if (expansion := parent.find("expansion")) is not None and expansion.get("plist"):
            self._expansion = (
                span,
                [name.lstrip("#") for name in expansion.get("plist", "").split()],
            )

    def _staff(self, element: Element) -> Staff:
        name = element.get("n", "1")
        if name not in self._staves:
            self._staves[name] = replace(self._general, previous={})
        return self._staves[name]

    def _measure(self, content: Element, measure: Element) -> None:
        place = self._position
        self._position += 1
        if place == len(self._frames):
            self._frames.append(Bar())
        refuse_if_too_wide(max(len(self._staves), 1), len(self._frames))
        frame = self._frames[place]
        if re.fullmatch(r"\d{1,6}", measure.get("n", ""), re.ASCII):
            frame.number = int(measure.get("n", ""))
        left, right = measure.get("left", ""), measure.get("right", "")
        frame.opens_repeat |= self._opens_next or left in ("rptstart", "rptboth")
        self._opens_next = right in ("rptstart", "rptboth")
        if right in ("rptend", "rptboth"):
            frame.passes = 2
        if left in ("rptend", "rptboth") and place:
            self._frames[place - 1].passes = 2
        if left in _DOUBLE_BARS:
            self._section_starts.add(place)
        if right in _DOUBLE_BARS:
            self._section_starts.add(place + 1)
        for element in edited(content):
            if element.tag == "staff":
                staff = self._staff(element)
                layers = staff.layers(self._document.original(element))
                self._played[element.get("n", "1")][place] = (
                    Bar(staff.metre, staff.sounding_key),
                    layers,
                )
            elif element.tag == "staffDef":
                self._staff(element).define(element)
            elif element.tag in ("dir", "repeatMark"):
                frame.marks |= _JUMPS & {element.get("func", element.get("type", "")).lower()}
            elif element.tag == "reh":
                self._section_starts.add(place)
            else:
                for name, marked, mark in timed_marks(element, place):
                    self._timed_marks[name, marked].append(mark)

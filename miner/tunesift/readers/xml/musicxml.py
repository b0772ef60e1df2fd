"""MusicXML scores, by part or by time."""

import re
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element

from tunesift.errors import InputError
from tunesift.model.melody.melody import Metre
from tunesift.model.melody.pitch import LETTERS, Key, natural_pitch, steps_spanned
from tunesift.model.origin import Fields
from tunesift.model.tune import Tune
from tunesift.readers.jumps import play_repeats_and_jumps
from tunesift.readers.phrase_marks import BREATH
from tunesift.readers.reading import MICROTONE, Reading, ReadOptions, collect_fields
from tunesift.readers.repeats import ending_numbers
from tunesift.readers.score import (
    QUARTER,
    TIED,
    WHOLE,
    Bar,
    Event,
    Voice,
    checked_metre,
    choose_voice,
    dotted,
    flagged,
    nearest_semitone,
    number_bars,
    perform,
    refuse_if_too_wide,
    scaled,
    staff_voices,
    transposed,
)
from tunesift.readers.xml.tree import line_of, number, text_of

_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
_TYPE_TICKS = {name: 4 * WHOLE >> place for place, name in enumerate(_TYPES)}
_JUMPS = ("segno", "coda", "fine", "dacapo", "dalsegno", "tocoda")
# Many programs write a jump as words only, with no <sound> to say what it does.
_JUMP_WORDS = {
    "dacapo": re.compile(r"(d\.? ?c\.?|da capo)( al (fine|coda))?\.?"),
    "dalsegno": re.compile(r"(d\.? ?s\.?|dal segno)( al (fine|coda))?\.?"),
    "fine": re.compile(r"fine\.?"),
    "tocoda": re.compile(r"to coda"),
}
_DOUBLE_BARS = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")
_BREATHS = frozenset(("breath-mark", "caesura", "end-line", "end-paragraph"))
_NEAR = QUARTER // 48


def read_musicxml(root: Element, options: ReadOptions) -> Reading:
    reading = Reading()
    parts: dict[str, list[Element]] = defaultdict(list)
    for outer in root:
        for inner in outer if outer.tag in ("part", "measure") else ():
            if {outer.tag, inner.tag} == {"part", "measure"}:
                inner.attrib.setdefault("number", outer.get("number", ""))
                parts[(outer if outer.tag == "part" else inner).get("id", "")].append(inner)
    frames = [Bar() for _ in range(max(map(len, parts.values()), default=0))]
    refuse_if_too_wide(len(parts), len(frames))
    # Repeat signs and endings are often written in the top part only.
    for measures in parts.values():
        for frame, following, measure in zip(frames, [*frames[1:], Bar()], measures, strict=False):
            _mark_frame(frame, following, measure)
    listed = {part.get("id", ""): part for part in root.iterfind("part-list/score-part")}
    voices = [
        voice
        for name, measures in parts.items()
        for voice in _Part(reading).voices(name, listed.get(name), frames, measures)
    ]
    bars = choose_voice(voices, options.voice).bars
    number_bars(bars)
    header = _header(root)
    melody = perform(play_repeats_and_jumps(bars, reading.warn))
    reading.tunes.append(Tune(header.get("title", ("",))[0], melody, header))
    return reading


def _header(root: Element) -> Fields:
    titles = [*root.iterfind("work/work-title"), *root.iterfind("movement-title")]
    titles += [
        w for c in root.iterfind("credit[credit-type='title']") for w in c.iterfind("credit-words")
    ]
    texts = [("title", text_of(title)) for title in titles]
    for element in root.iterfind("identification//*"):
        if element.tag == "creator":
            role = element.get("type", "creator").lower()
            texts.append(("artist" if role == "composer" else role, text_of(element)))
        elif element.tag in ("miscellaneous-field", "source", "rights"):
            texts.append((element.get("name", element.tag).lower(), text_of(element)))
    return collect_fields(texts)


def _mark_frame(frame: Bar, following: Bar, measure: Element) -> None:
    if re.fullmatch(r"\d{1,6}", measure.get("number", ""), re.ASCII):
        frame.number = int(measure.get("number", ""))
    frame.opens_section |= measure.find("direction/direction-type/rehearsal") is not None
    for barline in measure.iterfind("barline"):
        if text_of(barline.find("bar-style")) in _DOUBLE_BARS:
            (frame if barline.get("location") == "left" else following).opens_section = True
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "backward":
                frame.passes = max(1, int(number(repeat.get("times"), repeat, 2)))
            else:
                is_at_end = barline.get("location") == "right"
                (following if is_at_end else frame).opens_repeat = True
        for ending in barline.iterfind("ending"):
            if ending.get("type") == "start":
                frame.endings = ending_numbers(ending.get("number", ""))
            else:
                frame.closes_ending = True
    marks = {j for sound in measure.iter("sound") for j in _JUMPS if sound.get(j, "no") != "no"}
    marks |= {sign for sign in ("segno", "coda") if measure.find(f".//{sign}") is not None}
    for words in measure.iterfind("direction/direction-type/words"):
        marks |= {
            jump for jump, form in _JUMP_WORDS.items() if form.fullmatch(text_of(words).lower())
        }
    frame.marks |= marks


class _Part:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._divisions = Fraction(1)
        self._metre: Metre | None = None
        self._key: Key | None = None
        self._shift = (0, 0)
        self._is_drum = False

    def voices(
        self, name: str, listed: Element | None, frames: list[Bar], measures: list[Element]
    ) -> list[Voice]:
        bars, layers = [], []
        for frame, measure in zip(frames, measures, strict=False):
            layers.append(self._layers(measure))
            key = self._key and self._key.transposed(*self._shift)
            bars.append(replace(frame, metre=self._metre, key=key))
        names = (name, text_of(listed.find("part-name"))) if listed is not None else (name,)
        is_drum = self._is_drum or (
            listed is not None and listed.findtext(".//midi-channel") == "10"
        )
        staves = sorted({staff for by_staff in layers for staff in by_staff})
        refuse_if_too_wide(len(staves), len(bars))
        return [
            voice
            for staff in staves
            for voice in staff_voices(
                tuple(n if staff == staves[0] else f"{n} staff {staff}" for n in names if n),
                bars,
                [by_staff.get(staff, {}) for by_staff in layers],
                is_drum=is_drum,
            )
        ]

    def _layers(self, measure: Element) -> dict[str, dict[str, list[Event]]]:
        """A measure's events by staff and voice, with rests wherever a voice leaves a gap."""
        layers: dict[str, list[Event]] = {}
        staff_of: dict[str, str] = {}
        stops: dict[str, int] = {}
        now = longest = 0
        latest: list[Event] = []
        for element in measure:
            try:
                if element.tag == "attributes":
                    self._set(element)
                elif element.tag in ("backup", "forward"):
                    ticks = self._ticks(element)
                    now = max(0, now + (ticks if element.tag == "forward" else -ticks))
                elif element.tag == "note" and element.find("grace") is None:
                    event = self._event(element)
                    if element.find("chord") is not None and latest:
                        if (event[0] or 0) > (latest[-1][0] or 0):
                            flags = event[3] | latest[-1][3] & BREATH
                            latest[-1] = (event[0], event[1], latest[-1][2], flags)
                    elif event[2]:
                        voice = (element.findtext("voice") or "1").strip()
                        while stops.get(voice, 0) > now + _NEAR:  # Two voices under one number.
                            voice += "+"
                            refuse_if_too_wide(len(voice))
                        staff_of.setdefault(voice, (element.findtext("staff") or "1").strip())
                        latest = layers.setdefault(voice, [])
                        if (gap := now - stops.get(voice, 0)) > _NEAR:
                            latest.append((None, 0, gap, 0))
                        latest.append(event)
                        stops[voice] = now = now + event[2]
                    if latest and any(part.tag in _BREATHS for part in element.iter()):
                        latest[-1] = flagged(latest[-1], BREATH)
            except InputError as error:
                raise InputError(error.message, line=error.line or line_of(element)) from None
            longest = max(longest, now)
        by_staff: dict[str, dict[str, list[Event]]] = defaultdict(dict)
        for voice, events in layers.items():
            gap = longest - stops[voice]
            by_staff[staff_of[voice]][voice] = events + [(None, 0, gap, 0)] * (gap > _NEAR)
        return by_staff

    def _set(self, attributes: Element) -> None:
        for element in attributes:
            if element.tag == "divisions":
                self._divisions = number(element.text, element)
                if self._divisions <= 0:
                    raise InputError("<divisions> must be more than 0")
            elif element.tag == "time":
                beats = re.findall(r"\d{1,3}", element.findtext("beats", ""), re.ASCII)
                unit = re.findall(r"\d{1,3}", element.findtext("beat-type", ""), re.ASCII)
                self._metre = checked_metre(sum(map(int, beats)), int(unit[0])) if unit else None
            elif element.tag == "key":
                signature = max(-12, min(12, int(number(element.findtext("fifths"), element, 0))))
                self._key = Key.of_mode(signature, text_of(element.find("mode")).lower())
            elif element.tag == "clef" and element.get("number", "1") == "1":
                self._is_drum = text_of(element.find("sign")) == "percussion"
            elif element.tag == "transpose":
                semitones = int(number(element.findtext("chromatic"), element, 0))
                semitones += 12 * int(number(element.findtext("octave-change"), element, 0))
                self._shift = semitones, steps_spanned(semitones)

    def _ticks(self, element: Element) -> int:
        quarters = number(element.findtext("duration"), element, 0) / self._divisions
        ticks = scaled(QUARTER // 960, max(1, round(quarters * 960)), 1) if quarters > 0 else 0
        return int(quarters * QUARTER) if ticks and (quarters * QUARTER).denominator == 1 else ticks

    def _event(self, note: Element) -> Event:
        ticks = self._ticks(note)
        # <duration> is rounded where <divisions> cannot express a tuplet; the note's shape is not.
        if written := _TYPE_TICKS.get(text_of(note.find("type"))):
            written = dotted(written, len(note.findall("dot")))
            for ratio in note.iterfind("time-modification"):
                normal, actual = (
                    int(number(ratio.findtext(f"{n}-notes"), ratio, 1))
                    for n in ("normal", "actual")
                )
                written = written * normal // actual if actual > 0 else 0
            if (
                abs(written - ticks) * self._divisions < QUARTER
                and 8 * abs(written - ticks) < ticks
            ):
                ticks = written
        pitch = note.find("pitch")
        if pitch is None or note.find("cue") is not None:
            return None, 0, ticks, 0
        letter = text_of(pitch.find("step")).upper()
        if len(letter) != 1 or letter not in LETTERS:
            raise InputError(f"<step> is {letter[:20]!r}, and should be one of A to G")
        step = 7 * (int(number(pitch.findtext("octave"), pitch)) + 1) + LETTERS.index(letter)
        alteration = number(pitch.findtext("alter"), pitch, 0)
        if alteration.denominator != 1:
            self._reading.warn(MICROTONE, line_of(note))
        ties = [*note.iterfind("tie"), *note.iterfind("notations/tied")]
        flags = TIED if any(tie.get("type") in ("start", "continue") for tie in ties) else 0
        event = natural_pitch(step) + nearest_semitone(alteration), step, ticks, flags
        return transposed(event, *self._shift)

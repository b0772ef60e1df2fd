"""Which parts a MIDI file itself puts forward as its melody, by their names or by its lyrics."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

from tunesift.readers.midi.events import Part, Performance, PlayedNote


def _words(whole: str, anywhere: str) -> re.Pattern[str]:
    """Scripts that have no spaces are matched within a word."""
    return re.compile(rf"\b(?:{whole})\b|{anywhere}")


_MELODY = _words(
    r"(?:haupt|main|lead|vocal)?melod(?:y|i(?!c|on|um))\w*|melo?|melod|meloodia|dallam|ezgi|cantus"
    r"|мелоди\w*|мелоді\w*|μελωδια|^(?:main |the )?(?:tune|theme|thema|tema)(?: \d+)?$",
    "メロ|旋律|멜로디|주선율",
)
_VOCAL = _words(
    r"(?:lead|main|ld)?(?:vo[ck]al\w*|vox|vocs?)|vo|voice|voix|voce|voz|(?:lead)?gesang\w*"
    r"|singstimme|zang|sang|sing(?:er|ing)?|cant(?:o|ante)|chant(?:eur|euse)?"
    r"|laulu|spiew|zpev|wokal|enek|lyrics?|^sopran[oe]?$|вокал|голос",
    "ボーカル|ヴォーカル|人声|人聲|主唱|歌|보컬",
)
# With an instrument's name, Lead is one that plays solos, or a sound of General MIDI.
_LEAD = re.compile(r"(?:(?:main|solo|track|trk|\d+) )*lead(?: (?:line|part|track|sheet|\d+))*")
_SUPPORT = _words(
    r"back\w*|b(?:ac)?kg?|bgv?|bkgd|bvs?|b vo\w*|harm\w*|armoni\w*|counter\w*|cntr|contr[aeo]\w*"
    r"|gegen\w*|neben\w*|tegen\w*|begleit\w*|acc?omp\w*|descant|sub|second\w*|segunda|zweite|nd"
    r"|choir|chor|coros?|cori|choeurs?|chœurs?|koor|[oa]+hs?|synth? vo\w+|echo|delay|doubl\w*"
    r"|bass|drums?|бэк|подголос\w*",
    "サブ|ハモ|コーラス|裏|副|対旋律|伴|和声|和聲|코러스",
)
# Notation programs number the lines of any score so.
_NUMBERED_VOICE = re.compile(r"(?:voice|voix|voce|voz) \d+")
_LATER = re.compile(r"\b(?:[2-9]|ii|iii)$")

_FEWEST_SYLLABLES = 4
_SYLLABLE_SLACK = 0.13  # In quarter notes.
_LEAST_SHARE = 0.1  # Of the time for which the fullest part sounds.


def _name_weight(name: str) -> int:
    """Below 0 if it names an accompaniment."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced.casefold()))
    plain = " ".join(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", bare)))
    if _SUPPORT.search(plain):
        return -1
    if _NUMBERED_VOICE.fullmatch(plain):
        return 1
    is_later = bool(_LATER.search(plain))
    if _MELODY.search(plain):
        return 8 - is_later
    if _VOCAL.search(plain):
        return 5 - is_later + bool(re.search("lead|main|solo", plain))
    return 3 - is_later if _LEAD.fullmatch(plain) else 0


def _lyric_fit(part: Part, line: Sequence[PlayedNote], performance: Performance) -> float:
    """How well the syllables and the notes begin together; 0 unless most do."""
    syllables = performance.syllables.get(part.track)
    is_own = syllables is not None
    syllables = syllables or performance.syllables.get(None, [])
    if len(syllables) < (2 if is_own else _FEWEST_SYLLABLES):
        return 0.0
    slack = _SYLLABLE_SLACK * performance.ticks_per_quarter
    nearest = (bisect_left(syllables, note.start - slack) for note in line)
    sung = len(
        {
            place
            for place, note in zip(nearest, line, strict=True)
            if place < len(syllables) and syllables[place] <= note.start + slack
        }
    )
    if sung < 0.7 * len(syllables) or not (is_own or 2 * sung >= len(line)):
        return 0.0
    return sung / (len(syllables) + len(line) - sung)


def likeliest_parts(
    performance: Performance, lines: Sequence[Sequence[PlayedNote]], names: Sequence[Sequence[str]]
) -> list[int]:
    """The positions of those with the best claim; of all, if none has any."""
    parts = performance.parts
    sounding = [sum(max(note.stop - note.start, 1) for note in line) for line in lines]
    pitched = [n for n, part in enumerate(parts) if not part.is_drum]
    least = _LEAST_SHARE * max((sounding[n] for n in pitched), default=0)
    weights = {
        n: next(filter(None, map(_name_weight, names[n])), 0)
        for n in pitched
        if sounding[n] >= least
    }
    fits = {n: _lyric_fit(parts[n], lines[n], performance) for n in weights if weights[n] >= 0}
    best_fit = max(fits.values(), default=0)
    for n, fit in fits.items():
        weights[n] += 7 * (fit > 0.95 * best_fit)
    best = max(weights.values(), default=0)
    return [n for n in weights if weights[n] == best] if best > 0 else list(range(len(parts)))

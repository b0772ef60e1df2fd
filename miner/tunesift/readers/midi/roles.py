"""Which parts a MIDI file itself puts forward as its melody, by its lyrics or by their names."""

from bisect import bisect_left
from collections.abc import Sequence

from tunesift.readers.midi.events import Part, Performance, PlayedNote
from tunesift.readers.part_names import name_weight

_FEWEST_SYLLABLES = 4
SYLLABLE_SLACK = 0.13  # In quarter notes.
_LEAST_SHARE = 0.1  # Of the time for which the fullest part sounds.
_MOST_TEXTS = 16  # Tracks with words; each is tried on every part.
_AS_GOOD = 0.9  # Of the best fit.


def lyric_fit(
    syllables: Sequence[int], line: Sequence[PlayedNote], quarter: int, *, is_own: bool
) -> float:
    """How well the syllables and the notes begin together; 0 unless most do. The syllables are a
    part's own if they lie in its track."""
    if len(syllables) < (2 if is_own else _FEWEST_SYLLABLES):
        return 0.0
    slack = SYLLABLE_SLACK * quarter
    # Often only the first verse has its words.
    starts = [n.start for n in line if syllables[0] - slack <= n.start <= syllables[-1] + slack]
    nearest = ((bisect_left(syllables, start - slack), start) for start in starts)
    sung = len({n for n, start in nearest if n < len(syllables) and syllables[n] <= start + slack})
    if sung < 0.7 * len(syllables) or not (is_own or 3 * sung >= len(starts)):
        return 0.0
    return sung / (len(syllables) + len(starts) - sung)


def _sung_parts(
    performance: Performance, lines: Sequence[Sequence[PlayedNote]], weights: dict[int, int]
) -> list[int]:
    """The weighted parts that have the words in their track, or keep in step with another's."""
    parts, quarter = performance.parts, performance.ticks_per_quarter
    most = max(map(len, performance.syllables.values()), default=0)
    # A few words in a track are a chorus's, or a remark.
    texts = [
        (track, [*own]) for track, own in performance.syllables.items() if 2 * len(own) >= most
    ]
    sung: list[int] = []
    for track, syllables in texts[:_MOST_TEXTS]:
        own = [n for n in weights if parts[n].track == track]
        fits = {n: lyric_fit(syllables, lines[n], quarter, is_own=True) for n in own}
        # Programs also leave the words in the first track, whatever that plays.
        if not any(fits[n] and (_is_one_line(parts[n], lines[n]) or weights[n] > 0) for n in own):
            others = (n for n in weights if n not in fits and weights[n] >= 0)
            fits |= {n: lyric_fit(syllables, lines[n], quarter, is_own=False) for n in others}
        best = max(fits.values(), default=0)
        sung += [n for n, fit in fits.items() if fit > _AS_GOOD * best or (fit and weights[n] > 0)]
    return sung


def _is_one_line(part: Part, line: Sequence[PlayedNote]) -> bool:
    return len(line) >= 0.9 * len(part.notes)


def likeliest_parts(
    performance: Performance, lines: Sequence[Sequence[PlayedNote]], names: Sequence[Sequence[str]]
) -> list[int]:
    """The positions of the parts with the best claim to the melody; of all, if none has any."""
    parts = performance.parts
    pitched = [n for n, part in enumerate(parts) if not part.is_drum]
    weights = {n: next(filter(None, map(name_weight, names[n])), 0) for n in pitched}
    if sung := _sung_parts(performance, lines, weights):
        # An accompaniment may double the singer's rhythm, but it does so in chords.
        claims = {n: (weights[n], _is_one_line(parts[n], lines[n])) for n in sung}
        best_claim = max(claims.values())
        return [n for n in sorted(claims) if claims[n] == best_claim]
    sounding = [sum(max(note.stop - note.start, 1) for note in line) for line in lines]
    least = _LEAST_SHARE * max((sounding[n] for n in pitched), default=0)
    weights = {n: weight for n, weight in weights.items() if sounding[n] >= least}
    best = max(weights.values(), default=0)
    return [n for n in weights if weights[n] == best] if best > 0 else list(range(len(parts)))

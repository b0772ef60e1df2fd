"""A motif's picture. It is never made up, but cut from a tune: the commonest form in a class."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from tunesift.model.labels.dimension import Dimension
from tunesift.model.melody.examples import beat_words, note_name, note_values, perde_names
from tunesift.model.melody.matcher import FeaturesIn, Matcher
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.mixed_words import short_words
from tunesift.model.melody.own_forms import OwnForms, free_notes, shows, tonic_of
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.tuning import pitch_at
from tunesift.model.melody.viewpoints import metric_position
from tunesift.model.results.finding import Finding
from tunesift.pages.notation.bars import (
    pitch_bars,
    played_bars,
    signatures,
    with_accidentals,
    worded,
)
from tunesift.pages.notation.drawing import Drawing, together
from tunesift.pages.notation.engraver import engraved, in_worker
from tunesift.pages.notation.lines import CUT
from tunesift.pages.notation.mei import Sheet
from tunesift.pages.notation.sound import Sound, sound_of
from tunesift.pages.notation.tikz import tikz_of
from tunesift.pages.scores import cut_to, sheet_of
from tunesift.prose.words import counted
from tunesift.support.memo import Memo

_DRUM_PITCH, _EVEN_SECONDS = 71, 0.4
_SETTINGS_SAMPLE = 60  # Tunes.
_KEPT_MELODIES = 20_000
_MOST_CONTEXT = 32  # Notes.


@dataclass(frozen=True)
class Example:
    """Some `notes` of a melody. Of the `among` tunes with the motif, `having` have this form. Those
    are of the class if it `is_inside`.

    A motif of pitch is shown without stems, and one of rhythm on a single line, in whole bars. A
    mixed one has what it fixes under each note, and a cross for a note that is free.
    """

    pattern: Pattern
    tune: str
    melody: Melody
    notes: range
    having: int
    among: int
    is_inside: bool
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)

    @property
    def shows_pitch(self) -> bool:
        return shows(self.pattern)[0]

    @property
    def shows_rhythm(self) -> bool:
        return shows(self.pattern)[1]

    @cached_property
    def has_whole_bars(self) -> bool:
        """Whether it is a rhythm that stands, shaded, in its bars. One in free metre has none."""
        melody = self.melody
        if self.shows_pitch or melody.bars_from == "unknown" or not melody.metre:
            return False
        first, last = (melody.bar_notes()[melody.bar_index(self.notes[end])] for end in (0, -1))
        return last.stop - first.start - len(self.notes) <= _MOST_CONTEXT

    @property
    def sound(self) -> Sound:
        sound, count = sound_of(self.melody, self.notes), len(self.notes)
        if not self.shows_rhythm:
            return Sound(_EVEN_SECONDS, "", 0, sound.pitches, tuple(range(count)), (1,) * count)
        return sound if self.shows_pitch else sound._replace(pitches=(_DRUM_PITCH,) * count)

    @cached_property
    def drawing(self) -> Drawing | None:
        return self.memo(in_worker, _drawn, self.pattern, self.melody, self.notes)

    def sheet(self) -> Sheet:
        melody = self.melody
        if self.shows_rhythm:
            bars = cut_to(played_bars(melody), self.notes, is_whole=self.has_whole_bars)
        else:
            whole = cut_to(pitch_bars(melody), self.notes)
            symbols = tuple(symbol for bar in whole for symbol in bar.symbols)
            bars = [whole[0]._replace(symbols=symbols, signs=frozenset([CUT]))]
        line = [with_accidentals(bar._replace(number=0)) for bar in bars]
        laid = zip(self.notes[self.pattern.notes_before :], self.pattern.steps, strict=True)
        # Without brackets, one note's words would run into the next one's.
        words = {n: [f"({own})" for own in short_words(s)] for n, s in laid if self.pattern.mixed}
        return replace(
            sheet_of(melody, [worded(line, words)]),
            shows_pitch=self.shows_pitch,
            shows_rhythm=self.shows_rhythm,
            slurs=(),
            shaded=self.notes if self.has_whole_bars else (),
            crossed=free_notes(self.pattern, self.notes),
        )

    @property
    def words(self) -> str:
        """Names all that is drawn."""
        melody, parts = self.melody, []
        if self.shows_pitch:
            steps = [s.step for bar in cut_to(pitch_bars(melody), self.notes) for s in bar.symbols]
            grid, places = melody.tuning
            spelt = zip(places[self.notes.start :], steps, strict=False)
            names = " ".join(note_name(pitch_at(own, grid), step, grid) for own, step in spelt)
            names += perde_names(melody, self.notes)
            tonic = tonic_of(self.pattern, melody, self.notes)
            parts.append(names + (tonic and f", where the tonic is {tonic}"))
        if self.shows_rhythm:
            metre = melody.each_bar(melody.metres)[melody.bar_index(self.notes[0])]
            beats = metric_position(melody)
            place = f", from {beat_words(beats[self.notes[0]])} in {metre}" if beats else ""
            parts.append(note_values(melody.durations[self.notes.start : self.notes.stop]) + place)
        return "; ".join(parts)

    def caption(self, class_label: str) -> str:
        where = class_label if self.is_inside else "the other classes"
        tunes = f"the {counted(self.among, 'tune')}"
        share = (
            f"in {self.having:,} of {tunes} with the motif" if self.among > 1 else "its only one"
        )
        fixed = (
            " Only what stands under a note is fixed, and a cross is any note."
            if self.pattern.mixed
            else ""
        )
        fixed += " The motif is shaded." if self.has_whole_bars else ""
        return f"Example: {self.words}. This is its commonest form in {where} ({share}).{fixed}"


def _drawn(pattern: Pattern, melody: Melody, notes: range) -> Drawing:
    return together(engraved(Example(pattern, "", melody, notes, 1, 1, is_inside=True).sheet()))


def _starts(pattern: Pattern, melody: Melody) -> list[int]:
    return [*map(int, Matcher.of_melodies({"": melody}).occurrences(pattern).get("", ()))]


def latex_picture(example: Example | None, class_label: str) -> tuple[str, str] | None:
    if example and example.drawing:
        return tikz_of(example.drawing), example.caption(class_label)
    return None


class Examples:
    """Finds motifs in tunes, to picture them."""

    def __init__(
        self, melody_of: Callable[[str], Melody], features_in: FeaturesIn, memo: Memo | None = None
    ) -> None:
        self._memo = memo or Memo()
        self.melody, self._features_in = lru_cache(_KEPT_MELODIES)(melody_of), features_in

    def occurrences(self, pattern: Pattern, tune: str) -> list[range]:
        melody = self.melody(tune)
        return [pattern.notes(melody, start) for start in self._memo(_starts, pattern, melody)]

    def in_dimension(self, finding: Finding, dimension: Dimension) -> Example | None:
        number = [own.iri for own in dimension.classes].index(finding.class_iri)
        is_inside = bool(finding.in_class)
        side = [t for t, own in dimension.members.items() if (number in own) == is_inside]
        return self.commonest(finding.motif, side, is_inside=is_inside)

    def commonest(
        self, pattern: Pattern, side: Iterable[str], *, is_inside: bool
    ) -> Example | None:
        """A motif's commonest form in some tunes: a class's or, if it has none, the others. A run
        of phrases fixes no notes, and so has no example."""
        if pattern.is_per_phrase:
            return None
        tunes = sorted(side)
        name = "commonest", pattern, "\n".join(tunes)
        if not (found := self._memo.derived(name, lambda: self._commonest(pattern, tunes))):
            return None
        tune, start, stop, having, among = found
        return Example(
            pattern,
            tune,
            self.melody(tune),
            range(start, stop),
            having,
            among,
            is_inside,
            self._memo,
        )

    def _commonest(
        self, pattern: Pattern, tunes: list[str]
    ) -> tuple[str, int, int, int, int] | None:
        ((_, rows, starts),) = Matcher(tunes, self._features_in).places([pattern])
        if not len(rows):
            return None
        places = OwnForms(tunes, self._features_in).commonest(pattern, rows, starts)
        sampled = places[:: len(places) // _SETTINGS_SAMPLE + 1]
        some = [
            (tunes[row], pattern.notes(self.melody(tunes[row]), start))
            for row, start in zip(rows[sampled].tolist(), starts[sampled].tolist(), strict=True)
        ]
        settings = [_setting(pattern, self.melody(tune), notes) for tune, notes in some]
        tune, notes = some[settings.index(Counter(settings).most_common(1)[0][0])]
        return tune, notes.start, notes.stop, len(places), len({*rows.tolist()})


@lru_cache(maxsize=65536)
def _in_quarters(ticks: tuple[int, ...], ticks_per_quarter: int) -> str:
    return " ".join(str(Fraction(length, ticks_per_quarter)) for length in ticks)


def _setting(pattern: Pattern, melody: Melody, notes: range) -> Hashable:
    """What else a picture shows: the key and the spelling; the metre, bar lines and rests."""
    pitch, rhythm = shows(pattern)
    part, bar = slice(notes.start, notes.stop), melody.bar_index(notes[0])
    downbeat = melody.downbeats()[bar] if rhythm else 0
    times = tuple([onset - downbeat for onset in melody.onsets[part]])
    return (
        pitch and (signatures(melody)[bar], melody.steps[part]),
        rhythm
        and (melody.each_bar(melody.metres)[bar], _in_quarters(times, melody.ticks_per_quarter)),
    )

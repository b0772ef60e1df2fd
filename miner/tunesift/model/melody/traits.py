"""Traits: measures of a whole tune. To add one, write one function under `@_trait`.

Its docstring is what users read of it. It gives None for a tune that lacks what it needs. The
decorator takes the words for a higher and a lower value, and for a value with its unit; or, for a
trait of names, the words for having one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import log2
from operator import eq, sub
from typing import TypeAlias

from tunesift.model.melody.beats import has_beat, metred_bars
from tunesift.model.melody.examples import perde_names, spelt_names, without_octave
from tunesift.model.melody.lyrics import SYLLABLE, UNSUNG
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.phrase_shapes import arch_of, form_letters, phrase_pitches
from tunesift.model.melody.pitch import name_of_fifths
from tunesift.model.melody.tuning import degree_name, is_microtonal, tonic_place
from tunesift.model.melody.viewpoints import interval

Value: TypeAlias = float | str
Measure: TypeAlias = Callable[[Melody], Value | None]
# Each trait's value for the tunes that have one, by id.
TraitValues: TypeAlias = Mapping[str, Mapping[str, Value]]

_DECIMALS = 4
_SCALE_SIZES = {5: "pentatonic", 6: "hexatonic", 7: "heptatonic"}
_OF_SHEET = " (sheet)"


@dataclass(frozen=True, slots=True)
class Trait:
    name: str
    meaning: str
    measure: Measure
    words: tuple[str, ...]
    reads_phrases: bool
    reads_tonic: bool
    reads_metre: bool
    reads_words: bool

    def value(self, melody: Melody) -> Value | None:
        """Rounded, so that what is stored is what was tested."""
        value = self.measure(melody)
        return round(value, _DECIMALS) + 0 if isinstance(value, float) else value


TRAITS: dict[str, Trait] = {}


def _trait(
    *words: str, phrases: bool = False, tonic: bool = False, metre: bool = False, sung: bool = False
) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        name = measure.__name__.strip("_").replace("_", "-")
        meaning = " ".join((measure.__doc__ or "").split())
        TRAITS[name] = Trait(name, meaning, measure, words, phrases, tonic, metre, sung)
        return measure

    return register


def trait_values(melodies: Mapping[str, Melody], names: Iterable[str] = TRAITS) -> TraitValues:
    values: dict[str, dict[str, Value]] = {name: {} for name in names}
    for tune, melody in melodies.items():
        for name, own in values.items():
            if (value := TRAITS[name].value(melody)) is not None:
                own[tune] = value
    return values


def trait_of_column(column: str) -> str:
    """A column does not take the place of a trait, or of a part of the melody, with its name."""
    return column + _OF_SHEET * (column in (*TRAITS, "phrases", "sections"))


def column_of(trait: str) -> str:
    return trait.removesuffix(_OF_SHEET)


def _mean(numbers: Iterable[float]) -> float | None:
    own = list(numbers)
    return sum(own) / len(own) if own else None


def _sizes(melody: Melody) -> Iterable[int]:
    return map(abs, map(sub, melody.pitches[1:], melody.pitches))


def _height(melody: Melody, note: int) -> float | None:
    low, high = min(melody.pitches), max(melody.pitches)
    return (melody.pitches[note] - low) / (high - low) if high > low else None


@_trait("wider range", "narrower range", "{} semitones")
def range_(melody: Melody) -> int:
    """Semitones from the lowest note to the highest."""
    return max(melody.pitches) - min(melody.pitches)


@_trait("higher first note", "lower first note", "{}% up the range")
def first_note(melody: Melody) -> float | None:
    """The first note's height within the range, from 0 (the lowest) to 1."""
    return _height(melody, 0)


@_trait("higher last note", "lower last note", "{}% up the range")
def last_note(melody: Melody) -> float | None:
    """The last note's height within the range, from 0 (the lowest) to 1."""
    return _height(melody, -1)


@_trait("ends on degree {}", tonic=True)
def last_degree(melody: Melody) -> str | None:
    """The scale degree of the last note."""
    if (tonic := melody.tonics()[melody.bar_index(-1)]) is None:
        return None
    tuning = melody.tuning
    return degree_name(tuning.places[-1] - tonic_place(tuning, melody.pitches, tonic), tuning.grid)


@_trait("ends on {}")
def final(melody: Melody) -> str | None:
    """The last note of a chant or makam, whose written pitch belongs to its mode."""
    if not melody.is_modal:
        return None
    if melody.lacks_rhythm and (tonic := melody.tonics()[-1]) is not None:
        return name_of_fifths(tonic, sharp="♯", flat="♭")  # A psalm verse may follow it.
    perde = perde_names(melody, range(len(melody) - 1, len(melody))).strip(" ()")
    return perde or without_octave(spelt_names(melody, len(melody), len(melody) - 1)[0])


@_trait("more fall from first note to last", "less fall from first note to last", "{} semitones")
def descent(melody: Melody) -> int:
    """Semitones by which the last note lies below the first."""
    return melody.pitches[0] - melody.pitches[-1]


@_trait("more different notes", "fewer different notes", "{} to the octave")
def pitch_classes(melody: Melody) -> int:
    """How many different notes it uses, whatever their octaves."""
    grid, places = melody.tuning
    return len({place % grid for place in set(places)})


@_trait("has a scale that is {}")
def scale_type(melody: Melody) -> str:
    """By the notes that it uses, whatever the tonic. Pentatonic is five with no semitone among
    them, and diatonic the seven of a major scale. A scale with microtones is named apart."""
    grid, places = melody.tuning
    count = len({place % grid for place in set(places)})
    size = _SCALE_SIZES.get(count, "under five notes" if count < 5 else "over seven notes")
    if melody.cents and any(map(is_microtonal, {*(interval(melody) or ())})):
        return f"{size} with microtones"
    used = {pitch % 12 for pitch in set(melody.pitches)}
    if count == 5 and any((note + 1) % 12 in used for note in used):
        return "pentatonic with semitones"
    if count == 7:
        fifths = sum((note + 7) % 12 in used for note in used)
        return "diatonic" if fifths == 6 else "other heptatonic"
    return size


@_trait("more repeated notes", "fewer repeated notes", "{}% of intervals")
def repeats(melody: Melody) -> float | None:
    """The share of intervals that repeat a pitch."""
    return _mean(map(eq, melody.tuning.places[1:], melody.tuning.places))


@_trait("more steps", "fewer steps", "{}% of intervals")
def steps(melody: Melody) -> float | None:
    """The share of intervals of one or two semitones."""
    return _mean(map((1, 2).__contains__, _sizes(melody)))


@_trait("more leaps", "fewer leaps", "{}% of intervals")
def leaps(melody: Melody) -> float | None:
    """The share of intervals of three semitones or more."""
    return _mean(map((2).__lt__, _sizes(melody)))


@_trait("wider intervals", "narrower intervals", "{} semitones")
def interval_size(melody: Melody) -> float | None:
    """The mean interval, in semitones up or down."""
    return _mean(_sizes(melody))


@_trait("higher in the middle", "lower in the middle", "an arch of {} semitones")
def arch(melody: Melody) -> float | None:
    """Semitones by which the middle third of its notes lies above the outer thirds, on average."""
    if not (third := len(melody) // 3):
        return None
    middle, outer = melody.pitches[third:-third], melody.pitches[:third] + melody.pitches[-third:]
    return sum(middle) / len(middle) - sum(outer) / len(outer)


@_trait("more arched phrases", "less arched phrases", "{} semitones", phrases=True)
def phrase_arch(melody: Melody) -> float | None:
    """Semitones by which a phrase's inner notes lie above its first and last, on average. Above 0
    is the melodic arch of Huron (1996)."""
    return _mean(own for own in map(arch_of, phrase_pitches(melody)) if own is not None)


@_trait("more varied note values", "less varied note values", "{} bits")
def rhythmic_variety(melody: Melody) -> float | None:
    """The entropy of its note values, in bits: 0 for one value, 1 for two in equal shares."""
    if melody.is_off_beat:
        return None
    return sum(n * log2(len(melody) / n) for n in Counter(melody.lengths).values()) / len(melody)


@_trait("more uneven rhythm", "more even rhythm", "an nPVI of {}")
def rhythmic_contrast(melody: Melody) -> float | None:
    """How much neighbouring notes differ in length: the nPVI, from 0 to 200."""
    if melody.is_off_beat:
        return None
    return _mean([200 * abs(a - b) / (a + b) for a, b in pairwise(melody.lengths)])


@_trait("more syncopation", "less syncopation", "{}% of notes", metre=True)
def syncopation(melody: Melody) -> float | None:
    """The share of notes that are held over a beat that is stronger than the place where they
    begin."""
    if not has_beat(melody):
        return None
    count = 0
    for notes, downbeat, scale, levels in metred_bars(melody):
        for note in notes:
            start, length = melody.onsets[note] * scale - downbeat, melody.lengths[note] * scale
            for level in levels:
                if start % level and start % level + length > level:
                    count += 1
                    break
    return count / len(melody)


@_trait("more changes of metre", "fewer changes of metre", "{}% of bar lines", metre=True)
def metre_changes(melody: Melody) -> float | None:
    """The share of bar lines at which the metre changes."""
    if melody.is_off_beat or not all(melody.each_bar(melody.metres)):
        return None
    return _mean(before != after for before, after in pairwise(melody.each_bar(melody.metres)))


@_trait("more notes to a syllable", "fewer notes to a syllable", "{} notes", sung=True)
def notes_per_syllable(melody: Melody) -> float | None:
    """The mean number of notes that a syllable is sung to."""
    syllables = sum(own >= SYLLABLE for own in melody.boundaries)
    return (len(melody) - melody.boundaries.count(UNSUNG)) / syllables if syllables else None


@_trait("more phrases", "fewer phrases", phrases=True)
def phrase_count(melody: Melody) -> int:
    """How many phrases it has, as played."""
    return len(melody.phrase_notes())


@_trait("longer phrases", "shorter phrases", "{} notes", phrases=True)
def phrase_length(melody: Melody) -> float:
    """The mean number of notes in a phrase."""
    return len(melody) / len(melody.phrase_notes())


@_trait("has the form {}", phrases=True)
def form(melody: Melody) -> str:
    """Its phrases as letters, as in AABA. Those with 70% of their pitches alike share one."""
    return "".join(form_letters(melody))

"""A motif in a musician's words."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from math import lcm
from operator import mul
from typing import TypeVar

from tunesift.model.melody.examples import note_values, of_positions, pitch_name
from tunesift.model.melody.perdes import STEP_NAMES
from tunesift.model.melody.tuning import degree_parts
from tunesift.model.melody.viewpoint import (
    END,
    PHRASE_END,
    PHRASE_START,
    START,
    WORD_END,
    WORD_START,
    FeatureRun,
    Viewpoint,
)

Repeated = TypeVar("Repeated")
_INTERVALS = (
    *("a semitone", "a tone", "a minor third", "a major third", "a fourth", "a tritone", "a fifth"),
    *("a minor sixth", "a major sixth", "a minor seventh", "a major seventh", "an octave"),
)
_QUARTER_TONE_STEPS = {
    "0.5": "a quarter tone",
    "1.5": "three quarters of a tone",
    "3.5": "a neutral third",
    "8.5": "a neutral sixth",
    "10.5": "a neutral seventh",
}
_OFFSETS = {"0.5": "a quarter tone", "1c": "a comma", "2c": "two commas"}
_BOUNDARIES = {
    "word": "at a word's start",
    "syllable": "at a later syllable's start",
    "neume": "at a later neume's start",
    "within": "within a syllable",
    "unsung": "with no words",
}
_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SHAPES = {Fraction(2): "", Fraction(3): "dotted"}
_RATIOS = {
    "2": "twice as long",
    "3": "three times as long",
    "4": "four times as long",
    "1/2": "half as long",
    "1/3": "a third as long",
    "2/3": "two thirds as long",
    "1/4": "a quarter as long",
    "3/4": "three quarters as long",
    "3/2": "half as long again",
    "4/3": "four thirds as long",
}
BEATS = {"strong": "on the downbeat", "weak": "on a later beat", "off": "off the beat"}
_RHYTHM = "duration-ratio"
_MOST_STEPS = 7  # To name, where a run of equal ones counts as one.
PLACES = {
    START: "at the start of the tune",
    END: "at the end of the tune",
    PHRASE_START: "at the start of a phrase",
    PHRASE_END: "at the end of a phrase",
    WORD_START: "at the start of a word",
    WORD_END: "at the end of a word",
}
VERBS = {
    "": ("has", "goes"),
    START: ("opens on", "opens by going"),
    END: ("ends on", "ends by going"),
    PHRASE_START: ("opens a phrase on", "opens a phrase by going"),
    PHRASE_END: ("ends a phrase on", "ends a phrase by going"),
    WORD_START: ("opens a word on", "opens a word by going"),
    WORD_END: ("ends a word on", "ends a word by going"),
}


def number_word(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _runs(values: Sequence[Repeated]) -> list[tuple[Repeated, int]]:
    return [(value, len(list(run))) for value, run in groupby(values)]


def _times(count: int) -> str:
    return {1: "", 2: " twice"}.get(count, f" {number_word(count)} times")


def _semitones(size: str) -> str:
    if size.endswith("c"):
        name = STEP_NAMES.get(int(size[:-1]))
        return "a comma" if size == "1c" else f"{size[:-1]} commas" + (f" ({name})" if name else "")
    if size.endswith(".5"):
        return _QUARTER_TONE_STEPS.get(size, f"{size[:-2]}½ semitones")
    return _INTERVALS[int(size) - 1] if int(size) <= 12 else f"{size} semitones"


def _steps(size: Callable[[str], str]) -> Callable[[FeatureRun], str]:
    def step(feature: str, count: int) -> str:
        if feature == "0":
            return f"the same note{_times(count + 1)}"
        move = f"{'up' if feature[0] == '+' else 'down'} {size(feature[1:])}"
        return f"{_times(count)} {move}".strip()

    def words(pattern: FeatureRun) -> str:
        runs = _runs(pattern)
        named = runs if len(runs) <= _MOST_STEPS else runs[: _MOST_STEPS - 2]
        more = len(pattern) - sum(count for _, count in named)
        steps = [step(*run) for run in named]
        return ", ".join([*steps, f"and {number_word(more)} more notes"] if more else steps)

    return words


def _contour(pattern: FeatureRun) -> str:
    if pattern == ("0",) * len(pattern):
        return f"the same note{_times(len(pattern) + 1)}"
    names = {"+": "up", "-": "down", "0": "level"}
    runs = _runs([names[feature] for feature in pattern])
    return "–".join("–".join([way] * n) if n < 4 else f"{way}{_times(n)}" for way, n in runs)


def _lengths(pattern: FeatureRun) -> list[Fraction]:
    ratios = (Fraction(ratio.replace(":", "/")) for ratio in pattern)
    return list(accumulate(ratios, mul, initial=Fraction(1)))


def _simple_rhythm(pattern: FeatureRun, noun: str = "") -> str:
    """A rhythm's name, if it has one. A long note is twice a short one or, if dotted, three times.
    A `noun` goes before a shape such as long–short."""
    lengths = _lengths(pattern)
    distinct, counts = sorted({*lengths}), [count for _, count in _runs(lengths)]
    if len(distinct) == 1:
        return f"{number_word(len(lengths))} notes of equal length"
    if len(distinct) > 2 or (factor := distinct[1] / distinct[0]) not in _SHAPES:
        return ""
    names = ["short" if length == distinct[0] else "long" for length in lengths]
    if max(counts) > 2:
        is_run = factor == 2 and names[0] == "long" and counts == [1, len(names) - 2, 1]
        return f"a run of {number_word(counts[1])} short notes between long ones" if is_run else ""
    shape = "–".join(names)
    if len(counts) == len(names) > _MOST_STEPS - 2:
        shape = f"{names[0]}–{names[1]}{_times(len(names) // 2)}"
        shape += f", then {names[0]}" * (len(names) % 2)
    return " ".join(filter(None, [noun and "the", _SHAPES[factor], noun, shape]))


def _rhythm_by_ratios(pattern: FeatureRun) -> str:
    runs = _runs(_lengths(pattern))
    if runs[3:]:
        unit = lcm(*(length.denominator for length, _ in runs))
        sizes = [f"{number_word(n)} of " * (n > 1) + str(length * unit) for length, n in runs]
        return f"notes of the lengths {', '.join(sizes)}"
    first = f"{number_word(runs[0][1])} equal notes" if runs[0][1] > 1 else "a note"
    later = (
        f"{f'{number_word(count)} notes' if count > 1 else 'one'} {as_long(length / before)}"
        for (before, _), (length, count) in pairwise(runs)
    )
    return ", then ".join([first, *later])


def as_long(ratio: Fraction) -> str:
    return _RATIOS.get(str(ratio), f"{ratio}{' times' * (ratio > 1)} as long")


def _degrees(pattern: FeatureRun) -> str:
    if len({*pattern}) > 1:
        plain = [degree_parts(own)[0] for own in pattern]
        words = [degree_words(own) for own in dict.fromkeys(pattern) if degree_parts(own)[1]]
        # A last note's bracket would seem to be about them all.
        if words and len({*plain}) == len({*pattern}):
            offsets = ", ".join(own.replace("(", "").removesuffix(")") for own in words)
            return f"degrees {_signs('–'.join(plain))} (with {offsets})"
        return f"degrees {'–'.join(map(degree_words, pattern))}"
    name = "the tonic" if pattern[0] == "1" else f"degree {degree_words(pattern[0])}"
    if pattern[1:]:
        return (
            f"{number_word(len(pattern))} {'tonics' if pattern[0] == '1' else f'notes of {name}'}"
        )
    return name


def degree_words(degree: str) -> str:
    """As in ♭3, or 2 (a comma flat)."""
    plain, off = degree_parts(degree)
    return _signs(plain) + (
        off and f" ({_OFFSETS[off[1:]]} {'flat' if off[0] == '-' else 'sharp'})"
    )


def _signs(text: str) -> str:
    return text.replace("b", "♭").replace("#", "♯")


def _key(name: str) -> str:
    tonic, _, mode = name.partition("-")
    return f"{tonic[0].upper()}{_signs(tonic[1:])} {mode}".rstrip()


def _named(one: str, several: str, word: Callable[[str], str] = str) -> Callable[[FeatureRun], str]:
    return lambda pattern: (several if pattern[1:] else one).format(", ".join(map(word, pattern)))


_WORDS: dict[str, Callable[[FeatureRun], str]] = {
    "interval": _steps(_semitones),
    "contour": _contour,
    "diatonic-interval": _steps(lambda size: f"a{'n' * size.startswith(('8', '11', '18'))} {size}"),
    "step-leap": _steps("a {}".format),
    "duration-contour": lambda p: f"a note, then one that is {', then '.join(p)}",
    "beat-strength": _named("a note {}", "notes {}", BEATS.__getitem__),
    "phrase-place": _named("a phrase's {} note", "notes that are in turn {} in their phrase"),
    "duration": lambda p: f"the note value{'s' * (len(p) > 1)} {note_values([*map(Fraction, p)])}",
    "scale-degree": _degrees,
    "metric-position": lambda p: f"{'notes' if p[1:] else 'a note'} {of_positions(p)}",
    "metre": lambda metres: _in_force("metre", metres),
    "key": lambda keys: _in_force("key", [*map(_key, keys)]),
    "pitch": _named("the note {}", "the notes {}", pitch_name),
    "phrase-bar": _named("a note in bar {} of eight", "notes in bars {} of eight"),
    "phrase-degree": _named(
        "a phrase that ends on degree {}", "phrases that end on {}", degree_words
    ),
    "notes-per-syllable": _named(
        "a note of a syllable with {} in all", "notes of syllables with {} in all"
    ),
    "tune-place": _named("a note in the tune's {}", "notes in the tune's {}"),
    "boundary": _named("a note {}", "notes {}", _BOUNDARIES.__getitem__),
    "phrase-contour": _named("a phrase of the shape {}", "phrases of the shapes {}"),
    "phrase-length": _named("a phrase of {} notes", "phrases of {} notes"),
    "phrase-form": _named("a phrase {} of the form", "phrases in the form {}"),
}


def feature_words(name: str, feature: str) -> str:
    """One feature of the named viewpoint, as in "up a tone"."""
    return _WORDS[name]((feature,))


def _in_force(what: str, names: Sequence[str]) -> str:
    *earlier, last = (name for name, _ in groupby(names))
    words = f"the {what} {', '.join(earlier)} and {last}" if earlier else f"the {what} {last}"
    return f"{len(names)} notes in {words}" if len(names) > 1 else words


def _columns(view: Viewpoint, pattern: FeatureRun) -> dict[Viewpoint, FeatureRun]:
    """The features in each viewpoint that a linked one joins."""
    columns = zip(*(feature.strip("()").split() for feature in pattern), strict=True)
    return dict(zip(view.parts or [view], columns, strict=True))


def _figure(view: Viewpoint, pattern: FeatureRun, values: str = "", noun: str = "") -> str:
    parts = _columns(view, pattern).items()
    text = ", with ".join(
        _WORDS.get(part.bare_name, part.example)(own)
        for part, own in parts
        if part.bare_name != _RHYTHM
    )
    for own in (own for part, own in parts if part.bare_name == _RHYTHM):
        name = _simple_rhythm(own, "rhythm" if text else noun)
        rhythm = f"the rhythm {values}" if values else name or _rhythm_by_ratios(own)
        text = f"{text}{' in' if values or name else ', with'} {rhythm}" if text else rhythm
    return text + (", counted from the last note" if view.tonic else "")


def has_simple_rhythm(view: Viewpoint, pattern: FeatureRun) -> bool:
    columns = _columns(view, pattern).items()
    return all(_simple_rhythm(own) for part, own in columns if part.bare_name == _RHYTHM)


@lru_cache(maxsize=8192)
def motif_words(view: Viewpoint, pattern: FeatureRun) -> str:
    """As in "down a fifth, up a major third", or "long–short, at the end of the tune"."""
    return ", ".join(filter(None, [_figure(view, pattern), PLACES.get(view.at)]))


def motif_habit(view: Viewpoint, pattern: FeatureRun, values: str) -> str:
    """What a tune with a motif does, as in "ends by going down a tone". Any note `values` stand in
    place of its ratios."""
    others = (
        (p.bare_name, own) for p, own in _columns(view, pattern).items() if p.bare_name != _RHYTHM
    )
    name, features = next(others, ("", ()))
    is_step = name in ("interval", "diatonic-interval", "step-leap") and features[0] != "0"
    is_move = is_step or (name == "contour" and {*features} != {"0"})
    return f"{VERBS[view.at][is_move]} {_figure(view, pattern, values, 'rhythm')}"

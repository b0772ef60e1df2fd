"""`search --text`: the tunes that have some words."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz, process

from tunesift.errors import InputError, UsageError
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.lyrics import plain_words, verse_text
from tunesift.model.melody.melody import Melody

_LEAST_SCORE = 80  # Of a hundred, where the words are not found as they are.
_WORDS_AROUND = 4


class TextFit(NamedTuple):
    """`notes` are those that the words are sung to, counted from 0, if they stand under any."""

    id: str
    score: float
    notes: range
    passage: str


def text_fits(collection: TuneCollection, text: str, top: int) -> Iterator[TextFit]:
    """The tunes that have the words, and then those that nearly have them."""
    if not (wanted := " ".join(plain_words(text[:2000]))):
        raise UsageError("give some words to search for")
    plain = collection.derived(
        "plain-texts",
        lambda: {t: f" {' '.join(plain_words(own))} " for t, own in collection.texts().items()},
    )
    if not plain:
        raise InputError(
            "no tune has any words; add its files again if they have some", collection.path
        )
    # A whole word comes before the beginning of one, and a first line before a later one.
    places = ((tune, own.find(f" {wanted}"), f" {wanted} " in own) for tune, own in plain.items())
    exact = sorted(
        (not is_whole, place > 0, tune) for tune, place, is_whole in places if place >= 0
    )
    scores = {tune: 1.0 for *_, tune in exact[:top]}
    if len(scores) < top:
        others = {t: own for t, own in plain.items() if t not in scores and len(own) > len(wanted)}
        near = process.extract(
            f" {wanted} ",
            others,
            scorer=fuzz.partial_ratio,
            score_cutoff=_LEAST_SCORE,
            limit=top - len(scores),
        )
        scores |= {tune: round(score / 100, 2) for _, score, tune in near}
    for tune, score in scores.items():
        melody = collection.melodies[tune]
        words = melody.text.split()
        run = _best_run(words, wanted)[0]
        passage = " ".join(words[max(run.start - _WORDS_AROUND, 0) : run.stop + _WORDS_AROUND])
        yield TextFit(tune, score, _notes(melody, wanted, score), passage)


def _best_run(words: list[str], wanted: str) -> tuple[range, float]:
    """The places of the words that are most like the wanted ones, and how like they are."""
    plain = [" ".join(plain_words(word)) for word in words]
    spaced = [f" {own}" if own else "" for own in plain]
    whole = "".join(spaced)
    start, stop, score = whole.find(f" {wanted}"), 0, 100.0
    if start >= 0:
        stop = start + len(wanted) + 1
    elif fit := fuzz.partial_ratio_alignment(f" {wanted} ", f"{whole} "):
        start, stop, score = fit.dest_start, fit.dest_end - 1, fit.score
    ends = list(accumulate(map(len, spaced)))
    inside = [
        n for n, end in enumerate(ends) if start + 1 < end and end - len(spaced[n]) < stop - 1
    ]
    return range(inside[0], inside[-1] + 1) if inside else range(0), score / 100


def _notes(melody: Melody, wanted: str, least: float) -> range:
    for verse in melody.verses:
        starts = [note for note, own in enumerate(verse) if own]
        firsts = [
            b for a, b in zip([0, *starts], starts, strict=False) if a == b or verse[a][-1:] != "-"
        ]
        spans = [range(a, b) for a, b in zip(firsts, [*firsts[1:], len(melody)], strict=True)]
        run, score = _best_run([verse_text(verse[s.start : s.stop]) for s in spans], wanted)
        if run and score >= least - 0.01:
            return range(spans[run[0]].start, spans[run[-1]].stop)
    return range(0)

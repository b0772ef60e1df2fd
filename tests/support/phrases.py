"""Hiding the phrase marks of real tunes, and scoring the phrases that are found without them."""

from dataclasses import replace
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from support import collections


class Scores(NamedTuple):
    precision: float
    recall: float
    f: float
    mean_f: float

    def __str__(self):
        return "P {:.3f}  R {:.3f}  F {:.3f}  mean F {:.3f}".format(*self)


def scores(marked, found):
    """Of exact boundaries. A tune's start and end are none; a tune with none either way scores 1."""
    pairs = [
        (set(m.phrases[1:]), set(phrases[1:])) for m, phrases in zip(marked, found, strict=True)
    ]
    hits = sum(len(true & guessed) for true, guessed in pairs)
    true, guessed = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    each = [2 * len(a & b) / (len(a) + len(b)) if a or b else 1 for a, b in pairs]
    return Scores(hits / max(guessed, 1), hits / true, 2 * hits / (true + guessed), fmean(each))


def hidden(melody):
    return replace(melody, phrases=(), has_marked_phrases=False)


def without_metre(melody):
    return replace(melody, metres=(), bar_starts=(0,), bar_numbers=(1,), keys=melody.keys[:1])


def after_long_notes(melody, times):
    """The baseline: a note, with any rest after it, lasts so many times the tune's median."""
    steps = [later - onset for onset, later in pairwise(melody.onsets)]
    least = times * median(steps or [1])
    return (0, *(note for note, step in enumerate(steps, 1) if step >= least))


def _rebarred(melody):
    """Neither edition of Essen writes the bar line at a line's end, so the bars that are read can
    betray the lines. Here they follow from the metre and the upbeat alone, or are left out."""
    if len(melody.metres) != 1 or not melody.metre:
        is_regular = melody.metres and all(
            metre and stop - start == metre.quarters * melody.ticks_per_quarter
            for (start, stop), metre in zip(
                pairwise(melody.bar_starts[1:]), melody.each_bar(melody.metres)[1:], strict=False
            )
        )
        return melody if is_regular else without_metre(melody)
    full = melody.metre.quarters * melody.ticks_per_quarter
    phases = {start % full for start in melody.bar_starts[1:]}
    if len(phases) != 1 or full.denominator != 1:
        return without_metre(melody)
    starts = (0, *range(int(phases.pop() or full), melody.onsets[-1] + 1, int(full)))
    return replace(melody, bar_starts=starts, bar_numbers=tuple(range(len(starts))))


def essen(data):
    """Each marked song once: the EsAC records, and the songs that only the ABC edition has."""
    songs = {
        tune.header.get("notes", ("",))[0]: tune.melody
        for tune in collections.read(data, "essenFolksong").tunes
    }
    songs |= {tune.number: tune.melody for tune in collections.read(data, "essen-esac").tunes}
    return [
        _rebarred(melody)
        for _, melody in sorted(songs.items())
        if melody.has_marked_phrases and melody.phrases[1:]
    ]


def split(songs):
    """Songs to fit and songs to choose by. Variants have neighbouring ids, so runs stay together."""
    parts = [], []
    for place, song in enumerate(songs):
        parts[place // 50 % 5 == 0].append(song)
    return parts

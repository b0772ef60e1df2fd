"""The motifs of one tune or family, in words."""

from tunesift.model.results.tune_motifs import LACKING, RARE, REPEATED, TuneMotif
from tunesift.prose.words import percent

HEADINGS = {
    REPEATED: "What it is built from",
    RARE: "What is rare in {}",
    LACKING: "What it lacks that {} nearly always has",
}
NONE_FOUND = {
    REPEATED: "Beyond its repeats, no figure returns often enough to stand out from chance.",
    RARE: "None of its short figures is rare there.",
    LACKING: "It lacks no more than those tunes often do.",
}
TOO_FEW = "That has too few tunes of other families to tell what is rare or lacking."
MARKS = (
    "In the score, a letter stands under the notes of a repeated motif, in capitals where it "
    "begins. A number stands under those of a rare one."
)
_MOST_BARS = 8


def where_words(motif: TuneMotif, tunes: int) -> str:
    """As in "3 times, in bars 1, 5, 9"."""
    if not motif.places:
        return ""
    times = "once" if motif.occurrences == 1 else f"{motif.occurrences} times"
    if tunes > 1:
        return f"{times}, in {len({own.id for own in motif.places})} of the {tunes} tunes"
    bars = sorted({own.bar for own in motif.places if own.bar is not None})
    listed = ", ".join(map(str, bars[:_MOST_BARS])) + ("…" if bars[_MOST_BARS:] else "")
    return f"{times}, in bar{'s' if bars[1:] else ''} {listed}" if bars else times


def elsewhere_words(motif: TuneMotif) -> str:
    if motif.background_rate is None:
        return ""
    return f"{percent(motif.background_rate)} ({motif.in_background:,}/{motif.background_size:,})"

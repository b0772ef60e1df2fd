"""What a tune has that comparable ones seldom do, and what it lacks that they nearly always
have."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tunesift.model.melody.corpus import Corpus
from tunesift.model.melody.matcher import FeaturesIn, Matcher
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.patterns.index import build_index
from tunesift.patterns.mining.generality import is_most_general

FEWEST_COMPARED = 24  # With fewer, no tune could be among the `ODD` share.
RARE, NEARLY_ALWAYS, ODD = 0.02, 0.9, 0.04  # Shares of the tunes.
_MOST_RARE, _LONGEST_RARE = 4, 4
_MOST_LACKING, _LONGEST_LACKING = 3, 8
_EXPECTED_IN = (
    *DEFAULT_VIEWPOINTS,
    "scale-degree",
    "interval at end",
    "scale-degree at end",
    "interval at start",
    "duration-ratio at end",
)


def rare_motifs(
    own: Mapping[str, Melody], others: Sequence[str], features_in: FeaturesIn
) -> list[Pattern]:
    """The shortest motifs, in at least half of the tunes `own`, that the `RARE` share of the others
    has at most. Those with the commonest parts come first, and no two share a note."""
    theirs, ours = Matcher(others, features_in), Matcher.of_melodies(own)
    ranked: list[tuple[float, int, Pattern]] = []
    for view in map(viewpoint_named, DEFAULT_VIEWPOINTS):
        if (seen := int(theirs.seeing([view]).sum())) < FEWEST_COMPARED:
            continue
        corpus = Corpus.of([view.features(melody) or () for melody in own.values()])
        index = build_index(corpus, min_support=-(-len(own) // 2), max_length=_LONGEST_RARE)
        motifs = [Pattern.of(view.name, index.pattern(number)) for number in range(len(index))]
        having = np.diff(theirs.having(motifs).indptr)
        rates, rare = (
            np.append((having + 0.5) / (seen + 1), 1),
            np.flatnonzero(having <= RARE * seen),
        )
        for number in rare[is_most_general(index, rare, [])].tolist():
            parts = rates[index.prefix[number]] * rates[index.suffix[number]]
            ranked.append(
                (-parts / rates[number] / 4 ** len(motifs[number]), len(ranked), motifs[number])
            )
    chosen, taken = list[Pattern](), set[tuple[str, str, int]]()
    for *_, motif in sorted(ranked):
        found = ours.occurrences(motif).items()
        notes = {
            (motif.viewpoint, t, s + n)
            for t, starts in found
            for s in starts
            for n in range(len(motif))
        }
        if taken.isdisjoint(notes) and len(chosen) < _MOST_RARE:
            chosen.append(motif)
            taken |= notes
    return chosen


def lacking_motifs(
    own: Sequence[str], others: Sequence[str], features_in: FeaturesIn
) -> Iterator[Pattern]:
    """The motifs that none of the tunes `own` has, and the others nearly always do.

    Most tunes lack something common. So each of the others is judged in the same way, by the fewest
    tunes that share one of its gaps, and by how many such gaps it has. These tunes are said to lack
    something only if they are then among the `ODD` share.
    """
    gaps, searched = [], []
    for view in map(viewpoint_named, _EXPECTED_IN):
        table = features_in(view)
        tunes = [tune for tune in others if tune in table]
        if len(tunes) < max(FEWEST_COMPARED, len(others) / 2) or not all(t in table for t in own):
            continue
        index = build_index(
            table.corpus_of([*tunes, *own]),
            min_support=int(NEARLY_ALWAYS * len(tunes)),
            max_length=_LONGEST_LACKING,
        )
        has = index.tunes.toarray() > 0
        lacks = np.zeros((len(index), len(others) + 1), np.bool_)
        lacks[:, np.append(np.isin(others, tunes), False)] = ~has[:, : len(tunes)]
        lacks[:, -1] = ~has[:, len(tunes) :].any(axis=1)
        shares = lacks.sum(axis=1) / (len(tunes) + 1)
        gaps.append(
            np.where(lacks & (shares <= 1 - NEARLY_ALWAYS + 1e-9)[:, None], shares[:, None], 1)
        )
        searched.append((view, index))
    every = np.vstack([np.ones((1, len(others) + 1)), *gaps])
    least = every.min(axis=0)
    oddness = (every == least).sum(axis=0) - least * len(every) * (len(others) + 1) ** 2
    if least[-1] == 1 or np.mean(oddness >= oddness[-1]) > ODD:
        return
    lacked = []
    for (view, index), shares in zip(searched, gaps, strict=True):
        (rows,) = np.nonzero(shares[:, -1] == least[-1])
        # A motif is named whole: with all that the same tunes have around it.
        for number in np.setdiff1d(
            rows, np.append(index.prefix[rows], index.suffix[rows])
        ).tolist():
            lacked.append(Pattern.of(view.name, index.pattern(number)))
    yield from sorted(lacked, key=lambda motif: -len(motif) - motif.notes_before)[:_MOST_LACKING]

"""`search`: the tunes that hold a remembered fragment."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tunesift import limits
from tunesift.arguments import Music, PathLike, Stream
from tunesift.errors import InputError, UsageError
from tunesift.ingest.asking import is_outside
from tunesift.kb import Snapshot
from tunesift.model.melody.examples import note_name
from tunesift.model.melody.fragment import Fragment
from tunesift.patterns.alignment.fragments import Fit, PitchIndex, best_fits
from tunesift.patterns.alignment.lines import unrepeated_notes
from tunesift.readers.typed_notes import typed_notes
from tunesift.tables import Rows

_FEWEST_NOTES = 3
_WHOLE_TUNE = 48  # Notes. The repeats of anything longer may not be played in the stored tune.


@dataclass(frozen=True)
class Hit:
    """`score` is 1 if all the notes are there, in order and with none between.

    `notes` are the tune's matching notes, counted as played from 1, and `query_notes` those of the
    query's `query_size` that they match. `bar` is the first one's. `passage` names the tune's
    notes from there to the last, with those that match nothing in brackets.
    """

    query: str
    id: str
    file: str
    title: str
    score: float
    bar: int
    notes: list[int]
    query_notes: list[int]
    query_size: int
    passage: str


def search(
    kb: PathLike,
    notes: Music | Iterable[int | str],
    *,
    top: int = 10,
    voice: str | None = None,
    encoding: str | None = None,
) -> Rows[Hit]:
    """The `top` tunes in which a fragment fits best: anywhere, in any key, and with a few notes
    wrong, missing or extra.

    `notes` are typed as ABC, as note names or as intervals, or are a list of intervals, names or
    MIDI pitches. They may also be a file or a music21 stream, whose every tune is a query; `voice`
    and `encoding` are then those of `add`.

        tunesift.search("kb.ttl", "GFGA AAAd", top=3).to_dataframe()
    """
    if top < 1:
        raise UsageError(f"--top is 1 or more, not {top}")
    if not isinstance(notes, str | os.PathLike | Stream):
        notes = " ".join(map(str, notes))
    queries = list(_queries(notes, voice, encoding))
    snapshot = Snapshot(kb)
    if not snapshot.listing:
        raise InputError("has no tunes to search; `tunesift add` some", snapshot.path)
    index = snapshot.derived("pitch-index", lambda: PitchIndex.of(snapshot.melodies))
    hits = (
        _hit(snapshot, name, fit)
        for name, readings in queries
        for fit in best_fits(index, snapshot.melodies, readings, top)
    )
    return Rows(hits, Hit)


def _queries(
    given: Music, voice: str | None, encoding: str | None
) -> Iterator[tuple[str, list[Fragment]]]:
    if is_outside(given):
        from tunesift.tasks.notes import asked_about

        for tune in asked_about(given, voice, encoding):
            melody = tune.melody
            fragment = Fragment(melody.pitches, () if melody.is_off_beat else melody.onsets)
            yield tune.title, [_checked(fragment, tune.title)]
    else:
        typed, name = typed_notes(str(given)), " ".join(str(given).split())
        others = [own for own in typed.others if len(own.pitches) >= _FEWEST_NOTES]
        yield name, [_checked(own, name) for own in (typed.fragment, *others)]


def _checked(fragment: Fragment, name: str) -> Fragment:
    pitches, onsets, _ = fragment
    if len(pitches) < _FEWEST_NOTES:
        raise UsageError(f"{name!r} is too short to search for; give {_FEWEST_NOTES} notes or more")
    if len(pitches) <= _WHOLE_TUNE:
        return fragment
    kept = unrepeated_notes([pitch % 256 for pitch in pitches])[: limits.ALIGNED_NOTES]
    return fragment._replace(
        pitches=tuple(pitches[n] for n in kept), onsets=onsets and tuple(onsets[n] for n in kept)
    )


def _hit(snapshot: Snapshot, query: str, fit: Fit) -> Hit:
    melody, listed = snapshot.melodies[fit.id], snapshot.listing[fit.id]
    asked, notes = zip(*fit.pairs, strict=True)
    names = (
        ("{}" if note in notes else "({})").format(
            note_name(melody.pitches[note], melody.steps[note] if melody.steps else None)
        )
        for note in range(notes[0], notes[-1] + 1)
    )
    return Hit(
        query=query,
        id=fit.id,
        file=listed.file,
        title=listed.title,
        score=fit.score,
        bar=melody.bar_numbers[melody.bar_index(notes[0])],
        notes=[note + 1 for note in notes],
        query_notes=[note + 1 for note in asked],
        query_size=len(fit.fragment.pitches),
        passage=" ".join(names),
    )

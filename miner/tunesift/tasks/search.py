"""`search`: the tunes that hold a remembered fragment."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.outside_tunes import is_outside
from tunesift.kb import Snapshot
from tunesift.model.melody.examples import spelt_names
from tunesift.model.melody.fragment import Fragment
from tunesift.model.transcription import MACHINE
from tunesift.model.tune import Tune
from tunesift.patterns.alignment.fragments import Fit, PitchIndex, best_fits
from tunesift.patterns.alignment.lines import unrepeated_notes
from tunesift.prose.words import counted
from tunesift.readers.typed.interpretation import TypedReading
from tunesift.readers.typed.notes import degree_advice, loosely, typed_notes
from tunesift.support import limits
from tunesift.support.arguments import Music, PathLike, Stream
from tunesift.support.progress import log
from tunesift.support.tables import Rows

_FEWEST_NOTES = 3
_WHOLE_TUNE = 48  # Notes. The repeats of anything longer may not be played in the stored tune.


@dataclass(frozen=True)
class Hit:
    """A tune that holds a fragment. `score` is 1 if it has all the notes, in order and unbroken.

    `notes` are the tune's matching notes, counted as played from 1, and `query_notes` those of the
    query's `query_size` that they match. `bar` is the first one's, if the bars are known. `passage`
    names the tune's notes from there to the last, with those that match nothing in brackets. A
    recording's hit has a `confidence` that this tune, or a close variant of it, is the one
    performed. For words, `passage` has them with their neighbours.
    """

    query: str
    id: str
    file: str
    title: str
    score: float
    bar: int | None
    notes: list[int]
    query_notes: list[int]
    query_size: int
    passage: str
    confidence: float | None = None


class SearchResult(Rows[Hit]):
    """The hits, best first. Typed notes were `read_as` this, and the best hit `fits_as` that if it
    needs another reading. `queries` are the tunes that were read from files, or heard in them."""

    def __init__(
        self,
        hits: Iterable[Hit],
        read_as: str | None = None,
        fits_as: str | None = None,
        queries: Iterable[Tune] = (),
    ) -> None:
        super().__init__(hits, Hit)
        self.read_as, self.fits_as, self.queries = read_as, fits_as, list(queries)


def search(
    kb: PathLike,
    notes: Music | Iterable[int | str] = (),
    *,
    text: str | None = None,
    top: int = 10,
    voice: str | None = None,
    encoding: str | None = None,
) -> SearchResult:
    """The `top` tunes in which a fragment fits best: anywhere, in any key, and with a few notes
    wrong, missing or extra.

    `notes` are typed as ABC, kern, note names or intervals, or are a list of intervals, names or
    MIDI pitches. They may also be a file, a folder or a music21 stream, whose every tune is a
    query; `voice` and `encoding` are then those of `add`. A recording is searched for as it is
    sung, hummed or played, and so is each in a folder that holds no tune files. With `text` in
    their place, the hits are the tunes that have those words, or nearly.

        tunesift.search("kb.ttl", "BGG DGG BGB dcB", top=3).to_dataframe()
    """
    if top < 1:
        raise UsageError(f"--top is 1 or more, not {top}")
    if text is not None:
        if notes not in ((), "", []):
            raise UsageError(Message("search either for notes or, with {--text}, for words"))
        return _text_search(_with_tunes(kb), text, top)
    if not isinstance(notes, str | os.PathLike | Stream):
        return _typed_search(kb, " ".join(map(str, notes)), top)
    if not is_outside(notes):
        result = _typed_search(kb, str(notes), top)
        if advice := degree_advice(str(notes)):
            log.warning("Numbers are read as intervals in semitones. %s", advice)
        return result
    snapshot, queries = _with_tunes(kb), _tunes_asked(notes, voice, encoding)
    return SearchResult(
        (hit for tune in queries for hit in _hits(snapshot, tune, top)), queries=queries
    )


def _text_search(snapshot: Snapshot, text: str, top: int) -> SearchResult:
    from tunesift.patterns.text_search import text_fits

    hits = []
    for tune, score, notes, passage in text_fits(snapshot, text, top):
        listed, sung = snapshot.listing[tune], [note + 1 for note in notes]
        bar = snapshot.melodies[tune].bar_number(notes[0]) if notes else None
        hits.append(Hit(text, tune, listed.file, listed.title, score, bar, sung, [], 0, passage))
    return SearchResult(hits)


def _with_tunes(kb: PathLike) -> Snapshot:
    snapshot = Snapshot(kb)
    if not snapshot.listing:
        raise InputError(Message("has no tunes to search; use {tunesift add}"), snapshot.path)
    return snapshot


def _index(snapshot: Snapshot) -> PitchIndex:
    return snapshot.derived("pitch-index", lambda: PitchIndex.of(snapshot.melodies))


def _hits(snapshot: Snapshot, query: Tune, top: int) -> list[Hit]:
    melody = query.melody
    if not query.heard:
        forms = _forms(Fragment(melody.exact_pitches, () if melody.is_off_beat else melody.onsets))
        fits = best_fits(_index(snapshot), snapshot.melodies, forms, top)
        return [_typed_hit(snapshot, query.title, fit) for fit in fits]
    from tunesift.patterns.alignment.sung_search import best_heard_fits, note_index

    itself = {
        tune
        for tune, listed in snapshot.listing.items()
        if listed.source == MACHINE and snapshot.melodies[tune] == melody
    }
    return [
        replace(_hit(snapshot, query.file, *fit[:4]), confidence=fit.confidence)
        for fit in best_heard_fits(note_index(snapshot), query.heard, top, besides=itself)
    ]


def _typed_search(kb: PathLike, text: str, top: int) -> SearchResult:
    (first, *others), name = loosely(typed_notes(text)), " ".join(text.split())
    if len(first.fragment.pitches) < _FEWEST_NOTES:
        advice = degree_advice(text) or f"Give {_FEWEST_NOTES} notes or more."
        raise UsageError(f"{name!r} is too short to search for, read as {first}. {advice}")
    sources: dict[Fragment, TypedReading] = {}
    for reading in (first, *others):
        for form in _forms(reading.fragment):
            sources.setdefault(form, reading)
    plain = [form for form, reading in sources.items() if reading is first]
    doubtful = [
        form for form in sources if form not in plain and len(form.pitches) >= _FEWEST_NOTES
    ]
    snapshot = _with_tunes(kb)
    fits = best_fits(_index(snapshot), snapshot.melodies, plain, top, doubtful)
    best = sources[fits[0].fragment] if fits else first
    hits = (_typed_hit(snapshot, name, fit) for fit in fits)
    return SearchResult(hits, str(first), None if best is first else str(best))


def _tunes_asked(given: Music, voice: str | None, encoding: str | None) -> list[Tune]:
    from tunesift.readers.files import holds_only_sound
    from tunesift.tasks.notes import asked_about

    queries, is_sound = [], not isinstance(given, Stream) and holds_only_sound(Path(given))
    for tune in asked_about(given, voice, encoding, transcribe=is_sound):
        if len(tune.melody) < _FEWEST_NOTES:
            size = counted(len(tune.melody), "note")
            log.warning("Skipped %r: it has only %s to search for.", tune.title, size)
        else:
            queries.append(tune)
    if not queries:
        raise UsageError(f"no tune there has the {_FEWEST_NOTES} notes that a search needs")
    return queries


def _forms(fragment: Fragment) -> list[Fragment]:
    """What to search for: the fragment as it is played and, if it is long, without its repeats."""
    pitches, onsets, _ = fragment
    if len(pitches) <= _WHOLE_TUNE:
        return [fragment]
    played = range(min(len(pitches), limits.ALIGNED_NOTES))
    forms = (
        fragment._replace(
            pitches=tuple(pitches[n] for n in kept),
            onsets=onsets and tuple(onsets[n] for n in kept),
        )
        for kept in (played, unrepeated_notes([round(pitch) % 256 for pitch in pitches]))
    )
    return list(dict.fromkeys(forms))


def _typed_hit(snapshot: Snapshot, query: str, fit: Fit) -> Hit:
    return _hit(snapshot, query, fit.id, fit.score, fit.pairs, len(fit.fragment.pitches))


def _hit(
    snapshot: Snapshot, query: str, tune: str, score: float, pairs: list[tuple[int, int]], size: int
) -> Hit:
    melody, listed = snapshot.melodies[tune], snapshot.listing[tune]
    asked, notes = zip(*pairs, strict=True)
    spelt = enumerate(spelt_names(melody, notes[-1] + 1, notes[0]), notes[0])
    names = (name if note in notes else f"({name})" for note, name in spelt)
    return Hit(
        query=query,
        id=tune,
        file=listed.file,
        title=listed.title,
        score=score,
        bar=melody.bar_number(notes[0]),
        notes=[note + 1 for note in notes],
        query_notes=[note + 1 for note in asked],
        query_size=size,
        passage=" ".join(names),
    )

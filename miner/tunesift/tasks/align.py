"""`align`: which notes of several tunes correspond."""

import os
from collections.abc import Iterable

from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.outside_tunes import is_outside
from tunesift.ingest.source_checks import checked_collection
from tunesift.model.collection import TuneCollection
from tunesift.model.results.alignment import Alignment
from tunesift.model.tune import Tune
from tunesift.patterns.alignment.columns import alignment_of
from tunesift.patterns.kinship import families_of
from tunesift.support import limits
from tunesift.support.arguments import Music, PathLike, Stream
from tunesift.tasks.notes import asked_about


def align(
    kb: PathLike,
    tunes: Music | Iterable[Music],
    *,
    voice: str | None = None,
    encoding: str | None = None,
) -> Alignment:
    """Align tunes note for note, in the key of the first. One stored tune stands for its whole
    family, which is then led by its most typical member.

    `tunes` are ids, titles, files or music21 streams; `voice` and `encoding` are those of `add`.

        tunesift.align("kb.ttl", ["empress-clog", "new.abc"]).to_dataframe()
    """
    given = [tunes] if isinstance(tunes, str | os.PathLike | Stream) else list(tunes)
    collection, found = checked_collection(kb), list[Tune]()
    for music in given:
        if not (isinstance(music, str) and music in collection.listing) and is_outside(music):
            found += asked_about(music, voice, encoding)
        elif given[1:]:
            found.append(_stored(collection, collection.tune_id(str(music), loosely=True)))
        else:
            return _of_family(collection, collection.tune_id(str(music), loosely=True))
    if not 2 <= len(found) <= limits.ALIGNED_TUNES:
        raise UsageError(f"name one stored tune, or from 2 to {limits.ALIGNED_TUNES:,} tunes")
    return alignment_of(found, keeps_order=True)


def _stored(collection: TuneCollection, tune: str) -> Tune:
    return Tune(title=collection.listing[tune].title, melody=collection.melodies[tune], id=tune)


def _of_family(collection: TuneCollection, tune: str) -> Alignment:
    members = families_of(collection).relatives_of(tune)
    if not members[1:]:
        raise InputError(
            Message(
                "{} has no family; name a second tune, such as one that {tunesift similar} lists",
                tune,
            )
        )
    if len(members) > limits.ALIGNED_TUNES:
        raise InputError(f"its family has {len(members):,} tunes; name some of them")
    return alignment_of([_stored(collection, own) for own in members], keeps_order=False)

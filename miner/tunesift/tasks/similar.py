"""`similar`: the stored melodies nearest to a tune."""

from dataclasses import dataclass

from tunesift.errors import InputError, Message, UsageError
from tunesift.ingest.outside_tunes import is_outside
from tunesift.ingest.source_checks import checked_collection
from tunesift.model.labels.dimension import specific_labels
from tunesift.patterns.kinship import families_of, repertoire_of
from tunesift.support.arguments import Music, PathLike
from tunesift.support.tables import Rows


@dataclass(frozen=True)
class Match:
    """A stored tune near to the one whose title is `query`. `similarity` runs from 0 to 1, and
    `chance` is that of any unrelated tune of the collection coming as near. `family` is as in
    `families`."""

    query: str
    id: str
    title: str
    similarity: float
    labels: dict[str, list[str]]
    chance: float
    family: str | None


def similar(
    kb: PathLike,
    tune: Music,
    *,
    top: int = 10,
    voice: str | None = None,
    encoding: str | None = None,
) -> Rows[Match]:
    """The nearest melodies, in any key, to a stored tune (by id or title) or to each in a file.

    `tune` may also be a music21 stream or another knowledge base. `top` is how many to list for
    each; `voice` and `encoding` are those of `add`.

        tunesift.similar("kb.ttl", "empress-clog", top=3).to_dataframe()
    """
    if top < 1:
        raise UsageError(f"--top is 1 or more, not {top}")
    collection = checked_collection(kb)
    if not (ids := list(collection.listing)):
        raise InputError(
            Message("has no tunes to compare with; use {tunesift add}"), collection.path
        )
    known, families = repertoire_of(collection), families_of(collection)
    if not (isinstance(tune, str) and tune in collection.listing) and is_outside(tune):
        from tunesift.tasks.notes import asked_about

        read = asked_about(tune, voice, encoding)
        known = known.with_others([own.melody for own in read])
        queries = [(own.title, row) for row, own in enumerate(read, known.size)]
    else:
        ids.remove(tune_id := collection.tune_id(str(tune), loosely=True))
        queries = [(collection.listing[tune_id].title, known.rows[tune_id])]
    dimensions = list(map(collection.label_dimension, collection.dimension_names))
    matches = (
        Match(
            query=title,
            id=found,
            title=collection.listing[found].title,
            similarity=similarity,
            labels={d.name: specific_labels(d, found) for d in dimensions if found in d.members},
            chance=chance,
            family=families.family[found] if families.relatives_of(found)[1:] else None,
        )
        for title, row in queries
        for found, similarity, chance in known.nearest(row, ids, top)
    )
    return Rows(matches, Match)

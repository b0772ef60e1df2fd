"""`similar`: the stored melodies nearest to a tune."""

import os
from dataclasses import dataclass
from pathlib import Path

from tunesift.arguments import KB_ENDINGS, Music, PathLike, Stream
from tunesift.errors import UsageError
from tunesift.kb import Snapshot
from tunesift.model.labels.dimension import specific_labels
from tunesift.patterns.alignment.similarity import interval_text, nearest, similarities
from tunesift.patterns.melodies import profiles, texts_of
from tunesift.progress import log
from tunesift.readers.files import READERS
from tunesift.tables import Rows


@dataclass(frozen=True)
class Match:
    """`query` is the title of the tune that was asked about. `similarity` runs from 0 to 1."""

    query: str
    id: str
    title: str
    similarity: float
    labels: dict[str, list[str]]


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
    snapshot = Snapshot(kb)
    ids = list(snapshot.listing)
    if isinstance(tune, Stream) or (os.fspath(tune) not in ids and _is_path(tune)):
        from tunesift.tasks.notes import notes

        read = notes(tune, voice=voice, encoding=encoding)
        for notice in (*read.skipped, *read.warnings):
            log.warning("%s", notice)
        queries, itself = [(t.title, interval_text(t.melody)) for t in read.tunes], None
    else:
        tune_id = snapshot.tune_id(os.fspath(tune))
        queries = [(snapshot.listing[tune_id].title, profiles(snapshot)[tune_id].text)]
        itself = ids.index(tune_id)
    texts = texts_of(snapshot, ids)
    dimensions = list(map(snapshot.label_dimension, snapshot.dimension_names))
    matches = []
    for title, text in queries:
        (row,) = similarities([text], texts)
        for place in nearest(row, top, besides=itself):
            found = ids[place]
            labels = {d.name: specific_labels(d, found) for d in dimensions if found in d.members}
            matches.append(
                Match(title, found, snapshot.listing[found].title, float(row[place]), labels)
            )
    return Rows(matches, Match)


def _is_path(name: PathLike) -> bool:
    return os.path.exists(name) or Path(name).suffix.lower() in (*READERS, *KB_ENDINGS)  # noqa: PTH110

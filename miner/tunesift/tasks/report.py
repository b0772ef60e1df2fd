"""`report`: a static site of the findings, in notation."""

import json
import zlib
from collections import defaultdict
from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.errors import InputError
from tunesift.kb.collection.links import LinkStore
from tunesift.kb.results.findings import stored_runs
from tunesift.kb.results.history import stored_analyses
from tunesift.kb.results.styles import stored_evaluations
from tunesift.kb.results.suspects import stored_accuracies, stored_suspects
from tunesift.kb.results.verdicts import stored_verdicts
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.links import TUNE
from tunesift.model.melody.corpus import Corpus
from tunesift.model.melody.matching import containing
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.names import first_free
from tunesift.pages.catalogues import catalogues
from tunesift.pages.content import Collection, Motif
from tunesift.pages.site import Site
from tunesift.patterns.alignment.similarity import resemblances
from tunesift.patterns.melodies import Melodies
from tunesift.progress import Progress, log, silent

_MANIFEST = ".tunesift-report.json"
_NEIGHBOURS = 3
_WORTH_SHOWING = 0.45


def report(kb: PathLike, *, out: PathLike, progress: Progress = silent) -> Path:
    """Write the site into the folder `out`, and return the path of its first page.

    The pages of an earlier report there are replaced or removed, or renamed if they have been
    edited. No other file is touched.
    """
    progress("Gathering the findings", 0, 0)
    workspace = Workspace.for_reading(kb)
    workspace.warn_of_outdated()
    site, folder = Site(collection_of(workspace)), Path(out)
    try:
        earlier = _earlier_files(folder)
        for name in site.files.keys() - earlier.keys():
            if (folder / name).exists():
                raise InputError(
                    "is not part of an earlier report; choose another --out", folder / name
                )
        for subfolder in {(folder / name).parent for name in site.files}:
            subfolder.mkdir(parents=True, exist_ok=True)
        for name, digest in earlier.items():
            _clear_away(folder / name, digest)
        digests = dict.fromkeys(site.files, "")
        (folder / _MANIFEST).write_text(json.dumps(digests), "utf-8")
        for done, (name, text) in enumerate(site.files.items(), 1):
            # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark.
            data = text().encode("utf-8-sig" if name.endswith(".csv") else "utf-8")
            (folder / name).write_bytes(data)
            digests[name] = _digest(data)
            progress("Writing the report", done, len(site.files))
        (folder / _MANIFEST).write_text(json.dumps(digests), "utf-8")
    except OSError as error:
        raise InputError(
            f"cannot be written: {error.strerror}", error.filename or folder
        ) from error
    return folder / "index.html"


def _digest(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _earlier_files(folder: Path) -> dict[str, str]:
    """Each with its digest, where that was recorded."""
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        digests = listed if isinstance(listed, dict) else dict.fromkeys(map(str, listed), "")
    except (FileNotFoundError, TypeError, ValueError):
        return {}
    return {n: d for n, d in digests.items() if not (Path(n).anchor or ".." in Path(n).parts)}


def _clear_away(file: Path, digest: str) -> None:
    """A file that has been edited, such as a sheet of decisions, is kept under another name."""
    if digest and file.is_file() and _digest(file.read_bytes()) != digest:
        stem = first_free([f"{file.stem}-edited"], lambda stem: file.with_stem(stem).exists())
        log.warning(
            "%s had been edited, and is kept as %s.", file, file.rename(file.with_stem(stem)).name
        )
    file.unlink(missing_ok=True)


def collection_of(workspace: Workspace) -> Collection:
    kb, ids = workspace.kb, list(workspace.tunes.iris)
    melodies = Melodies(workspace)
    runs = stored_runs(kb)
    having: dict[Motif, list[str]] = {}
    lacking = {}
    for name in {run.viewpoint for run in runs}:
        features = melodies.features(viewpoint_named(name), ids)
        lacking[name] = frozenset(ids) - features.keys()
        found = [f for run in runs if run.viewpoint == name for f in run.findings]
        patterns = list({form.pattern for f in found for form in (f, f.sharper) if form})
        tunes = (
            containing(Corpus.of([features.get(tune, ()) for tune in ids]), patterns).T.tolil().rows
        )
        having |= {(name, p): [ids[n] for n in own] for p, own in zip(patterns, tunes, strict=True)}
    close = resemblances(melodies.texts(ids))
    neighbours: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for pair in (-close.similarity).argsort(kind="stable")[
        : (close.similarity >= _WORTH_SHOWING).sum()
    ]:
        first, second = ids[close.first[pair]], ids[close.second[pair]]
        for tune, other in ((first, second), (second, first)):
            if len(neighbours[tune]) < _NEIGHBOURS:
                neighbours[tune].append((other, float(close.similarity[pair])))
    links = LinkStore(kb)
    linkable = {tune: (iri, TUNE) for tune, iri in workspace.tunes.iris.items()}
    for name, store in workspace.stores.items():
        linkable |= {iris.tunes: (iris.individual, name) for iris in store.labels.values()}
    return Collection(
        title=kb.title or ("Tunes" if ids else "Recordings"),
        terms=kb.terms,
        tunes={tune: workspace.tunes[tune] for tune in ids},
        dimensions=[workspace.dimension(name) for name in workspace.stores],
        runs=runs,
        having=having,
        lacking=lacking,
        neighbours=neighbours,
        suspects=stored_suspects(kb),
        accuracies=stored_accuracies(kb),
        outdated=[analysis for analysis in stored_analyses(kb) if analysis.is_outdated],
        recordings=len(workspace.recordings.iris),
        catalogues=catalogues(stored_verdicts(kb), {r.id: r for r in workspace.recordings.all()}),
        evaluations=stored_evaluations(kb),
        links={name: list(links.pages(iri, kind)) for name, (iri, kind) in linkable.items()},
    )

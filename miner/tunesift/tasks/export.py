"""`export`: the knowledge base, or a part of it, to publish or to open in Protégé."""

from collections.abc import Iterable
from pathlib import Path

from tunesift.arguments import PathLike, as_names
from tunesift.atomic import replace_file
from tunesift.errors import InputError, UsageError, unknown
from tunesift.ingest.measures import published_columns
from tunesift.ingest.rereading import check_sources
from tunesift.kb import LeftOut, Publication, Snapshot, Workspace, cut_out, is_untouched_export
from tunesift.model.labels.fields import field_name, field_spellings
from tunesift.progress import log
from tunesift.readers.reading import plain_line


def export(
    kb: PathLike,
    out: PathLike,
    *,
    inferred: bool = False,
    notes: bool = False,
    base: str | None = None,
    license: str | None = None,
    classes: str | Iterable[str] | None = None,
    findings: str | Iterable[str] | None = None,
    keep: str | Iterable[str] | None = None,
    force: bool = False,
) -> Path:
    """Write Turtle (.ttl), RDF/XML (.rdf, .owl), N-Triples (.nt) or JSON-LD (.jsonld).

    It holds titles, melodies, dimensions, results, links and your own statements. `keep` names
    header fields and sheet columns to add, or is `"all"`; what is left out is logged.
    `inferred` adds what `query` sees, and `notes` every note, phrase and occurrence as a resource.
    `base` and `license` replace the stored ones in the export.
    `classes` (by name) and `findings` (by their concept's IRI) cut those out with their tunes.
    An existing `out` is replaced only if it is an untouched export, or with `force`:

        tunesift.export("kb.ttl", "public.ttl", keep=["source", "collector"])
    """
    target = Path(out)
    if target.suffix.lower() in (".musicxml", ".mxl", ".mid", ".midi"):
        raise UsageError("`export` writes RDF; `tunesift scores` writes MusicXML and MIDI", target)
    publication = Publication(target, base)
    if target.exists() and Path(kb).exists() and target.samefile(kb):
        raise UsageError("is the knowledge base itself; export to another file", target)
    _refuse_to_destroy(target, force=force)
    workspace = Snapshot(kb, lacks_outdated=True).workspace
    if notes:
        check_sources(workspace)
    kept = _kept_fields(workspace, as_names(keep))
    absent, published = sorted(workspace.items.absent), published_columns(workspace)
    workspace.items.erase(absent)
    if absent:
        workspace.changed()
    if classes or findings:
        cut_out(workspace, as_names(classes), as_names(findings))
    workspace.describe(None, license and plain_line(license))
    if not workspace.terms:
        log.warning("The export states no licence; give one with --license before you publish it.")
    data, left_out = publication.text_of(workspace, kept=kept, inferred=inferred, notes=notes)
    _refuse_to_destroy(target, force=force)
    replace_file(target, data)
    _tell_left_out(left_out, absent, published)
    return target


def _refuse_to_destroy(target: Path, *, force: bool) -> None:
    try:
        data = b"" if force or not target.exists() else target.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be replaced: {error.strerror}", target) from error
    if data and not is_untouched_export(data):
        raise InputError(
            "exists, and is no export or has been worked in since. The knowledge base is named "
            "first, and the file to write second. Choose another name, or replace it with --force",
            target,
        )


def _kept_fields(workspace: Workspace, names: list[str]) -> set[str]:
    """Other titles are always kept."""
    known = workspace.items.field_names()
    if "all" in map(field_name, names):
        return known
    kept = {"title"}
    for name in names:
        if not (same := field_spellings(name) & known):
            raise unknown("column or header field", name, known, workspace.path)
        kept |= same
    return kept


def _tell_left_out(left_out: LeftOut, absent: list[str], published: set[str]) -> None:
    """The `published` fields are there in another form."""
    header, sheet = ([name for name in own if name not in published] for own in left_out[:2])
    for what, names in (
        ("Header fields left out", header),
        ("Sheet columns left out", sheet),
        ("Local paths are left out of", left_out.with_paths),
        ("Left out with your notes, since they have left their files", absent),
    ):
        if names:
            log.warning("%s: %s.", what, ", ".join(names))
    if header or sheet:
        log.warning("--keep NAME or --keep all publishes those. File paths are never published.")

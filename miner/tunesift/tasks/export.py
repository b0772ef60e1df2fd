"""`export`: the knowledge base, or a part of it, to publish or to open in Protégé."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tunesift.arguments import PathLike, as_names
from tunesift.atomic import replace_file
from tunesift.errors import InputError, UsageError, unknown
from tunesift.kb.collection.items import field_properties
from tunesift.kb.document import checked_base
from tunesift.kb.file.formats import format_of, is_untouched_export, serialised
from tunesift.kb.file.privacy import LeftOut, drop_private
from tunesift.kb.file.publishing import describe_dataset, rebased
from tunesift.kb.rdf.terms import PROV, TS, local_name
from tunesift.kb.reasoning.inferred import inferred_graph, memberships
from tunesift.kb.results.sweeping import sweep, withdraw_result
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.fields import field_name, field_spellings, fold
from tunesift.progress import log
from tunesift.readers.reading import plain_line


def export(
    kb: PathLike,
    out: PathLike,
    *,
    inferred: bool = False,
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
    `inferred` adds what `query` sees. `base` and `license` replace the stored ones in the export.
    `classes` (by name) and `findings` (by their concept's IRI) cut those out with their tunes.
    An existing `out` is replaced only if it is an untouched export, or with `force`:

        tunesift.export("kb.ttl", "public.ttl", keep=["source", "collector"])
    """
    target = Path(out)
    rdf_format, base = format_of(target), base and checked_base(base)
    if target.exists() and Path(kb).exists() and target.samefile(kb):
        raise UsageError("is the knowledge base itself; export to another file", target)
    _refuse_to_destroy(target, force=force)
    workspace = Workspace.for_reading(kb)
    opened, graph = workspace.kb, workspace.kb.graph
    workspace.warn_of_outdated()
    kept = _kept_fields(workspace, as_names(keep))
    absent = sorted(workspace.items.absent)
    workspace.items.erase(absent)
    if classes or findings:
        _cut_out(workspace, as_names(classes), as_names(findings))
    opened.describe(None, license and plain_line(license))
    if not opened.terms:
        log.warning("The export states no licence; give one with --license before you publish it.")
    if inferred:
        for subject, facts in inferred_graph(opened, workspace.entailments).facts.items():
            for predicate, values in facts.items():
                graph.add(subject, predicate, *values)
    left_out = drop_private(opened, kept)
    describe_dataset(opened)
    data = serialised(rebased(opened, base) if base else graph, rdf_format)
    _refuse_to_destroy(target, force=force)
    replace_file(target, data)
    _tell_left_out(
        left_out, absent, {n for s in workspace.stores.values() for n in field_spellings(s.field())}
    )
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
    known = {name for by_name in field_properties(workspace.kb).values() for name in by_name}
    if "all" in map(field_name, names):
        return known
    kept = {"title"}
    for name in names:
        if not (same := field_spellings(name) & known):
            raise unknown("column or header field", name, known, workspace.kb.path)
        kept |= same
    return kept


def _tell_left_out(left_out: LeftOut, absent: list[str], labelling: set[str]) -> None:
    """The `labelling` fields are published as dimensions, and so go unmentioned."""
    header, sheet = ([name for name in own if name not in labelling] for own in left_out[:2])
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


def _cut_out(workspace: Workspace, class_names: list[str], finding_names: list[str]) -> None:
    """The figures of the findings that remain are still those of the whole collection."""
    graph = workspace.kb.graph
    types = memberships(workspace.kb, workspace.entailments)
    dimensions = [workspace.dimension(name) for name in workspace.stores]
    by_name = {f"{d.name}={c.label}": c.iri for d in dimensions for c in d.classes}
    classes = set()
    for name in class_names:
        named = [
            known for known in by_name if fold(name) in (fold(known), fold(known.partition("=")[2]))
        ]
        if len(named) > 1:
            raise InputError(
                f"{name!r} is a class of several dimensions; write {' or '.join(named)}"
            )
        if not named:
            raise unknown("class", name, [known.partition("=")[2] for known in by_name])
        classes.add(by_name[named[0]])
    concepts = {finding: graph.iri(finding, TS.concept) for finding in graph.having(TS.concept)}
    known = {
        local_name(iri): finding
        for finding, concept in concepts.items()
        for iri in (finding, concept)
    }
    for name in finding_names:
        if local_name(name) not in known:
            raise unknown("finding", local_name(name), known)
    kept = {known[local_name(name)] for name in finding_names}
    wanted = classes | {concepts[finding] for finding in kept}
    kept |= {finding for finding in concepts if graph.iri(finding, TS.class_) in classes}
    for result in {*graph.having(PROV.wasGeneratedBy)} - kept:
        withdraw_result(workspace.kb, result)
    workspace.items.erase(
        [item for item, iri in workspace.items.iris.items() if wanted.isdisjoint(types[iri])]
    )
    sweep(workspace.kb)
    workspace.match_patterns(workspace.tunes.iris)
    for store in workspace.stores.values():
        taxonomy = store.taxonomy()
        for key, label in taxonomy.labels.items():
            taxonomy.put(key, replace(label, listed=False))
        store.save(taxonomy)
        store.prune()
    workspace.changed()

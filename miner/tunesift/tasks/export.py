"""`export`: the knowledge base, or a part of it, to publish or to open in Protégé."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tunesift.atomic import replace_file
from tunesift.errors import InputError, UsageError
from tunesift.kb.base import checked_base
from tunesift.kb.export import format_of, serialised
from tunesift.kb.generated import sweep, withdraw_result
from tunesift.kb.inferred import inferred_graph, memberships
from tunesift.kb.publishing import describe_dataset, drop_local_paths, rebased
from tunesift.kb.terms import PROV, TS, local_name
from tunesift.music.labels import fold
from tunesift.progress import log
from tunesift.readers.reading import plain_line
from tunesift.tasks.arguments import PathLike, as_names, unknown
from tunesift.tasks.workspace import Workspace


def export(
    kb: PathLike,
    out: PathLike,
    *,
    inferred: bool = False,
    base: str | None = None,
    license: str | None = None,
    classes: str | Iterable[str] | None = None,
    findings: str | Iterable[str] | None = None,
) -> Path:
    """Write Turtle (.ttl), RDF/XML (.rdf, .owl), N-Triples (.nt) or JSON-LD (.jsonld).

    `inferred` adds what `query` sees. `base` and `license` replace the stored ones in the export.
    `classes` (by name) and `findings` (by their concept's IRI) cut those out with their tunes.
    """
    target = Path(out)
    rdf_format, base = format_of(target), base and checked_base(base)
    if target.resolve() == Path(kb).resolve():
        raise UsageError("is the knowledge base itself; export to another file", target)
    workspace = Workspace.for_reading(kb)
    opened, graph = workspace.kb, workspace.kb.graph
    if classes or findings:
        _cut_out(workspace, as_names(classes), as_names(findings))
    opened.describe(None, license and plain_line(license))
    if not opened.terms:
        log.warning("The export states no licence; give one with --license before you publish it.")
    if inferred:
        for subject, facts in inferred_graph(opened, workspace.entailments).facts.items():
            for predicate, values in facts.items():
                graph.add(subject, predicate, *values)
    drop_local_paths(graph)
    describe_dataset(opened)
    replace_file(target, serialised(rebased(opened, base) if base else graph, rdf_format))
    return target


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

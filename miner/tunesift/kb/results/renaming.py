"""Keeping current the names of classes and tunes that results repeat."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import PROV, RDF, TS, Anonymous, Literal, anonymous
from tunesift.kb.results.figures import read_finding
from tunesift.kb.results.findings import concept_name
from tunesift.kb.results.suspects import family_name, suspect_name
from tunesift.kb.results.verdicts import verdict_name
from tunesift.model.labels.dimension import Dimension
from tunesift.model.results.suspects import renamed_evidence, renamed_labels, retitled_evidence
from tunesift.prose.findings import headline

Renames = Mapping[str, str]


def refresh_class_names(kb: KnowledgeBase, dimensions: Iterable[Dimension]) -> None:
    """Each class records the name that results know it by."""
    graph = kb.graph
    renames: dict[str, dict[str, str]] = {}
    names: dict[tuple[str, str], str] = {}
    for dimension in dimensions:
        for tune_class in dimension.classes:
            names[dimension.name, tune_class.iri] = tune_class.label
            old = graph.text(tune_class.iri, TS.nameInResults)
            if old and old != tune_class.label:
                renames.setdefault(dimension.name, {})[old] = tune_class.label
    for (_, iri), name in names.items():
        graph.set_values(iri, {TS.nameInResults: name})
    for run in graph.having(TS.inputDigest) if renames else ():
        own = renames.get(graph.text(run, TS.dimension), {})
        _rename_in_nodes(graph, run, TS.confounded, [TS.className], {"": own})
    for result in graph.having(PROV.wasGeneratedBy):
        by = graph.text(graph.iri(result, PROV.wasGeneratedBy), TS.dimension)
        if graph.objects(result, TS.pattern):
            _rename_finding(graph, result, names.get((by, graph.iri(result, TS.class_))), renames)
        elif by in renames:
            _rename_other(graph, result, renames[by])


def _rename_in_nodes(
    graph: Graph, subject: str, link: str, predicates: list[str], renames: Mapping[str, Renames]
) -> None:
    """`renames` are by the control that a node is about; those under "" are for any node."""

    def renames_for(node: Anonymous) -> Renames:
        fitting = (
            own
            for name, own in renames.items()
            if not name or (TS.control, Literal(name)) in node.facts
        )
        return next(fitting, {})

    graph.set(
        subject,
        link,
        [
            anonymous(
                (
                    p,
                    Literal(renamed_labels(v.text, renames_for(node)))
                    if p in predicates and isinstance(v, Literal)
                    else v,
                )
                for p, v in node.facts
            )
            if isinstance(node, Anonymous)
            else node
            for node in graph.objects(subject, link)
        ],
    )


def _rename_finding(
    graph: Graph, iri: str, name: str | None, renames: Mapping[str, Renames]
) -> None:
    if not renames and name in (None, graph.text(iri, TS.className)):
        return

    graph.set_values(iri, {TS.className: name or graph.text(iri, TS.className)})
    for link in (TS.byControl, TS.byGroup):
        _rename_in_nodes(graph, iri, link, [TS.groupName, TS.restsOn], renames)
    # Damaged figures are reported by whatever reads them.
    with suppress(KeyError, ValueError):
        finding = read_finding(graph, iri)
        graph.set_values(iri, {TS.note: "; ".join(finding.notes)})
        graph.set_name(iri, headline(finding))
        graph.set_name(finding.concept, concept_name(finding))


def _rename_other(graph: Graph, iri: str, renames: Renames) -> None:
    """A suspect, a verdict, or the accuracy of a style model."""
    graph.set_values(
        iri,
        {p: renamed_labels(graph.text(iri, p), renames) for p in (TS.className, TS.doubtedName)},
    )
    if TS.Suspect in graph.objects(iri, RDF.type):
        graph.set(
            iri,
            TS.evidence,
            [Literal(renamed_evidence(text, renames)) for text in graph.texts(iri, TS.evidence)],
        )
    if text := graph.text(iri, TS.confusion):
        confusion = {
            renames.get(label, label): {renames.get(guess, guess): n for guess, n in row.items()}
            for label, row in json.loads(text).items()
        }
        graph.set_values(iri, {TS.confusion: json.dumps(confusion, ensure_ascii=False)})


def refresh_titles(kb: KnowledgeBase, former: Mapping[str, str], iris: Mapping[str, str]) -> None:
    """`former` has the earlier title of each item that has a new one, by id."""
    graph = kb.graph
    titles = {f"{old} ({i})": f"{graph.text(iris[i], TS.title)} ({i})" for i, old in former.items()}
    for result in graph.having(PROV.wasGeneratedBy) if former else ():
        types = graph.objects(result, RDF.type)
        about = graph.iri(result, TS.tune) or graph.iri(result, TS.recording)
        title = graph.text(about, TS.title)
        if TS.TuneFamily in types:
            first = min(
                graph.iris(result, TS.hasMember), key=lambda iri: graph.text(iri, TS.id), default=""
            )
            graph.set_name(result, family_name(graph.text(first, TS.title)))
        elif TS.Suspect in types:
            graph.set_name(result, suspect_name(graph.text(result, TS.dimension), title))
            graph.set(
                result,
                TS.evidence,
                [Literal(retitled_evidence(t, titles)) for t in graph.texts(result, TS.evidence)],
            )
        elif title:
            graph.set_name(result, verdict_name(title) if TS.Verdict in types else title)

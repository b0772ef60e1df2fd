"""The error-level and warning-level checks that ROBOT's `report` documents, by their names there.

Each gives the things that fail. docs/ontology.md says where ours read another property than
ROBOT's, and why some do not apply.
"""

import re
from collections import defaultdict

from tunesift.kb.rdf.terms import BUILT_IN, DCTERMS, OWL, RDF, RDFS, SKOS, TS, Anonymous, Literal

OBO = ("http://purl.obolibrary.org/", "http://www.geneontology.org/formats/oboInOwl#")
# These concern only the identifiers and annotations of OBO ontologies.
OBO_ONLY = (
    *("invalid_xref", "invalid_entity_uri", "misused_replaced_by", "duplicate_scoped_synonym"),
    *("missing_subset_declaration", "missing_synonymtype_declaration"),
)
# These can fail only where something is deprecated.
DEPRECATED_ONLY = (
    *("deprecated_boolean_datatype", "deprecated_class_reference"),
    *("deprecated_property_reference", "missing_obsolete_label"),
)


def _entities(graph):
    ontologies = graph.of_type(OWL.Ontology)
    return [s for s in graph.facts if isinstance(s, str) and s not in ontologies]


def _terms(graph):
    return [s for s in _entities(graph) if s.startswith(TS.iri)]


def _shared(graph, subjects, predicate, scope=lambda _: None):
    holders = defaultdict(list)
    for subject in subjects:
        for text in graph.texts(subject, predicate):
            holders[scope(subject), text].append(subject)
    return [own for own in holders.values() if own[1:]]


def _labelled(graph, pattern):
    labels = ((s, text) for s in _entities(graph) for text in graph.texts(s, RDFS.label))
    return [subject for subject, text in labels if re.search(pattern, text)]


def _header_lacks(graph, *predicates):
    headers = graph.of_type(OWL.Ontology)
    return [s for s in headers if not any(graph.objects(s, p) for p in predicates)]


def _equivalents(graph, kind, least):
    found = ((s, graph.objects(s, OWL.equivalentClass)) for s in _entities(graph))
    return [s for s, own in found if sum(isinstance(value, kind) for value in own) >= least]


def annotation_whitespace(graph):
    annotations = {RDFS.label, RDFS.comment, *graph.of_type(OWL.AnnotationProperty)}
    texts = ((s, v.text) for s, p, v in graph.triples() if p in annotations and type(v) is Literal)
    return [subject for subject, text in texts if text != text.strip()]


def duplicate_label_synonym(graph):
    named = ((s, graph.texts(s, SKOS.altLabel)) for s in graph.having(SKOS.altLabel))
    return [
        s for s, synonyms in named if {graph.name(s), *graph.texts(s, RDFS.label)} & {*synonyms}
    ]


def missing_label(graph):
    described = (s for s in _entities(graph) if graph.facts[s].keys() != {RDF.type})
    return [subject for subject in described if not graph.objects(subject, RDFS.label)]


def equivalent_class_axiom_no_genus(graph):
    """The domain of the property may stand in for the genus."""

    def has_domain(term):
        wider = graph.closure([dict(term.facts)[OWL.onProperty]], RDFS.subPropertyOf)
        return any(graph.objects(predicate, RDFS.domain) for predicate in wider)

    return [
        subject
        for subject in graph.having(OWL.equivalentClass)
        for term in graph.objects(subject, OWL.equivalentClass)
        if isinstance(term, Anonymous) and OWL.someValuesFrom in dict(term.facts)
        if not has_domain(term)
    ]


CHECKS = {
    "annotation_whitespace": annotation_whitespace,
    "duplicate_definition": lambda g: _shared(g, _terms(g), RDFS.comment),
    "duplicate_exact_synonym": lambda g: _shared(
        g, _entities(g), SKOS.altLabel, lambda label: g.iri(label, SKOS.inScheme)
    ),
    "duplicate_label": lambda g: _shared(g, _entities(g), RDFS.label),
    "duplicate_label_synonym": duplicate_label_synonym,
    "equivalent_class_axiom_no_genus": equivalent_class_axiom_no_genus,
    "equivalent_pair": lambda g: _equivalents(g, str, 1),
    "illegal_use_of_built_in_vocabulary": lambda g: [
        s for s in _entities(g) if s.startswith(BUILT_IN)
    ],
    "label_formatting": lambda g: _labelled(g, r"[\t\r\n]"),
    "label_whitespace": lambda g: _labelled(g, r"\A\s|\s\Z"),
    "missing_definition": lambda g: [s for s in _terms(g) if not g.text(s, RDFS.comment)],
    "missing_label": missing_label,
    "missing_ontology_description": lambda g: _header_lacks(g, DCTERMS.description),
    "missing_ontology_license": lambda g: _header_lacks(g, DCTERMS.license, DCTERMS.rights),
    "missing_ontology_title": lambda g: _header_lacks(g, DCTERMS.title),
    "misused_obsolete_label": lambda g: _labelled(g, r"(?i)\Aobsolete"),
    "multiple_definitions": lambda g: [s for s in _terms(g) if g.objects(s, RDFS.comment)[1:]],
    "multiple_equivalent_class_definitions": lambda g: _equivalents(g, Anonymous, 2),
    "multiple_equivalent_classes": lambda g: _equivalents(g, str, 2),
    "multiple_labels": lambda g: [s for s in _entities(g) if g.objects(s, RDFS.label)[1:]],
}


def failures(graph):
    return {name: found for name, check in CHECKS.items() if (found := check(graph))}

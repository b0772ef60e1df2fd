"""A suspect's evidence as nested nodes. Classes and tunes are given by IRI, so that new names and
titles, and those of the public view, need no following."""

from collections.abc import Mapping, Sequence

from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import TS, Anonymous, Literal, Term, anonymous, literal
from tunesift.model.melody.viewpoints import pattern_text, stored_pattern
from tunesift.model.results.suspects import SHARED_WORDS, Evidence

_COUNTS = (TS.inClass, TS.classSize, TS.inBackground, TS.backgroundSize)


def evidence_node(evidence: Evidence, tunes: Mapping[str, str]) -> Term:
    """The node for evidence whose classes are IRIs. `tunes` has the tunes' IRIs by id."""
    facts: list[tuple[str, Term]] = [(TS.citedClass, own) for own in evidence.classes]
    if evidence.tune:
        facts.append((TS.citedTune, tunes[evidence.tune]))
        facts.append((TS.similarity, literal(float(evidence.similarity))))
        facts += [(TS.citedViewpoint, Literal(evidence.viewpoint))] if evidence.viewpoint else []
    else:
        facts.append((TS.citedViewpoint, Literal(evidence.viewpoint)))
        facts.append((TS.citedMotif, Literal(pattern_text(evidence.pattern))))
        facts += zip(_COUNTS, map(literal, map(int, evidence.counts)), strict=True)
    return anonymous([*facts, (TS.rivalClass, evidence.rival)] if evidence.rival else facts)


def stored_evidence(terms: Sequence[Term], graph: Graph) -> list[Evidence]:
    """Rules, then motifs, then close tunes, with classes as IRIs. Raises ValueError if damaged."""
    found = [_read(term, graph) for term in terms if isinstance(term, Anonymous)]
    found.sort(
        key=lambda own: (
            bool(own.tune),
            bool(own.rival),
            own.viewpoint == SHARED_WORDS,
            -own.similarity,
        )
    )
    return found + [Evidence(remark=term.text) for term in terms if isinstance(term, Literal)]


def _read(node: Anonymous, graph: Graph) -> Evidence:
    own = Graph()
    for predicate, value in node.facts:
        own.add("", predicate, value)
    classes = tuple(own.iris("", TS.citedClass))
    if tune := own.iri("", TS.citedTune):
        names = graph.text(tune, TS.id), graph.text(tune, TS.title)
        similarity = float(own.text("", TS.similarity))
        kind = own.text("", TS.citedViewpoint)
        return Evidence(classes, kind, tune=names[0], title=names[1], similarity=similarity)
    counts = tuple(int(own.text("", predicate)) for predicate in _COUNTS)
    motif = own.text("", TS.citedViewpoint), stored_pattern(own.text("", TS.citedMotif))
    return Evidence(classes, *motif, counts, own.iri("", TS.rivalClass))

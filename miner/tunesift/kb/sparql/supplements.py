"""The statements that one query needs beyond the file's, worked out from the melodies."""

from collections.abc import Iterator

from tunesift import limits
from tunesift.errors import InputError
from tunesift.kb.collection.traits import value_literal
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.notes.matching import event_test
from tunesift.kb.notes.occurrences import Occurrences
from tunesift.kb.notes.resources import Statement, noted_tunes
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS
from tunesift.kb.results.motifs import Motif, add_motif, runs_inside
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.sparql.needs import Needs
from tunesift.kb.sparql.vocabulary import Vocabulary
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.matching import containing
from tunesift.model.melody.viewpoints import viewpoint_named


def refuse_if_too_many(count: int, what: str) -> None:
    if count > limits.QUERIED_NOTES:
        raise InputError(
            f"the query needs {count:,} {what}, and the limit is {limits.QUERIED_NOTES:,}; "
            "cut out a part with `tunesift export --class`, and query that"
        )


def supplements(
    needs: Needs, vocabulary: Vocabulary, snapshot: Snapshot, collection: TuneCollection
) -> Iterator[Statement]:
    base = vocabulary.base
    scratch = KnowledgeBase.new(snapshot.path, base)
    scratch.graph.remove(scratch.ontology)
    motifs = {
        vocabulary.motifs.get(view.name, {}).get(pattern) or add_motif(scratch, view.name, pattern)
        for _, view, pattern in needs.motifs.values()
    }
    for subject, predicate, value in scratch.graph.triples():
        if subject not in vocabulary.iris:
            yield str(subject), predicate, value
    yield from _subsumptions(motifs, vocabulary)
    for motif in motifs:
        yield from _members(motif, collection)
    for predicate, trait in needs.traits.items():
        yield predicate, RDF.type, OWL.DatatypeProperty
        for tune, number in collection.traits()[trait].items():
            yield collection.listing[tune].iri, predicate, value_literal(number)
    is_own = needs.event_classes & vocabulary.event_classes
    definitions = snapshot.workspace.document.graph if is_own else Graph()
    tests = {iri: event_test(definitions, base, iri) for iri in needs.event_classes}
    stored = (motif for own in vocabulary.motifs.values() for motif in own.values())
    wanted = motifs.union(stored if needs.all_occurrences else ())
    occurrences = Occurrences(collection, wanted if needs.occurrences else ())
    refuse_if_too_many(len(occurrences), "occurrences")
    for noted in noted_tunes(base, collection) if tests or occurrences else ():
        yield from occurrences.statements(noted)
        for iri, test in tests.items():
            events = [*noted.phrases] if test.is_of_phrases else noted.notes
            yield from ((events[place], RDF.type, iri) for place in test.places(noted.melody))


def _members(motif: Motif, collection: TuneCollection) -> Iterator[Statement]:
    features = collection.features(viewpoint_named(motif.viewpoint))
    ids = list(features)
    for row in containing(features.corpus, [motif.pattern]).nonzero()[0].tolist():
        tune = collection.listing[ids[row]].iri
        yield tune, RDF.type, motif.tune_class
        yield tune, TS.contains, motif.individual


def _subsumptions(new: set[Motif], vocabulary: Vocabulary) -> Iterator[Statement]:
    """Each motif lies under every run inside it."""
    motifs = {name: dict(own) for name, own in vocabulary.motifs.items()}
    for motif in new:
        motifs.setdefault(motif.viewpoint, {})[motif.pattern] = motif
        yield motif.individual, RDF.type, TS.Passage
    inside = runs_inside(motifs) if new else {}
    for motif in (motif for own in motifs.values() for motif in own.values()):
        for run in inside.get(motif.individual, ()):
            if run != motif and (run in new or motif in new):
                yield motif.individual, RDF.type, run.motif_class
                yield motif.motif_class, RDFS.subClassOf, run.motif_class
                yield motif.tune_class, RDFS.subClassOf, run.tune_class

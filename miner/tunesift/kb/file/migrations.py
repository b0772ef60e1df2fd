"""Bringing a knowledge base of an earlier format up to date, in memory.

The file itself changes only when a command next has something to store.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import PurePosixPath

from tunesift.kb.collection.labels import dimensions
from tunesift.kb.collection.recordings import FEATURE_SET_NAME
from tunesift.kb.document import FORMAT_VERSION, KnowledgeBase, schema
from tunesift.kb.file.earlier_runs import state_questions
from tunesift.kb.rdf.display import tell_apart
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import given_parent
from tunesift.kb.rdf.parser import parse_rdf
from tunesift.kb.rdf.terms import DCTERMS, OWL, PROV, RDF, RDFS, SKOS, TS, Literal, local_name
from tunesift.kb.results.evidence import evidence_node
from tunesift.kb.results.figures import read_finding, write_figures
from tunesift.kb.results.motif_names import motif_named
from tunesift.kb.results.motifs import event_class
from tunesift.model.melody.viewpoints import stored_pattern
from tunesift.model.names import slug
from tunesift.model.questions.tunes import NO_FAMILIES
from tunesift.model.results.analysis import TONIC
from tunesift.model.results.suspects import TRAIT, Evidence
from tunesift.model.transcription import MACHINE
from tunesift.prose.findings import headline

# Format 1 recorded only a file's name. What `.xml` and `.txt` hold is learnt from the file later.
_SOURCES = {
    "ABC": (".abc",),
    "MIDI": (".mid", ".midi", ".kar"),
    "kern": (".krn", ".kern"),
    "EsAC": (".sm", ".esac"),
    "MusicXML": (".musicxml", ".mxl"),
    "MEI": (".mei",),
}
# Up to format 3, a suspect's evidence was stored as these sentences.
_COMPARED = re.compile(r"Has (.*?), like (\d+) of (\d+) in (.*) and (\d+) of (\d+) in (.*)\.")
_BROKEN = re.compile(
    r"Breaks a rule: (.*) avoids (.*), found in (\d+) of its other (\d+) tunes and in (\d+) of "
    r"(\d+) elsewhere\."
)
_CLOSE = re.compile(r"Is (\d+)% like .* \(([a-z0-9-]+)\): (.*)\.")
_MOTIF = re.compile(r"the (metre|key) (\S+)|([a-z+ -]+) (\[[^\]]*\]) \(.*\)")


def _from_1(kb: KnowledgeBase) -> None:
    """Format 2 has each tune's source and timing, results of the test with strata, and what
    is needed to follow moves, edits and new names."""
    graph = kb.graph
    sources = {ending: source for source, endings in _SOURCES.items() for ending in endings}
    for tune in graph.having(TS.pitches):
        ending = PurePosixPath(graph.text(tune, TS.sourceFile)).suffix.lower()
        source = sources.get(ending, "") if graph.objects(tune, TS.staffSteps) else "MIDI"
        graph.set_values(
            tune, {TS.sourceFormat: source, TS.unchecked: source in ("", "MIDI") or None}
        )
    for run in graph.having(TS.inputDigest):
        if {TS.MiningRun, TS.SuspectSearch} & {*graph.objects(run, RDF.type)}:
            graph.set_values(run, {TS.needsNewRun: True})
    _keep_leftovers(graph)
    _record_hierarchy_and_names(graph)
    _mark_as_earlier(graph, graph.having(TS.pValue))


def _mark_as_earlier(graph: Graph, findings: Iterable[str]) -> None:
    for iri in findings:
        # Damaged figures are reported by whatever reads them, and must not keep the file shut.
        with suppress(KeyError, ValueError):
            finding = replace(read_finding(graph, iri), needs_new_run=True)
            write_figures(graph, iri, finding)
            graph.set_name(iri, headline(finding))


def _keep_leftovers(graph: Graph) -> None:
    """Mark as absent the tunes that had left their files, which format 1 kept as former results."""
    for iri in graph.of_type(TS.FormerResult):
        noun, _, item_id = local_name(iri).partition("_")
        if noun in ("tune", "recording"):
            graph.discard(iri, RDF.type, TS.FormerResult)
            graph.add(iri, RDF.type, TS.AbsentItem)
            graph.set_values(iri, {TS.formerId: item_id})


def _record_hierarchy_and_names(graph: Graph) -> None:
    """Record each label's name, and the parents that a subclass axiom repeats. Any other
    `skos:broader` is a user's, yet to be followed."""
    labels = [
        iri for iri in graph.having(TS.kindClass) if SKOS.Concept in graph.objects(iri, RDF.type)
    ]
    names = {iri: (graph.text(iri, TS.dimension), graph.given_name(iri)) for iri in labels}
    sharing = Counter(names.values())
    for label in labels:
        above = graph.objects(graph.iri(label, TS.kindClass), RDFS.subClassOf)
        parents = [
            p for p in graph.iris(label, SKOS.broader) if graph.iri(p, TS.kindClass) in above
        ]
        graph.set(label, TS.followedParent, parents)
        if sharing[names[label]] == 1:
            graph.set_values(graph.iri(label, TS.tuneClass), {TS.nameInResults: names[label][1]})


def _from_2(kb: KnowledgeBase) -> None:
    """Format 3 has phrases, which are read from the tunes' files when first needed. It also has
    sheets' tonics, which outdate what was found by scale degree, and tests that count whole tune
    families once, and not only near-copies. Its classes state their parents, its labels their
    scheme, and no two things share a display name."""
    graph = kb.graph
    for run in graph.of_type(TS.MiningRun):
        if "scale-degree" in graph.text(run, TS.viewpoint):
            graph.set_values(run, {TS.dependsOn: TONIC})
        is_shuffled = graph.objects(run, TS.permutations) and graph.objects(run, TS.inputDigest)
        if is_shuffled and graph.text(run, TS.familiesFrom) != NO_FAMILIES:
            graph.set_values(run, {TS.needsNewRun: True})
            _mark_as_earlier(graph, graph.having(PROV.wasGeneratedBy, run))
    # With a data property, a class of events was an individual too, which Protégé then declared.
    for event in graph.having(RDFS.subClassOf, TS.Event):
        if viewpoint := graph.text(event, TS.viewpoint):
            graph.set_values(event, {TS.viewpoint: None, TS.ofViewpoint: viewpoint})
            graph.discard(event, RDF.type, OWL.NamedIndividual)
    _state_parents(kb)
    for feature_set in graph.of_type(TS.FeatureSet):
        if not graph.objects(feature_set, RDFS.label):
            graph.set_name(feature_set, FEATURE_SET_NAME)
    tell_apart(graph)


def _renew_definitions(graph: Graph) -> None:
    former = parse_rdf((files("tunesift.ontology") / "former-definitions.ttl").read_bytes())
    for term, predicate, definition in former.triples():
        if definition in graph.objects(term, predicate):
            graph.discard(term, predicate, definition)
            graph.add(term, predicate, *schema().objects(term, predicate))


def _state_parents(kb: KnowledgeBase) -> None:
    """State each class's parent. It follows from the file already, so no class gains a tune."""
    graph = kb.graph
    for concept in graph.having(TS.ofPattern):
        graph.add(concept, RDFS.subClassOf, *filter(None, [given_parent(graph, concept)]))
    for store in dimensions(kb).values():
        if store.root_class not in graph:
            continue
        graph.add(store.root_class, RDFS.subClassOf, TS.Item)
        labels = {iris.individual: iris for iris in store.labels.values()}
        for individual, kind, tunes in labels.values():
            graph.add(individual, SKOS.inScheme, store.iri)
            above = [labels[p] for p in graph.iris(individual, TS.followedParent) if p in labels]
            kinds = graph.objects(kind, RDFS.subClassOf)
            parents = [own.tunes for own in above if own.tunes and own.kind in kinds]
            if tunes in graph:
                graph.add(tunes, RDFS.subClassOf, *parents or [store.root_class])


def _from_3(kb: KnowledgeBase) -> None:
    """Format 4 tells guessed bar lines and tempos from known ones, and remembers removed tunes and
    what classes were before they were merged or renamed. Each run has its whole question, and a
    suspect its evidence as values. An interval's class lies under its contour's."""
    graph = kb.graph
    state_questions(graph)
    for tune in graph.having(TS.sourceFormat, Literal("MIDI")):
        graph.set_values(tune, {TS.unchecked: True, TS.barsGuessed: True})
    for tune in graph.having(TS.sourceFormat, Literal(MACHINE)):
        graph.set_values(tune, {TS.tempoGuessed: True})
    # A label's id was made of its first name.
    for label in graph.having(TS.synonym):
        key = graph.text(label, TS.id).partition("/")[2]
        names = [name for name in graph.texts(label, TS.synonym) if slug(name) == key]
        is_renamed = names and slug(graph.given_name(label)) != key
        if is_renamed and not graph.objects(label, TS.formerName):
            graph.set_values(label, {TS.earlierName: json.dumps(names[:1], ensure_ascii=False)})
    graph.discard(kb.ontology, DCTERMS.conformsTo, f"{TS.iri.rstrip('#')}/3")
    for event in graph.having(TS.ofViewpoint):
        if named := motif_named(event.removeprefix(kb.base)):
            event_class(kb, named.pattern.steps[0][0])
    _renew_definitions(graph)
    _cite_evidence(kb)


def _cite_evidence(kb: KnowledgeBase) -> None:
    """Turn suspects' sentences into values. One that a user has reworded stays as their remark."""
    graph, stores = kb.graph, dimensions(kb)
    tunes = {graph.text(iri, TS.id): iri for iri in graph.having(TS.pitches)}
    for suspect in graph.of_type(TS.Suspect):
        store = stores.get(graph.text(suspect, TS.dimension))
        labels = store.individuals() if store else {}
        # Users' own classes may belong to any dimension, so the labels of this one come last.
        own = [*graph.having(TS.nameInResults), *labels]
        iris = {graph.text(iri, TS.nameInResults) or graph.name(iri): iri for iri in own}
        for sentence in graph.texts(suspect, TS.evidence):
            if evidence := _evidence_in(sentence):
                graph.discard(suspect, TS.evidence, Literal(sentence))
                # One about a class or tune that has gone since is outdated.
                if evidence.rival in ("", *iris) and (evidence.tune in tunes or evidence.counts):
                    graph.add(
                        suspect, TS.evidence, evidence_node(evidence.with_classes(iris), tunes)
                    )


def _evidence_in(sentence: str) -> Evidence | None:
    if found := _CLOSE.fullmatch(sentence):
        return Evidence(tuple(found[3].split("; ")), tune=found[2], similarity=int(found[1]) / 100)
    if found := _COMPARED.fullmatch(sentence):
        motif, label, rival, counts = found[1], found[4], found[7], found.group(2, 3, 5, 6)
    elif found := _BROKEN.fullmatch(sentence):
        motif, label, rival, counts = found[2], found[1], "", found.group(3, 4, 5, 6)
    else:
        return None
    named = _MOTIF.fullmatch(motif)
    viewpoint = (named[1] or named[3]) if named else TRAIT
    pattern = stored_pattern(named[4] or f"[{named[2]}]") if named else (motif,)
    return Evidence((label,), viewpoint, pattern, tuple(map(int, counts)), rival)


_STEPS = {1: _from_1, 2: _from_2, 3: _from_3}


def migrate(kb: KnowledgeBase) -> None:
    for version in range(int(kb.graph.text(kb.ontology, TS.formatVersion)), FORMAT_VERSION):
        _STEPS[version](kb)
        kb.graph.set_values(kb.ontology, {TS.formatVersion: version + 1})

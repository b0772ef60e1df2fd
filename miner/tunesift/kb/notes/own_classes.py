"""Classes that a user defines from motifs, notes or traits.

A reasoner that reads the file sees no notes. So tunesift states what it needs: the motifs and
traits that such classes name, and for each `hasEvent some …` in them, which tunes match it.
"""

from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.notes.note_conditions import EventTest, UnmatchableError, event_test
from tunesift.kb.notes.values import NOTE_VALUES
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import (
    OWL,
    RDF,
    RDFS,
    SKOS,
    STANDARD,
    TS,
    XSD,
    Anonymous,
    Blank,
    Items,
    Literal,
    Subject,
    Term,
    all_of,
    local_name,
    mentions,
    restriction,
    some,
)
from tunesift.kb.results.motif_names import EVENT, KINDS, motif_named
from tunesift.kb.results.motifs import add_motif
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import TRAITS
from tunesift.model.names import slug

_GIVEN_DEFINITIONS = (TS.ofPattern, TS.ofTrait, TS.ofViewpoint, TS.matchKey)
_CLASS_AXIOMS = (OWL.equivalentClass, RDFS.subClassOf, OWL.intersectionOf, OWL.unionOf)
_TERM_TYPES = {OWL.Class, OWL.DatatypeProperty}
_OF_LABELS = ("Tunes_", "Kind_")
_TO_NOTES = (TS.hasEvent, TS.firstNote, TS.lastNote)
_RESTRICTION = (OWL.onProperty, OWL.someValuesFrom)


def trait_named(name: str) -> str | None:
    """The trait whose property has this name after the base."""
    return next((trait for trait in TRAITS if name == f"trait_{slug(trait)}"), None)


def _is_of_a_label(term: Term) -> bool:
    return isinstance(term, str) and (
        term.startswith(TS.iri) or local_name(term).startswith(_OF_LABELS)
    )


def _own_terms_in(piece: Graph) -> list[Subject]:
    """The classes, data properties and axioms that are not plainly tunesift's own."""
    found: list[Subject] = []
    for subject, facts in piece.facts.items():
        is_term = not _TERM_TYPES.isdisjoint(facts.get(RDF.type, ()))
        if is_term or isinstance(subject, Blank) or not facts.keys().isdisjoint(_CLASS_AXIOMS):
            is_given = not facts.keys().isdisjoint(_GIVEN_DEFINITIONS) or (
                _is_of_a_label(subject)
                and SKOS.prefLabel in facts
                and len(facts.get(OWL.equivalentClass, ()))
                <= local_name(str(subject)).startswith("Tunes_")
                and all(map(_is_of_a_label, facts.get(RDFS.subClassOf, ())))
                and facts.keys().isdisjoint((OWL.intersectionOf, OWL.unionOf))
            )
            found += [] if is_given else [subject]
    return found


def _own_terms(graph: Graph) -> list[Subject]:
    return [subject for piece in graph.gathered(_own_terms_in) for subject in piece]


def _definitions(graph: Graph) -> Iterator[tuple[Subject, Term]]:
    """The class expressions that a user may have written, each with the class that it is about."""
    for subject in _own_terms(graph):
        facts = graph.about(subject)
        if isinstance(subject, Blank) and facts.keys() >= {*_RESTRICTION}:
            # The left side of a general axiom.
            kept = (RDF.type, *_RESTRICTION)
            yield subject, Anonymous(tuple((p, facts[p][0]) for p in kept if p in facts))
        yield from ((subject, value) for p in _CLASS_AXIOMS for value in facts.get(p, ()))


def restrictions_in(term: Term) -> Iterator[Anonymous]:
    """The outermost restrictions in an expression, other than those on `contains`."""
    if isinstance(term, Anonymous) and dict(term.facts).get(OWL.onProperty) not in (
        None,
        TS.contains,
    ):
        yield term
    elif isinstance(term, Anonymous | Items):
        for part in term.items if isinstance(term, Items) else dict(term.facts).values():
            yield from restrictions_in(part)


def match_classes(graph: Graph) -> dict[str, Anonymous]:
    """The classes that stand for the users' `hasEvent some …`, each with that expression."""
    return {
        iri: parent
        for iri in graph.having(TS.matchKey)
        for parent in graph.objects(iri, RDFS.subClassOf)
        if isinstance(parent, Anonymous) and dict(parent.facts).get(OWL.onProperty) in _TO_NOTES
    }


def event_test_of(graph: Graph, base: str, expression: Anonymous) -> EventTest:
    """The test of the events in `hasEvent some …`, `firstNote some …` or `lastNote some …`."""
    facts = dict(expression.facts)
    if (events := facts.get(OWL.someValuesFrom)) is None:
        raise UnmatchableError("`hasEvent`, `firstNote` and `lastNote` go only with `some`")
    if facts[OWL.onProperty] == TS.hasEvent:
        return event_test(graph, base, events)
    is_first = facts[OWL.onProperty] == TS.firstNote
    test = event_test(
        graph, base, all_of(TS.Note, TS.TuneStart if is_first else TS.TuneEnd, events)
    )
    if is_first and test.notes_before:
        raise UnmatchableError("a first note has no interval; put `next some` before it")
    return test._replace(admits=lambda _: False)


class OwnClasses:
    """States what a user's classes need. `warnings` name the classes that will lack members."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self.warnings = kb, list[str]()
        self._tests: dict[str, tuple[Anonymous, EventTest, str]] = {}
        self._names = {subject for subject in _own_terms(kb.graph) if isinstance(subject, str)}
        for subject, definition in _definitions(kb.graph):
            self._names.update(mentions(definition))
            for found in restrictions_in(definition):
                self._take(subject, found)
        self.warnings += self._misspelt()

    def _misspelt(self) -> Iterator[str]:
        graph, base = self._kb.graph, self._kb.base
        marks = (*_GIVEN_DEFINITIONS, TS.traitName, OWL.equivalentClass)
        beginnings = tuple(f"{kind}_" for kind in (*KINDS, "trait"))
        for name in (name for name in self._own_names() if name.startswith(beginnings)):
            is_known = any(graph.objects(base + name, mark) for mark in marks)
            if not (
                is_known or motif_named(name) or trait_named(name) or graph.having(base + name)
            ):
                yield f"{name} is the name of no motif or trait, so no tune has it."

    def _take(self, subject: Subject, expression: Anonymous) -> None:
        graph, base = self._kb.graph, self._kb.base
        name = graph.name(subject) if isinstance(subject, str) else "a general axiom"
        predicate = str(dict(expression.facts)[OWL.onProperty])
        is_trait = trait_named(predicate.removeprefix(base)) or graph.objects(
            predicate, TS.traitName
        )
        try:
            if predicate in _TO_NOTES:
                key = sha256(repr(expression).replace(base, "").encode()).hexdigest()[:12]
                test = event_test_of(graph, base, expression)
                self._tests.setdefault(key, (expression, test, name))
            elif predicate in (*NOTE_VALUES, TS.next) and not _is_of_events(self._kb, subject):
                raise UnmatchableError(f"{local_name(predicate)} needs `hasEvent some` before it")
            elif TS.inTune in mentions(expression) and predicate != TS.inTune:
                raise UnmatchableError("`inverse inTune` is not followed; write `hasEvent some`")
            elif is_trait and {XSD.double, XSD.float} & {*mentions(expression)}:
                raise UnmatchableError(
                    "a trait's numbers are xsd:decimal, not xsd:double or xsd:float"
                )
        except UnmatchableError as error:
            self.warnings.append(f"The tunes of {name!r} cannot be matched, since {error}.")

    def _own_names(self) -> list[str]:
        base = self._kb.base
        return sorted(iri.removeprefix(base) for iri in self._names if iri.startswith(base))

    def unstated_traits(self) -> list[str]:
        graph, base = self._kb.graph, self._kb.base
        names = (n for n in self._own_names() if not graph.objects(base + n, TS.traitName))
        return [
            trait for name in names if name.startswith("trait_") and (trait := trait_named(name))
        ]

    def adopt_motifs(self) -> bool:
        """Define the motifs that are only named. Returns whether there were any."""
        graph, base = self._kb.graph, self._kb.base
        marks = (TS.ofPattern, TS.motifClass)
        names = [n for n in self._own_names() if not any(graph.objects(base + n, m) for m in marks)]
        named = {n: motif for n in names if (motif := motif_named(n)) and motif.kind != EVENT}
        for name, (_, pattern) in named.items():
            add_motif(self._kb, pattern)
            # Without a statement that is not tunesift's own, it would be swept away.
            graph.add(
                base + name, RDFS.comment, Literal("Named by a user, and defined by tunesift.")
            )
        return bool(named)

    def declare_matches(self) -> bool:
        """Give each expression its class, and no other. Returns whether any is in use or was."""
        graph = self._kb.graph
        former = graph.having(TS.matchKey)
        wanted = {f"{self._kb.base}NoteMatch_{key}": key for key in self._tests}
        for iri in {*former} - wanted.keys():
            graph.remove(iri)
        for iri, key in wanted.items():
            expression, _, name = self._tests[key]
            graph.add(iri, RDF.type, OWL.Class)
            graph.set_name(iri, f"With the notes of {name} ({key[:4]})")
            graph.set_values(iri, {TS.matchKey: key})
            graph.set(
                iri, OWL.equivalentClass, [restriction(TS.noteMatch, OWL.hasValue, Literal(key))]
            )
            # A tune contains itself, so both ways of writing a motif's class hold of it.
            graph.set(iri, RDFS.subClassOf, [TS.Tune, expression, some(TS.contains, expression)])
        return bool(former or wanted)

    def state_matches(self, melodies: Mapping[str, Callable[[], Melody]]) -> None:
        """State which expressions each tune, by IRI, matches. It is decoded only if need be."""
        for tune, decoded in melodies.items():
            melody = decoded() if self._tests else None
            keys = [k for k, (_, test, _) in self._tests.items() if melody and test.places(melody)]
            self._kb.graph.set(tune, TS.noteMatch, map(Literal, sorted(keys)))


def _is_of_events(kb: KnowledgeBase, subject: Subject) -> bool:
    try:
        event_test(kb.graph, kb.base, subject)
    except UnmatchableError:
        return False
    return True


def event_classes(kb: KnowledgeBase) -> set[str]:
    """A user's own classes of notes or phrases, such as one of all leaps."""
    graph = kb.graph
    names = {iri for subject, term in _definitions(graph) for iri in (subject, term)}
    names.update(p for s in graph.having(TS.ofViewpoint) for p in graph.iris(s, RDFS.subClassOf))
    own = (
        iri
        for iri in names
        if isinstance(iri, str) and not (_is_of_a_label(iri) or iri.startswith(STANDARD))
    )
    return {iri for iri in own if _is_of_events(kb, iri) and not graph.objects(iri, TS.ofViewpoint)}

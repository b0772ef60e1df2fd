"""Which notes or phrases of a melody are in a class expression, such as
`interval value 5 and next some (degree value "1")`.

All of a melody is known, so `not` has its everyday meaning here.
"""

import operator
from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from tunesift.kb.collection.trait_properties import stored_value
from tunesift.kb.notes.values import NOTE_VALUES, TEXTS
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, RDFS, TS, XSD, Anonymous, Items, Literal, Term, local_name
from tunesift.kb.results.motif_names import EVENT, motif_named
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import Value

_IN_A_PHRASE, _IN_A_WORD = {TS.PhraseStart, TS.PhraseEnd}, {TS.WordStart, TS.WordEnd}
_IN_A_PART = _IN_A_PHRASE | _IN_A_WORD
ANCHORS = (TS.TuneStart, TS.TuneEnd, *sorted(_IN_A_PART))
_FACETS = {
    XSD.minInclusive: operator.ge,
    XSD.minExclusive: operator.gt,
    XSD.maxInclusive: operator.le,
    XSD.maxExclusive: operator.lt,
}
_WHOLE = (XSD.integer, XSD.int, XSD.long)
_Column = Callable[[Melody], Sequence[Value] | None]


class UnmatchableError(Exception):
    """An expression asks more than can be matched. The text follows "… cannot be matched,
    since"."""


class _Events:
    """One melody's notes or phrases, by their places from 0. No run goes on into a `first`."""

    def __init__(self, melody: Melody, test: "EventTest") -> None:
        phrases = melody.phrase_notes()
        self.all = set(range(len(phrases if test.is_of_phrases else melody)))
        self.firsts = {p.start for p in phrases} if test.traits & _IN_A_PHRASE else {0}
        self._words = melody.word_notes() if test.traits & _IN_A_WORD else []
        self.firsts.update(*((word.start, word.stop) for word in self._words))
        self._melody = melody
        self._columns: dict[_Column, Sequence[Value]] = {}

    def having(self, column: _Column, is_wanted: Callable[[Value], bool]) -> set[int]:
        if column not in self._columns:
            self._columns[column] = column(self._melody) or ()
        values = self._columns[column]
        lacking, wanted = len(self.all) - len(values), set(filter(is_wanted, set(values)))
        found = {place for place, value in enumerate(values, lacking) if value in wanted}
        return found - self.firsts if lacking else found

    def at(self, anchor: str, notes_before: int) -> set[int]:
        """The places at an anchor. An interval begins a note before the one it is stated of."""
        places = {
            TS.TuneStart: [notes_before],
            TS.PhraseStart: [first + notes_before for first in self.firsts],
            TS.TuneEnd: [len(self.all) - 1],
            TS.PhraseEnd: [first - 1 for first in (*self.firsts, len(self.all))],
            TS.WordStart: [word[notes_before] for word in self._words if word[notes_before:]],
            TS.WordEnd: [word[-1] for word in self._words],
        }
        return self.all.intersection(places[anchor])


class EventTest(NamedTuple):
    """A test of notes or phrases, made from a class expression.

    `holds` gives the places that pass, and is told how many notes before it the rest of its event
    looks at. `admits` says whether a pattern with such classes of events could pass. `traits` has
    its anchors, `ts:next` if it looks ahead, and `ts:Note` or `ts:Phrase` for what it is about.
    """

    holds: Callable[[_Events, int], set[int]]
    admits: Callable[[Set[str]], bool]
    traits: frozenset[str] = frozenset()
    notes_before: int = 0

    @property
    def is_of_phrases(self) -> bool:
        return TS.Phrase in self.traits

    def places(self, melody: Melody) -> set[int]:
        return self.holds(_Events(melody, self), 0)


def event_test(graph: Graph, base: str, expression: Term) -> EventTest:
    """The test that an expression stands for. Raises UnmatchableError if there is none."""
    test = _Compiler(graph, base).of(expression)
    if test.is_of_phrases and test.traits & {TS.Note, *_IN_A_PHRASE}:
        raise UnmatchableError("it asks about single notes and whole phrases at once")
    return test


class _Compiler:
    def __init__(self, graph: Graph, base: str) -> None:
        self._graph, self._base = graph, base
        self._named: dict[str, EventTest | None] = {}

    def of(self, term: Term) -> EventTest:
        if isinstance(term, str):
            return self._of_class(term)
        facts = dict(term.facts) if isinstance(term, Anonymous) else {}
        if isinstance(parts := facts.get(OWL.intersectionOf), Items) and parts.items:
            return _all_of([self.of(part) for part in parts.items])
        if isinstance(parts := facts.get(OWL.unionOf), Items) and parts.items:
            return _any_of([self.of(part) for part in parts.items])
        if OWL.complementOf in facts:
            return _none_of(self.of(facts[OWL.complementOf]))
        on, filler = facts.get(OWL.onProperty), facts.get(OWL.someValuesFrom)
        if on == TS.next and filler:
            return _followed_by(self.of(filler))
        if isinstance(on, str) and on in NOTE_VALUES and (given := facts.get(OWL.hasValue, filler)):
            is_wanted = _value_test(on, given)
            return EventTest(
                lambda events, _: events.having(NOTE_VALUES[on], is_wanted),
                lambda _: False,
                frozenset([TS.Note]),
                on == TS.interval,
            )
        raise UnmatchableError(
            "only `and`, `or`, `not`, `next some`, and `value` or `some` with a note's own "
            "properties may follow `hasEvent some`"
        )

    def _of_class(self, iri: str) -> EventTest:
        if iri in ANCHORS:
            return EventTest(
                lambda e, before: e.at(iri, before), lambda c: iri in c, frozenset([iri])
            )
        if iri in (OWL.Thing, TS.Event, TS.Note, TS.Phrase):
            kind = frozenset({iri} & {TS.Note, TS.Phrase})
            return EventTest(lambda events, _: events.all, lambda _: not kind, kind)
        if (name := motif_named(iri.removeprefix(self._base))) and name.kind == EVENT:
            view, wanted = name.pattern.view, {*name.pattern.features}
            return EventTest(
                lambda events, _: events.having(view.features, wanted.__contains__),
                lambda classes: iri in classes,
                frozenset([TS.Phrase if view.is_per_phrase else TS.Note]),
                view.notes_before,
            )
        if iri not in self._named:
            self._named[iri] = None
            meanings = [
                *self._graph.objects(iri, OWL.equivalentClass),
                *self._graph.having(RDFS.subClassOf, iri),
            ]
            self._named[iri] = _any_of(list(map(self.of, meanings))) if meanings else None
        if (test := self._named[iri]) is None:
            raise UnmatchableError(f"{local_name(iri)} is not defined from notes or phrases")
        return test


def _traits(tests: Iterable[EventTest]) -> frozenset[str]:
    return frozenset().union(*(test.traits for test in tests))


def _all_of(tests: list[EventTest]) -> EventTest:
    ends = any(
        test.traits & {TS.PhraseEnd, TS.WordEnd} and TS.next not in test.traits for test in tests
    )
    if ends and TS.next in _traits(tests):
        raise UnmatchableError("a motif cannot go on after PhraseEnd or WordEnd")
    own = max(test.notes_before for test in tests)
    return EventTest(
        lambda events, before: set.intersection(
            *(t.holds(events, max(before, own)) for t in tests)
        ),
        lambda classes: all(test.admits(classes) for test in tests),
        _traits(tests),
        own,
    )


def _any_of(tests: list[EventTest]) -> EventTest:
    if len({test.traits.isdisjoint(_IN_A_PART) for test in tests}) > 1:
        raise UnmatchableError(
            "only one side of an `or` is tied to a phrase or word; give each its own "
            "`hasEvent some`"
        )
    return EventTest(
        lambda events, before: set().union(*(test.holds(events, before) for test in tests)),
        lambda classes: any(test.admits(classes) for test in tests),
        _traits(tests),
        max(test.notes_before for test in tests),
    )


def _none_of(test: EventTest) -> EventTest:
    if test.traits & _IN_A_PART:
        raise UnmatchableError("the start or end of a phrase or word cannot stand under `not`")
    return test._replace(
        holds=lambda events, before: events.all - test.holds(events, before), admits=lambda _: False
    )


def _followed_by(test: EventTest) -> EventTest:
    if test.traits & {TS.TuneStart, TS.PhraseStart, TS.WordStart}:
        raise UnmatchableError(
            "TuneStart, PhraseStart and WordStart belong in a motif's first event"
        )
    return EventTest(
        lambda events, _: {place - 1 for place in test.holds(events, 0) - events.firsts},
        test.admits,
        test.traits | {TS.next},
    )


def _value_test(predicate: str, wanted: Term) -> Callable[[Value], bool]:
    if isinstance(wanted, Literal):
        return {_value(predicate, wanted)}.__contains__
    facts = dict(wanted.facts) if isinstance(wanted, Anonymous) else {OWL.onDatatype: wanted}
    if isinstance(listed := facts.get(OWL.oneOf), Items):
        return {_value(predicate, item) for item in listed.items}.__contains__
    datatype, facets = facts.get(OWL.onDatatype), facts.get(OWL.withRestrictions, Items(()))
    _check_datatype(predicate, datatype)
    assert isinstance(facets, Items)
    bounds = [
        fact for facet in facets.items if isinstance(facet, Anonymous) for fact in facet.facts
    ]
    if any(facet not in _FACETS or predicate in TEXTS for facet, _ in bounds):
        raise UnmatchableError("only numbers can have a range, with <, <=, > and >=")
    limits = [(_FACETS[facet], _value(predicate, bound)) for facet, bound in bounds]
    return lambda value: (
        (datatype not in _WHOLE or value == int(value))
        and all(is_within(value, bound) for is_within, bound in limits)
    )


def _check_datatype(predicate: str, datatype: Term | None) -> None:
    name = local_name(predicate)
    if predicate in TEXTS and datatype != XSD.string:
        raise UnmatchableError(f'a {name} is a text, and stands in quotes, as "5" does')
    if predicate not in TEXTS and datatype not in (XSD.decimal, *_WHOLE):
        raise UnmatchableError(f"{name} takes an xsd:integer or xsd:decimal, without quotes")


def _value(predicate: str, term: Term) -> Value:
    _check_datatype(predicate, term.datatype if isinstance(term, Literal) else None)
    assert isinstance(term, Literal)
    try:
        return stored_value(term)
    except ValueError:
        raise UnmatchableError(f"{term.text!r} is no number") from None

"""What tunes and recordings share as individuals: an id, a title, a file and fields."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from tunesift.errors import InputError
from tunesift.kb.base import KnowledgeBase
from tunesift.kb.terms import CONDITIONS, OWL, RDF, RDFS, TS, Blank, Literal, Term
from tunesift.music.names import first_free, slug
from tunesift.music.recording import Recording
from tunesift.music.tune import Fields, Tune

Stored = TypeVar("Stored", Tune, Recording)
FieldProperties = dict[str, dict[str, str]]


def field_properties(kb: KnowledgeBase) -> FieldProperties:
    """For the header and for the sheet, each field's property by its name."""
    return {
        source: {kb.graph.given_name(p): p for p in kb.graph.having(RDFS.subPropertyOf, source)}
        for source in (TS.headerField, TS.sheetField)
    }


class ItemStore(ABC, Generic[Stored]):
    """The tunes or the recordings of a knowledge base, by id. Each has the property `marker`:
    one that a user has described without it is none of tunesift's."""

    noun: ClassVar[str]
    item_class: ClassVar[str]
    marker: ClassVar[str]
    content_properties: ClassVar[tuple[str, ...]]

    def __init__(self, kb: KnowledgeBase, properties: FieldProperties) -> None:
        self._kb = kb
        self._graph = kb.graph
        self._field_properties = properties
        self.iris: dict[str, str] = {}
        for iri in kb.graph.having(self.marker):
            item_id = kb.graph.text(iri, TS.id)
            if not item_id or item_id in self.iris:
                raise InputError(f"the {self.noun} <{iri}> needs a ts:id of its own", kb.path)
            self.iris[item_id] = iri
        self._items: dict[str, Stored] = {}

    @abstractmethod
    def _parsed(self, iri: str) -> Stored:
        """The item with its content alone. Raises ValueError if that is damaged."""

    @abstractmethod
    def _describe(self, iri: str, item: Stored) -> None:
        """Write the item's content."""

    def is_taken(self, item_id: str) -> bool:
        return item_id in self.iris or f"{self._kb.base}{self.noun}_{item_id}" in self._graph

    def title(self, item_id: str) -> str:
        return self._graph.text(self.iris[item_id], TS.title)

    def content_texts(self, item_id: str) -> list[str]:
        """What digests cover of an item."""
        return [self._graph.text(self.iris[item_id], p) for p in self.content_properties]

    def all(self) -> list[Stored]:
        return [self[item_id] for item_id in self.iris]

    def __getitem__(self, item_id: str) -> Stored:
        if item_id not in self._items:
            self._items[item_id] = self._read(item_id)
        return self._items[item_id]

    def _read(self, item_id: str) -> Stored:
        iri, graph = self.iris[item_id], self._graph
        try:
            item = self._parsed(iri)
        except ValueError:
            raise InputError(
                f"the stored data of the {self.noun} {item_id} are damaged; "
                f"`tunesift remove` it and add its file again",
                self._kb.path,
            ) from None
        facts = graph.facts[iri]
        header, sheet = (
            {name: tuple(graph.texts(iri, p)) for name, p in properties.items() if p in facts}
            for properties in self._field_properties.values()
        )
        return replace(
            item,
            title=graph.text(iri, TS.title),
            header=header,
            sheet=sheet,
            number=graph.text(iri, TS.number),
            file=graph.text(iri, TS.sourceFile),
            id=item_id,
        )

    def put(self, item: Stored) -> None:
        """Add an item, or update what its file and sheet say; all else about it stays."""
        iri = self.iris.setdefault(item.id, f"{self._kb.base}{self.noun}_{item.id}")
        self._kb.individual(iri, self.item_class)
        self._graph.set_name(iri, item.title, recorded_in=TS.title)
        self._graph.set_values(
            iri, {TS.id: item.id, TS.number: item.number, TS.sourceFile: item.file}
        )
        self._describe(iri, item)
        self._put_fields(iri, TS.headerField, "header", item.header)
        self._put_fields(iri, TS.sheetField, "sheet", item.sheet)
        self._items[item.id] = item

    def _put_fields(self, iri: str, source: str, stem: str, fields: Fields) -> None:
        properties = self._field_properties[source]
        for name in fields:
            if name not in properties:
                wish = f"{self._kb.base}{stem}_{slug(name)}"
                new = properties[name] = first_free([wish], self._graph.__contains__)
                self._graph.add(new, RDF.type, OWL.AnnotationProperty)
                self._graph.add(new, RDFS.subPropertyOf, source)
                self._graph.set_name(new, name)
        facts = self._graph.facts[iri]
        for name, predicate in properties.items():
            if name in fields or predicate in facts:
                self._graph.set(iri, predicate, map(Literal, fields.get(name, ())))

    def withdraw(self, item_id: str, label_properties: Iterable[str]) -> bool:
        """Remove what tunesift wrote of an item. Tells whether a user's own statements remain."""
        iri, graph = self.iris.pop(item_id), self._graph
        self._items.pop(item_id, None)
        title = graph.text(iri, TS.title)
        graph.set_name(iri, None, recorded_in=TS.title)
        graph.discard(iri, RDF.type, self.item_class, OWL.NamedIndividual, *CONDITIONS)
        ours = {
            *label_properties,
            *(p for by in self._field_properties.values() for p in by.values()),
        }
        for predicate in list(graph.facts[iri]):
            if predicate in ours or predicate.startswith(TS.iri):
                graph.set(iri, predicate, ())
        if iri not in graph:
            return False
        self._kb.individual(iri, TS.FormerResult)
        graph.add(iri, RDFS.label, Literal(title))
        return True

    def erase(self, item_ids: Iterable[str]) -> None:
        """Remove items with every statement about them, a user's own too."""
        gone: set[Term] = {self.iris.pop(item_id) for item_id in item_ids}
        self._items.clear()
        graph = self._graph
        for subject, facts in list(graph.facts.items()):
            links = [p for p, values in facts.items() if not gone.isdisjoint(values)]
            if subject in gone or (links and isinstance(subject, Blank)):
                del graph.facts[subject]
            else:
                for predicate in links:
                    graph.discard(subject, predicate, *gone)

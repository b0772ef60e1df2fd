"""What tunes and recordings share as individuals: an id, a title, a file and fields."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, TypeVar

from tunesift.errors import InputError, Message
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, Literal
from tunesift.model.names import first_free, slug
from tunesift.model.origin import Copy, Fields, SheetRow
from tunesift.model.recording import Recording
from tunesift.model.tune import Tune

Stored = TypeVar("Stored", Tune, Recording)
FieldProperties = dict[str, dict[str, str]]


def field_properties(graph: Graph) -> FieldProperties:
    """For the header and for the sheet, each field's property by its name."""
    return {
        source: {graph.given_name(p): p for p in graph.having(RDFS.subPropertyOf, source)}
        for source in (TS.headerField, TS.sheetField)
    }


def _ids_in(piece: Graph) -> dict[str, list[tuple[str, str]]]:
    """The ids and IRIs of the tunes and of the recordings, each under its marker."""
    return {
        marker: [(piece.text(iri, TS.id), iri) for iri in piece.having(marker)]
        for marker in (TS.pitches, TS.features)
    }


def _ids(graph: Graph, marker: str) -> list[tuple[str, str]]:
    return [pair for piece in graph.gathered(_ids_in, needs=marker) for pair in piece[marker]]


class ItemStore(ABC, Generic[Stored]):
    """The tunes or the recordings of a knowledge base, by id. Each has the property `marker`:
    one that a user has described without it is none of tunesift's."""

    noun: ClassVar[str]
    item_class: ClassVar[str]
    marker: ClassVar[str]

    def __init__(self, kb: KnowledgeBase, properties: FieldProperties) -> None:
        self._kb = kb
        self._graph = kb.graph
        self._field_properties = properties
        pairs = _ids(kb.graph, self.marker)
        self.iris: dict[str, str] = dict(pairs)
        if len(self.iris) < len(pairs) or "" in self.iris:
            iri = next(iri for own, iri in pairs if not own or self.iris[own] != iri)
            raise InputError(f"the {self.noun} <{iri}> needs a ts:id of its own", kb.path)
        self._items: dict[str, Stored] = {}
        self._described: dict[str, Stored] = {}
        self._contents: dict[str, bytes] = {}

    @abstractmethod
    def _parsed(self, iri: str, *, is_whole: bool, **description: Any) -> Stored:
        """The item that is stored at an IRI. Raises ValueError if its content is damaged."""

    @abstractmethod
    def _content_texts(self, iri: str) -> Sequence[str]: ...

    @abstractmethod
    def _describe(self, iri: str, item: Stored) -> None:
        """Write the item's content."""

    def is_taken(self, item_id: str) -> bool:
        return item_id in self.iris or f"{self._kb.base}{self.noun}_{item_id}" in self._graph

    def title(self, item_id: str) -> str:
        return self._graph.text(self.iris[item_id], TS.title)

    def content(self, item_id: str) -> bytes:
        """What digests cover of an item."""
        if item_id not in self._contents:
            lines = [item_id, *self._content_texts(self.iris[item_id])]
            self._contents[item_id] = "\n".join(lines).encode()
        return self._contents[item_id]

    def texts(self, item_id: str, predicates: Sequence[str]) -> bytes:
        """An item's texts for these properties, as bytes for a digest; empty if it has none."""
        iri = self.iris[item_id]
        own = (f"\n{n} {t}" for n, p in enumerate(predicates) if (t := self._graph.text(iri, p)))
        return "".join(own).encode()

    def all(self) -> list[Stored]:
        return [self[item_id] for item_id in self.iris]

    def __getitem__(self, item_id: str) -> Stored:
        if item_id not in self._items:
            self._items[item_id] = self._read(item_id, is_whole=True)
        return self._items[item_id]

    def described(self) -> list[Stored]:
        """Every item as its file and sheets describe it. A tune's notes may be left out."""
        for item_id in self.iris.keys() - self._items.keys() - self._described.keys():
            self._described[item_id] = self._read(item_id, is_whole=False)
        return [self._items.get(item_id) or self._described[item_id] for item_id in self.iris]

    @contextmanager
    def _reporting_damage(self, item_id: str) -> Iterator[None]:
        try:
            yield
        except (AttributeError, TypeError, ValueError):
            raise InputError(
                Message(
                    "the stored data of the {} {} are damaged; "
                    "use {tunesift remove} on it, and add its file again",
                    self.noun,
                    item_id,
                ),
                self._kb.path,
            ) from None

    def _read(self, item_id: str, *, is_whole: bool) -> Stored:
        iri, graph = self.iris[item_id], self._graph
        facts = graph.about(iri)
        header, sheet = (
            {name: tuple(graph.texts(iri, p)) for name, p in properties.items() if p in facts}
            for properties in self._field_properties.values()
        )
        with self._reporting_damage(item_id):
            return self._parsed(
                iri,
                is_whole=is_whole,
                title=graph.text(iri, TS.title),
                header=header,
                sheet=sheet,
                number=graph.text(iri, TS.number),
                file=graph.text(iri, TS.sourceFile),
                id=item_id,
                file_digest=graph.text(iri, TS.sourceDigest),
                copies=_copies(graph.text(iri, TS.copies)),
                rows=_rows(graph.text(iri, TS.sheetRows)),
            )

    def put(self, item: Stored) -> None:
        """Add an item, or update what its file and sheet say; all else about it stays."""
        iri = self.iris.setdefault(item.id, f"{self._kb.base}{self.noun}_{item.id}")
        self._kb.individual(iri, self.item_class)
        self._graph.set_name(iri, item.title, recorded_in=TS.title)
        self._graph.set_values(
            iri,
            {
                TS.id: item.id,
                TS.number: item.number,
                TS.sourceFile: item.file,
                TS.sourceDigest: item.file_digest,
                TS.copies: _json(item.copies),
                TS.sheetRows: _json(item.rows),
            },
        )
        self._describe(iri, item)
        self._put_fields(iri, TS.headerField, "header", item.header)
        self._put_fields(iri, TS.sheetField, "sheet", item.sheet)
        self._items[item.id] = item
        self._contents.pop(item.id, None)

    def _put_fields(self, iri: str, source: str, stem: str, fields: Fields) -> None:
        properties = self._field_properties[source]
        for name in fields:
            if name not in properties:
                wish = f"{self._kb.base}{stem}_{slug(name)}"
                new = properties[name] = first_free([wish], self._graph.__contains__)
                self._graph.add(new, RDF.type, OWL.AnnotationProperty)
                self._graph.add(new, RDFS.subPropertyOf, source)
                self._graph.set_name(new, name)
        facts = self._graph.about(iri)
        for name, predicate in properties.items():
            if name in fields or predicate in facts:
                self._graph.set(iri, predicate, map(Literal, fields.get(name, ())))

    def release(self, item_id: str) -> str:
        """Forget an item, and leave its statements to the caller. Returns its IRI."""
        self._items.pop(item_id, None)
        return self.iris.pop(item_id)


def _json(records: Sequence[object]) -> str:
    return json.dumps(records, ensure_ascii=False) if records else ""


def _copies(text: str) -> tuple[Copy, ...]:
    return tuple(Copy(*copy) for copy in json.loads(text)) if text else ()


def _rows(text: str) -> tuple[SheetRow, ...]:
    return tuple(
        SheetRow(sheet, tuple(keys), {name: tuple(texts) for name, texts in fields.items()})
        for sheet, keys, fields in (json.loads(text) if text else ())
    )

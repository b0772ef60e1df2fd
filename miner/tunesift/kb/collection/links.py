"""Links to outside records: `skos:exactMatch`, annotated with its source and date.

Every record that has been stored or turned down is also `ts:consideredMatch`. So a link that a
user has rejected, or deleted in Protégé, is never made again.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import count

from tunesift.kb.document import KnowledgeBase, is_iri
from tunesift.kb.rdf.terms import DCTERMS, GEO, OWL, RDF, SKOS, TS, XSD, Blank, Literal
from tunesift.model.labels.links import Record, address_of, position_of

_BROUGHT_ALONG = (TS.musicBrainzId, TS.geoNamesId, GEO.lat, GEO.long)


class LinkStore:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._graph = graph = kb.graph
        self._notes = {
            (graph.iri(note, OWL.annotatedSource), graph.iri(note, OWL.annotatedTarget)): note
            for note in graph.holders(OWL.annotatedProperty, OWL.annotatedProperty)
            if isinstance(note, Blank) and graph.iri(note, OWL.annotatedProperty) == SKOS.exactMatch
        }
        self._fresh = (note for note in (Blank(f"link{n}") for n in count()) if note not in graph)

    def subjects(self) -> set[str]:
        """All that has a link, an outside id or coordinates."""
        return {own for p in (SKOS.exactMatch, *_BROUGHT_ALONG) for own in self._graph.having(p)}

    def matches(self, subject: str) -> list[str]:
        return self._graph.iris(subject, SKOS.exactMatch)

    def rejected(self, subject: str) -> set[str]:
        return {*self._graph.iris(subject, TS.consideredMatch)} - {*self.matches(subject)}

    def add(self, subject: str, record: Record, source: str, decided_by: str) -> bool:
        """Link a subject to a record. Tells whether the link is new."""
        graph = self._graph
        if record.iri in self.matches(subject):
            if known := self._notes.get((subject, record.iri)):
                self._bring_along(subject, record, known)
            return False
        graph.add(subject, SKOS.exactMatch, record.iri)
        graph.add(subject, TS.consideredMatch, record.iri)
        note = self._notes.setdefault((subject, record.iri), next(self._fresh))
        graph.add(note, RDF.type, OWL.Axiom)
        graph.add(note, OWL.annotatedSource, subject)
        graph.add(note, OWL.annotatedProperty, SKOS.exactMatch)
        graph.add(note, OWL.annotatedTarget, record.iri)
        graph.set_values(note, {DCTERMS.source: source, TS.decidedBy: decided_by})
        graph.set(note, DCTERMS.date, [Literal(date.today().isoformat(), XSD.date)])
        self._bring_along(subject, record, note)
        return True

    def _bring_along(self, subject: str, record: Record, note: Blank) -> None:
        """Give a subject the record's ids and coordinates, where it lacks them."""
        graph = self._graph
        degrees = [Literal(f"{number:.5f}", XSD.decimal) for number in record.position or ()]
        values = [Literal(record.musicbrainz), Literal(record.geonames), *degrees]
        for predicate, value in zip(_BROUGHT_ALONG, values, strict=False):
            if value.text and not graph.objects(subject, predicate):
                graph.add(subject, predicate, value)
                graph.add(note, TS.broughtAlong, Literal(predicate))

    def reject(self, subject: str, target: str) -> bool:
        """Turn a link down for good. Tells whether it had not been turned down before."""
        is_news = target not in self.rejected(subject)
        self._remove(subject, target)
        self._graph.add(subject, TS.consideredMatch, target)
        return is_news

    def forget(self, subject: str, target: str) -> bool:
        """Take back a link or its rejection. Tells whether there was one."""
        is_known = target in self._graph.iris(subject, TS.consideredMatch)
        self._remove(subject, target)
        self._graph.discard(subject, TS.consideredMatch, target)
        return is_known

    def decider(self, subject: str, target: str) -> str:
        return self._graph.text(self._notes.get((subject, target), ""), TS.decidedBy)

    def as_row(self, subject: str, target: str) -> dict[str, str]:
        """A link with all that came with it, as a review sheet has them."""
        graph, note = self._graph, self._notes.get((subject, target), "")
        brought = graph.texts(note, TS.broughtAlong)
        columns = zip(
            ("musicbrainz", "geonames", "latitude", "longitude"), _BROUGHT_ALONG, strict=True
        )
        row = {"candidate": target, "source": graph.text(note, DCTERMS.source)}
        return row | {column: graph.text(subject, p) for column, p in columns if p in brought}

    def position(self, subject: str) -> tuple[float, float] | None:
        return position_of(*(self._graph.text(subject, p) for p in (GEO.lat, GEO.long)))

    def _remove(self, subject: str, target: str) -> None:
        self._graph.discard(subject, SKOS.exactMatch, target)
        if note := self._notes.pop((subject, target), None):
            for predicate in self._graph.texts(note, TS.broughtAlong):
                self._graph.set(subject, predicate, ())
            self._graph.remove(note)

    def mirror(self, source: str, given: Mapping[str, set[str]]) -> None:
        """Make the links from one of the user's own sources equal to those that it now gives."""
        for (subject, target), note in list(self._notes.items()):
            is_ours = self._graph.text(note, DCTERMS.source) == source
            if is_ours and target not in given.get(subject, ()):
                self.forget(subject, target)
        for subject, targets in given.items():
            for target in filter(is_iri, sorted(targets - self.rejected(subject))):
                self.add(subject, Record(target), source, "user")

    def pages(self, subject: str, kind: str) -> Iterator[str]:
        """Web addresses for a subject. Another scheme, such as javascript:, is no link."""
        ids = (("musicbrainz", TS.musicBrainzId), ("geonames", TS.geoNamesId))
        derived = [
            address_of(service, self._graph.text(subject, p), kind) or "" for service, p in ids
        ]
        addresses = dict.fromkeys([*self.matches(subject), *derived])
        return (address for address in addresses if address.startswith(("http://", "https://")))

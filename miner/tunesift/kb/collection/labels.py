"""Dimensions and their labels.

A label is three things with separate IRIs, because punning corrupts owlready2's inferences: an
individual that tunes point to, a *kind* class that carries the hierarchy, and its class of tunes.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, TypeVar

from tunesift.errors import InputError
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import additions, mentioned
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, SKOS, TS, Literal, literal, mentions, some
from tunesift.model.labels.fields import fold
from tunesift.model.labels.taxonomy import Label, Taxonomy
from tunesift.model.names import first_free, slug

Record = TypeVar("Record")
KIND = " (kind)"
_STANDARD = {
    "genre": (TS.hasGenre, TS.Genre),
    "place": (TS.hasPlace, TS.Place),
    "artist": (TS.hasArtist, TS.Artist),
}


class LabelIris(NamedTuple):
    individual: str
    kind: str
    tunes: str


def _labels_in(piece: Graph) -> list[tuple[str, LabelIris]]:
    return [
        (
            piece.text(iri, TS.id),
            LabelIris(iri, piece.iri(iri, TS.kindClass), piece.iri(iri, TS.tuneClass)),
        )
        for iri in piece.having(TS.kindClass)
    ]


def named_by_items(piece: Graph) -> set[str]:
    items = Graph(
        {s: own for s, own in piece.facts.items() if TS.id in own and TS.kindClass not in own}
    )
    return mentioned(items, skip=())


def frees_a_label(graph: Graph) -> bool:
    """Whether a tune or recording has just lost the last reference of any item to something."""
    changed = graph.changed()
    before, after = (
        named_by_items(Graph({s: of(s) for s in changed})) for of in (graph.earlier, graph.about)
    )
    return bool(before - after and before.difference(*graph.gathered(named_by_items)))


class DimensionStore:
    """One dimension's labels. `superseded` is a taxonomy that this command has replaced."""

    def __init__(self, kb: KnowledgeBase, iri: str) -> None:
        self._kb = kb
        self._graph = graph = kb.graph
        self.iri = iri
        self.superseded: Taxonomy | None = None
        self.id = graph.text(iri, TS.id)
        self.name = graph.text(iri, TS.dimension)
        self.property = graph.iri(iri, TS.labelProperty)
        self.root_kind = graph.iri(iri, TS.kindClass)
        self.root_class = graph.iri(iri, TS.tuneClass)
        self.labels = {
            own.removeprefix(f"{self.id}/"): iris
            for piece in graph.gathered(_labels_in, needs=TS.kindClass)
            for own, iris in piece
            if own.startswith(f"{self.id}/")
        }
        self._classes = {iris.tunes for iris in self.labels.values()}

    def is_label(self, tune_class: str) -> bool:
        """Whether a class of tunes is that of a label."""
        return tune_class in self._classes

    @classmethod
    def create(cls, kb: KnowledgeBase, name: str) -> "DimensionStore":
        graph, base = kb.graph, kb.base
        stem = first_free([slug(name)], lambda stem: f"{base}dimension_{stem}" in graph)
        iri, tunes = f"{base}dimension_{stem}", f"{base}Tunes_{stem}"
        link, kind = _STANDARD.get(name, (f"{base}has_{stem}", f"{base}Kind_{stem}"))
        if name not in _STANDARD:
            graph.add(link, RDF.type, OWL.ObjectProperty)
            graph.add(link, RDFS.subPropertyOf, TS.hasLabel)
            graph.set_name(link, f"has {name}")
            graph.add(kind, RDF.type, OWL.Class)
            graph.add(kind, RDFS.subClassOf, TS.Label)
            graph.set_name(kind, name + KIND)
        graph.add(tunes, RDF.type, OWL.Class)
        graph.add(tunes, OWL.equivalentClass, some(link, kind))
        graph.add(tunes, RDFS.subClassOf, TS.Item)
        graph.set_name(tunes, f"With any {name}")
        kb.individual(iri, TS.Dimension)
        graph.set_name(iri, name)
        graph.set_values(iri, {TS.id: stem, TS.dimension: name, TS.fromField: name})
        graph.add(iri, TS.labelProperty, link)
        graph.add(iri, TS.kindClass, kind)
        graph.add(iri, TS.tuneClass, tunes)
        return cls(kb, iri)

    def individuals(self) -> dict[str, str]:
        """Each label's individual, by its class of tunes."""
        return {iris.tunes: iris.individual for iris in self.labels.values()}

    def keys(self) -> dict[str, str]:
        """Each label's key, by its individual."""
        return {iris.individual: key for key, iris in self.labels.items()}

    def field(self) -> str:
        return self._graph.text(self.iri, TS.fromField) or self.name

    def ranges(self) -> str:
        """How its field's numbers are parted into classes, if they are."""
        return self._graph.text(self.iri, TS.ranges)

    def set_field(self, field: str, ranges: str) -> None:
        self._graph.set_values(self.iri, {TS.fromField: field, TS.ranges: ranges})

    def taxonomy(self) -> Taxonomy:
        graph = self._graph
        keys = self.keys()
        taxonomy = Taxonomy(
            {
                key: Label(
                    name=graph.given_name(iri) or graph.name(iri),
                    synonyms=frozenset(graph.texts(iri, SKOS.altLabel)),
                    parents=frozenset(
                        keys[p] for p in graph.iris(iri, TS.followedParent) if p in keys
                    ),
                    listed=bool(graph.objects(iri, TS.listed)),
                )
                for iri, key in keys.items()
            }
        )
        taxonomy.ignored = set(graph.texts(self.iri, TS.ignoredName))
        return taxonomy

    def recorded(self, text: str, kind: type[Record], term: str) -> Record:
        """What a statement holds as JSON."""
        with suppress(ValueError):
            if isinstance(record := json.loads(text) if text else kind(), kind):
                return record
        raise InputError(f"a {term} is damaged; delete that statement", self._kb.path)

    def earlier_names(self, key: str) -> list[str]:
        """The names of a label that taxonomy files have replaced, the latest last."""
        text = self._graph.text(self.labels[key].individual, TS.earlierName)
        return self.recorded(text, list, "ts:earlierName")

    def save(self, taxonomy: Taxonomy) -> None:
        """Write what differs from the stored taxonomy, so that edits made in Protégé stay."""
        before = self.taxonomy().labels
        self._graph.set(self.iri, TS.ignoredName, map(Literal, sorted(taxonomy.ignored)))
        for key in taxonomy.labels.keys() - before.keys():
            stem = f"{self.id}_{key}"
            self.labels[key] = LabelIris(
                *(self._kb.base + x + stem for x in ("label_", "Kind_", "Tunes_"))
            )
            self._classes.add(self.labels[key].tunes)
        for key, label in taxonomy.labels.items():
            if key not in before:
                self._declare(key)
            if label != before.get(key):
                self._describe(key, label, before.get(key))
        for key in before.keys() - taxonomy.labels.keys():
            self._classes.discard(self.labels[key].tunes)
            for iri in self.labels.pop(key):
                self._graph.remove(iri)

    def _declare(self, key: str) -> None:
        graph = self._graph
        individual, kind, tunes = self.labels[key]
        self._kb.individual(individual, SKOS.Concept, kind)
        graph.set_values(individual, {TS.id: f"{self.id}/{key}", TS.dimension: self.name})
        graph.add(individual, SKOS.inScheme, self.iri)
        graph.add(individual, TS.kindClass, kind)
        graph.add(individual, TS.tuneClass, tunes)
        graph.add(kind, RDF.type, OWL.Class)
        graph.add(tunes, RDF.type, OWL.Class)
        graph.add(tunes, OWL.equivalentClass, some(self.property, kind))

    def _describe(self, key: str, label: Label, old: Label | None) -> None:
        graph = self._graph
        individual, kind, tunes = self.labels[key]
        if old and fold(old.name) != fold(label.name):
            history = [*self.earlier_names(key), old.name]
            names = list(takewhile(lambda name: fold(name) != fold(label.name), history))
            text = json.dumps(names, ensure_ascii=False) if names else ""
            graph.set_values(individual, {TS.earlierName: text})
        graph.set_name(individual, label.name)
        graph.set_name(kind, label.name + KIND)
        graph.set_name(tunes, label.name)
        graph.set(individual, TS.listed, [literal(True)] if label.listed else ())
        if old is None or label.synonyms != old.synonyms:
            graph.discard(individual, SKOS.altLabel, *graph.objects(individual, TS.synonym))
            own = graph.texts(individual, SKOS.altLabel)
            ours = [Literal(synonym) for synonym in sorted(label.synonyms.difference(own))]
            graph.add(individual, SKOS.altLabel, *ours)
            graph.set(individual, TS.synonym, ours)
        if old is None or label.parents != old.parents:
            for parents, change in (
                (old and old.parents, graph.discard),
                (label.parents, graph.add),
            ):
                above = [self.labels[parent] for parent in sorted(parents or ())]
                for predicate in (SKOS.broader, TS.followedParent):
                    change(individual, predicate, *(iris.individual for iris in above))
                change(kind, RDFS.subClassOf, *([iris.kind for iris in above] or [self.root_kind]))
                change(tunes, RDFS.subClassOf, *([own.tunes for own in above] or [self.root_class]))

    def with_own_names(self, given: Taxonomy) -> None:
        """Rename in a taxonomy what a user has renamed by hand, unless it lists both names."""
        for iris in self.labels.values():
            name = self._graph.given_name(iris.individual)
            for former in self._graph.texts(iris.individual, TS.formerName):
                for key in () if given.named(name) else given.named(former):
                    label = given.labels[key]
                    if fold(label.name) == fold(former):
                        synonyms = label.synonyms | {former}
                        given.put(key, replace(label, name=name, synonyms=synonyms))

    def with_own_edits(self, taxonomy: Taxonomy) -> None:
        """Give back to a taxonomy the synonyms and parents that a user added by hand."""
        keys = self.keys()
        for key, iris in self.labels.items():
            added = {*self._graph.texts(iris.individual, SKOS.altLabel)}
            added -= {*self._graph.texts(iris.individual, TS.synonym)}
            parents = {
                keys[p] for p in self._graph.iris(iris.individual, TS.ownParent) if p in keys
            }
            if (added or parents) and key in taxonomy.labels:
                label = taxonomy.labels[key]
                synonyms, above = label.synonyms | added, label.parents | parents
                taxonomy.put(key, replace(label, synonyms=synonyms, parents=above))

    def labels_of(self, tune: str) -> list[str]:
        """The individuals of a tune's labels."""
        return self._graph.iris(tune, self.property)

    def names_of(self, tune: str) -> list[str]:
        return self.names(self.labels_of(tune))

    def names(self, labels: Iterable[str]) -> list[str]:
        return sorted(map(self._graph.name, labels))

    def usage(self, tunes: Iterable[str]) -> Counter[str]:
        """How many of these tunes have each label itself, by key."""
        keys = self.keys()
        return Counter(keys[iri] for tune in tunes for iri in self.labels_of(tune) if iri in keys)

    def prune(self, wanted: set[str]) -> None:
        """Drop the labels that are not `wanted`, no taxonomy file lists and no user has touched."""
        graph, taxonomy = self._graph, self.taxonomy()
        kept = taxonomy.with_ancestors(
            k for k, own in self.labels.items() if not wanted.isdisjoint(own)
        )
        if len(kept) == len(self.labels):
            return
        for key, iris in self.labels.items():
            above = [iri for parent in taxonomy.labels[key].parents for iri in self.labels[parent]]
            above += [self.iri, self.root_kind, self.root_class]
            ours = {iris.kind, *above, *graph.objects(iris.individual, TS.synonym)}
            for iri in iris:
                for _, value in additions(graph, iri, ours):
                    wanted.update([iri, *mentions(value)])
            if own := graph.iris(iris.individual, TS.ownParent):
                wanted.update([iris.individual, *own])
        taxonomy.keep_only(key for key, iris in self.labels.items() if not wanted.isdisjoint(iris))
        self.save(taxonomy)

    def remove(self) -> None:
        """Delete the dimension itself, once its labels are pruned."""
        graph, own = self._graph, {self.iri, self.root_class}
        if self.name in _STANDARD:
            raise InputError(f"{self.name} is always a dimension; its labels can be corrected")
        own |= {self.property, self.root_kind}
        ours = {*own, TS.hasLabel, TS.Label, TS.Item, OWL.ObjectProperty}
        noted = any(additions(graph, iri, ours) for iri in own)
        if self.labels or noted or not own.isdisjoint(mentioned(graph, skip=own)):
            names = sorted(graph.name(iris.individual) for iris in self.labels.values())
            raise InputError(
                f"nothing was removed, because your decisions, links, notes or classes refer to "
                f"{', '.join(names[:5]) or self.name}; take those back first"
            )
        for iri in own:
            graph.remove(iri)


def prune_labels(graph: Graph, stores: Collection[DimensionStore]) -> None:
    """Drop the labels that no tune has, and only labels of their own dimension refer to."""
    own = [{iri for iris in store.labels.values() for iri in iris} for store in stores]
    by_others = mentioned(graph, skip=set[str]().union(*own))
    for store, labels in zip(stores, own, strict=True):
        others = Graph({iri: graph.about(iri) for its in own if its is not labels for iri in its})
        store.prune(by_others | mentioned(others, skip=()))


def dimensions(kb: KnowledgeBase) -> dict[str, DimensionStore]:
    stores = [DimensionStore(kb, iri) for iri in kb.graph.of_type(TS.Dimension)]
    standard = list(_STANDARD)
    stores.sort(key=lambda s: (standard.index(s.name) if s.name in standard else 9, s.name))
    return {store.name: store for store in stores}

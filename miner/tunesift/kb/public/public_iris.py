"""Putting public ids and keys in place of private ones, wherever a graph repeats them."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.spellings import unqualified
from tunesift.kb.rdf.terms import PROV, RDFS, TS, Literal, Term
from tunesift.kb.results.portraits import entry_concepts
from tunesift.kb.results.subsets import stored_subset
from tunesift.model.names import slug

# An IRI's end is made of ids and keys, which have no underscore. These say which is where.
_OF_ITEM = re.compile(
    r"((?:tune|recording|family|verdict|note|phrase|occurrence|(?:suspect|prediction)_[^_]+)_)"
    r"([^_]+)(.*)"
)
_OF_CLASS = re.compile(
    r"((?:label|Kind|Tunes|avoids|favours|Exception|Example|higher|lower|Trait|portrait)_)"
    r"([^_]+_[^_]+)(.*)"
)
_SUBSET_KEY = re.compile(r"(?:class|of|where|without)-[a-z0-9-]*-[0-9a-f]{6}")
_DIGEST = re.compile(r"[0-9a-f]{12}")


class Renaming:
    """Maps private IRIs to public ones. `ids` has every item's public id, and `keys` a new key, as
    in `genre_jig`, for some classes. An id or key that nothing has now becomes a number. All then
    begin with the public `base`."""

    def __init__(
        self, kb: KnowledgeBase, ids: Mapping[str, str], keys: Mapping[str, str], base: str
    ) -> None:
        self._kb, self._ids, self._keys, self._base = kb, ids, keys, base
        self._former = {*kb.graph.of_type(TS.FormerResult)}
        self._numbers: dict[str, str] = {}
        self._groups = {slug(f"label_{old}"): slug(f"label_{new}") for old, new in keys.items()}
        self._subsets: dict[str, str] = {}
        self.iri = cache(self._iri)
        for run in kb.graph.having(TS.choice):
            with suppress(KeyError, ValueError):
                old = stored_subset(kb.graph.objects(run, TS.choice), kb.graph)
                new = old.of(
                    {own._replace(iri=self.iri(own.iri)) for own in old.choices}, old.bounds
                )
                self._subsets[old.key] = new.key

    def _unknown(self, name: str) -> str:
        return self._numbers.setdefault(name, f"gone-{len(self._numbers) + 1}")

    def _id(self, item_id: str) -> str:
        return self._ids.get(item_id) or self._unknown(item_id)

    def _subset(self, key: str) -> str:
        return self._subsets.get(key) or self._unknown(key)

    def _iri(self, iri: str) -> str:
        base = self._kb.base
        if not iri.startswith(base):
            return iri
        name = iri.removeprefix(base)
        if found := _OF_ITEM.fullmatch(name):
            start, item, rest = found.groups()
            if item in self._ids or (iri in self._former and not _DIGEST.fullmatch(item)):
                item = self._id(item)
            groups = (self._groups.get(part, part) for part in rest.split("_"))
            return base + start + item + "_".join(groups)
        if found := _OF_CLASS.fullmatch(name):
            start, key, rest = found.groups()
            is_gone = iri in self._former and f"{base}Tunes_{key}" not in self._kb.graph
            name = start + (self._unknown(key) if is_gone else self._keys.get(key, key)) + rest
        parts = name.split("_")
        return base + "_".join(self._subset(p) if _SUBSET_KEY.fullmatch(p) else p for p in parts)

    def applied(self) -> Graph:
        """A new graph with the public IRIs. The old one is changed, and cannot be used again."""
        graph = self._kb.graph
        self._unname_withdrawn()
        self._unqualify_labels()
        for run in graph.having(TS.modelData):
            _edit_json(graph, run, TS.modelData, self._model)
        for result in graph.having(TS.confusionMembers):
            _edit_json(graph, result, TS.confusionMembers, self._members)
        in_use = {key for own in graph.having(TS.inSubset) for key in graph.texts(own, TS.inSubset)}
        texts = {Literal(key): Literal(self._subset(key)) for key in sorted(in_use)}
        if self._base != self._kb.base:
            graph.set_values(self._kb.ontology, {TS.baseIRI: self._base})
        public = graph.renamed(cache(self._rebased), texts)
        public.prefixes = {
            name: self._base if iri == self._kb.base else iri
            for name, iri in graph.prefixes.items()
        }
        return public

    def _rebased(self, iri: str) -> str:
        old, new = self._kb.base, self._base
        if iri == self._kb.ontology and old != new:
            return new.rstrip("#")
        return new + self.iri(iri).removeprefix(old) if iri.startswith(old) else iri

    def _unname_withdrawn(self) -> None:
        """Give a blank name to what is kept only for a user's notes, since its own may tell."""
        graph = self._kb.graph
        current = {graph.iri(finding, TS.concept) for finding in graph.having(PROV.wasGeneratedBy)}
        current.update(map(str, entry_concepts(graph)))
        for iri in (*self._former, *graph.having(TS.class_)):
            if iri in self._former:
                graph.set_name(iri, "A withdrawn result")
            elif not (iri in current or graph.objects(iri, PROV.wasGeneratedBy)):
                graph.set_name(iri, "A withdrawn concept")

    def _unqualify_labels(self) -> None:
        """Take from labels the ends of private IRIs, which told apart things of one name."""
        graph = self._kb.graph
        for iri in graph.having(RDFS.label):
            if self.iri(iri) != iri:
                labels = graph.objects(iri, RDFS.label)
                graph.set(iri, RDFS.label, [_plain(iri, label) for label in labels])

    def _model(self, stored: Any) -> None:
        model = stored["model"]
        model["vectors"] = {self._id(own): row for own, row in model["vectors"].items()}
        for machine in model["machines"]:
            machine["weights"] = {self._id(own): w for own, w in machine["weights"].items()}
        base = self._kb.base
        model["classes"] = [
            self.iri(base + own).removeprefix(base)
            if base + own in self._kb.graph
            else self._unknown(own)
            for own in model["classes"]
        ]

    def _members(self, confusion: Any) -> None:
        for row in confusion.values():
            for guess, recordings in row.items():
                row[guess] = [*map(self._id, recordings)]


def _plain(iri: str, label: Term) -> Term:
    if isinstance(label, Literal):
        return label._replace(text=unqualified(iri, label.text))
    return label


def _edit_json(graph: Graph, subject: str, predicate: str, edit: Callable[[Any], None]) -> None:
    """Edit a stored JSON text. What is damaged cannot be made safe, and is left out."""
    try:
        edit(value := json.loads(graph.text(subject, predicate)))
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    except (AttributeError, KeyError, TypeError, ValueError):
        text = ""
    graph.set_values(subject, {predicate: text})

"""What HermiT concludes from a knowledge base."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from tunesift.errors import ReasonerError
from tunesift.kb.document import KnowledgeBase, schema
from tunesift.kb.file.index import Index
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import BUILT_IN, OWL, RDF, RDFS, TS, Subject, Term
from tunesift.kb.reasoning.hermit import SECONDS, InconsistentError, inferred_edges
from tunesift.kb.reasoning.increments import concluded
from tunesift.kb.reasoning.logic import Logic, Terminology, logical_part
from tunesift.kb.reasoning.representatives import (
    REPRESENTATIVE,
    Representatives,
    as_classes,
    as_individuals,
    combines_facts,
    defined_classes,
    is_entangled,
)

_CLASS_AXIOMS = (RDFS.subClassOf, OWL.equivalentClass)
_NOT_LABELS = (TS.contains, TS.tuneClass)


class _Basis(NamedTuple):
    """What it takes to find the representatives of one more individual."""

    terminology: Terminology
    named: Mapping[Term, str]
    apart: bool


@dataclass
class Entailments:
    """It `has_concepts` if a user's axiom brings the classes of motifs or traits into it."""

    _parents: dict[str, set[str]]
    _representatives: dict[str, tuple[str, ...]]
    classes: set[str]
    depend_on_patterns: bool = False
    has_concepts: bool = False
    _basis: _Basis | None = None
    _above: dict[str | tuple[str, ...], frozenset[str]] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_above": {}}

    @property
    def individuals(self) -> Collection[str]:
        return self._representatives.keys()

    def superclasses(self, iri: str) -> frozenset[str]:
        """The named classes that contain a class, itself among them."""
        if iri not in self._above:
            found, waiting = {iri}, [iri]
            while waiting:
                new = self._parents.get(waiting.pop(), set()) - found
                found |= new
                waiting += new
            self._above[iri] = frozenset(c for c in found if c in self.classes or c == OWL.Nothing)
        return self._above[iri]

    def subclasses(self, iri: str) -> set[str]:
        """The named classes that a class contains, itself among them."""
        children = defaultdict(list)
        for below, parents in self._parents.items():
            for above in parents:
                children[above].append(below)
        found = [iri]
        for known in found:
            found += children.pop(known, ())
        return self.classes.intersection(found)

    def first_impossible(self) -> str | None:
        """An individual that the axioms contradict, as it would be in `owl:Nothing`, or None."""
        if not any(OWL.Nothing in above for above in self._parents.values()):
            return None
        return next((i for i in self.individuals if OWL.Nothing in self.types(i)), None)

    def types(self, individual: str) -> frozenset[str]:
        if (names := self._representatives.get(individual, ())) not in self._above:
            self._above[names] = frozenset[str]().union(*map(self.superclasses, names))
        return self._above[names]

    def updated(self, graph: Graph, subjects: Collection[Subject]) -> "Entailments | None":
        """The entailments once these subjects have changed, or None if HermiT must be asked."""
        if not subjects:
            return self
        if not self._basis or not (part := self._basis.terminology.asserted(graph, subjects)):
            return None
        basis = self._basis._replace(terminology=part[0])
        if not (described := as_classes(part[1], basis.named, apart=basis.apart)):
            return None
        names = {name for own in described.names.values() for name in own}
        if any(name not in self.classes and name not in self._parents for name in names):
            return None
        representatives = dict(self._representatives)
        for subject in subjects:
            representatives.pop(str(subject), None)
        new = replace(self, _representatives=representatives | described.names, _basis=basis)
        return None if any(OWL.Nothing in new.types(i) for i in described.names) else new

    def agrees_with(self, other: "Entailments", changed: Callable[[], Iterable[Subject]]) -> bool:
        """Whether the two differ only in `changed` individuals, and in classes that one lacks."""
        if self._parents is other._parents:  # One was updated from the other.
            return True
        if not (self._basis and other._basis):
            return False
        differing = self.differing(other) - (self.classes ^ other.classes)
        return differing.isdisjoint(self.classes) and differing.issubset(changed())

    def differing(self, other: "Entailments") -> set[str]:
        """The classes and individuals of which the two conclude different things."""
        ours, theirs = self._representatives, other._representatives
        if (self._parents, self.classes) == (other._parents, other.classes):
            return {individual for individual, _ in ours.items() ^ theirs.items()}
        found = {
            c for c in self.classes | other.classes if self.superclasses(c) != other.superclasses(c)
        }
        return found | {i for i in ours.keys() | theirs if self.types(i) != other.types(i)}


def entail(
    kb: KnowledgeBase, index: Index | None = None, *, whole: bool = False, seconds: float = SECONDS
) -> Entailments:
    """What HermiT concludes. `whole` adds every pattern concept, and uses nothing from `index`."""
    logic = logical_part(kb, with_patterns=whole)
    return entailments_of(kb, logic, None if whole else index or Index(kb.path), seconds)


def entailments_of(
    kb: KnowledgeBase, logic: Logic, index: Index | None, seconds: float
) -> Entailments:
    """Without an `index`, nothing is kept or taken for granted: HermiT sees each combination."""
    named, entangled = defined_classes(logic), is_entangled(logic)
    apart = bool(index) and not (entangled or logic.has_concepts or combines_facts(logic))
    described = as_classes(logic.assertions, named, apart=apart)
    is_exact = described is not None and not entangled
    try:
        chosen = described if described and is_exact else as_individuals(logic)
        entailments = _ask(logic, chosen, index, seconds)
        if apart and is_exact and _reach_the_schema(named.values(), entailments):
            apart = False
            entailments = _ask(
                logic, as_classes(logic.assertions, named, apart=apart) or chosen, index, seconds
            )
    except InconsistentError:
        if described is None or is_exact:
            raise _contradiction(kb, None) from None
        try:
            culprit = _ask(logic, described, None, seconds).first_impossible()
        except InconsistentError:
            culprit = None
        raise _contradiction(kb, culprit) from None
    if culprit := entailments.first_impossible():
        raise _contradiction(kb, culprit)
    if index and is_exact and not logic.has_concepts:
        entailments._basis = _Basis(Terminology.of(kb.graph, logic), named, apart)
    return entailments


def _reach_the_schema(classes: Iterable[str], entailments: Entailments) -> bool:
    """Whether any of these says more than `ts:Item` to the schema, whose axioms do combine
    facts."""
    above = set[str]().union(*map(entailments.superclasses, classes))
    return any(iri in schema() for iri in above - entailments.superclasses(TS.Item))


def _ask(
    logic: Logic, representatives: Representatives, index: Index | None, seconds: float
) -> Entailments:
    triples = logic.axioms + representatives.triples
    earlier = index.get("entailments", "") if index else None
    ask = partial(inferred_edges, seconds=seconds, remember=index is not None)
    conclusions = concluded(triples, earlier, ask)
    if index and conclusions is not earlier:
        index.put("entailments", "", conclusions)
    edges = list(conclusions.edges)
    for subject, predicate, value in triples:
        if isinstance(subject, str) and isinstance(value, str):
            if predicate in (RDFS.subClassOf, OWL.equivalentClass, RDF.type):
                edges.append((subject, value))
            if predicate == OWL.equivalentClass:
                edges.append((value, subject))
    parents: dict[str, set[str]] = defaultdict(set)
    classes = {
        s for s, p, v in logic.axioms if isinstance(s, str) and (p, v) == (RDF.type, OWL.Class)
    }
    classes |= {s for s, p, _ in logic.axioms if isinstance(s, str) and p in _CLASS_AXIOMS}
    classes |= {
        name
        for names in {*representatives.names.values()}
        for name in names
        if name not in logic.assertions and not name.startswith(REPRESENTATIVE)
    }
    for below, above in edges:
        if above == OWL.Nothing or not above.startswith((*BUILT_IN, REPRESENTATIVE)):
            classes.add(above)
        parents[below].add(above)
    properties = {s for s, p, v in logic.axioms if v in (OWL.ObjectProperty, OWL.DatatypeProperty)}
    classes = {c for c in classes if c not in properties and not c.startswith(BUILT_IN)}
    return Entailments(
        dict(parents), representatives.names, classes, TS.contains in logic.used, logic.has_concepts
    )


def _contradiction(kb: KnowledgeBase, individual: str | None) -> ReasonerError:
    if individual is None:
        cause = "open it in Protégé, start HermiT and choose Explain to see which axioms clash"
    else:
        graph = kb.graph
        named = [
            graph.name(value)
            for predicate in graph.about(individual)
            for value in graph.iris(individual, predicate)
            if not value.startswith((*BUILT_IN, TS.iri)) and predicate not in _NOT_LABELS
        ]
        subject = f"{graph.name(individual)!r} ({graph.text(individual, TS.id) or individual})"
        cause = (
            f"{subject} cannot be {' and '.join(dict.fromkeys(named)) or 'what it is said to be'}; "
            "change its labels, or the disjointness or other axiom that rules this out"
        )
    return ReasonerError(f"the ontology is inconsistent: {cause}", kb.path)

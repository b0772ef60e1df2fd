"""The memberships that queries see beside the file's own statements.

Those of pattern concepts follow exactly from matching, which is far quicker than HermiT.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Facts, Graph
from tunesift.kb.rdf.terms import OWL, RDF, RDFS, TS, Subject, Term
from tunesift.kb.reasoning.entailments import Entailments
from tunesift.kb.results.conditions import Condition, conditions_of
from tunesift.kb.results.motifs import runs_inside, stored_motifs


def _having(graph: Graph, predicate: str, among: Collection[str] | None) -> list[str]:
    return (
        graph.having(predicate)
        if among is None
        else [s for s in among if graph.objects(s, predicate)]
    )


def memberships(
    kb: KnowledgeBase,
    entailments: Entailments,
    among: Collection[str] | None = None,
    *,
    is_matched: bool = True,
) -> dict[str, set[str]]:
    """Every named class that each individual is in, or at least each `among` these. Unless it
    `is_matched`, tunes are not put in the classes of motifs and findings."""
    graph = kb.graph
    inside = runs_inside(stored_motifs(graph))
    concepts = _concepts(graph)
    individuals = entailments.individuals if among is None else among
    types = {individual: set(entailments.types(individual)) for individual in individuals}
    for pattern, runs in inside.items():
        classes = [TS.Pattern, *(run.motif_class for run in runs)]
        types.setdefault(pattern, set()).update(classes, *map(entailments.superclasses, classes))
    if not is_matched:
        return types
    tune_classes = {pattern: [run.tune_class for run in runs] for pattern, runs in inside.items()}
    for tune in _having(graph, TS.contains, among):
        own = types[tune]
        has = {
            c for pattern in graph.iris(tune, TS.contains) for c in tune_classes.get(pattern, ())
        }
        for tune_class in own & concepts.keys():
            by_pattern = concepts[tune_class]
            own.update([concept for c in has & by_pattern.keys() for concept in by_pattern[c]])
        own |= has
    _apply_conditions(graph, types)
    return types


def _apply_conditions(graph: Graph, types: dict[str, set[str]]) -> None:
    """Put into a trait's concept the tunes of its class that meet its conditions, and take out of a
    pattern's concept those that do not."""
    drawn_from = {c: graph.iri(c, TS.class_) for c in graph.having(TS.ofTrait)}
    drawn_from |= {c: c for c in graph.having(TS.ofPattern) if any(conditions_of(graph, c))}
    members: dict[str, set[str]] = {tune_class: set() for tune_class in drawn_from.values()}
    for individual, own in types.items() if members else ():
        for tune_class in own & members.keys():
            members[tune_class].add(individual)
    everyone = set[str]().union(*members.values())

    @cache
    def by_values(predicate: str) -> dict[tuple[Term, ...], list[str]]:
        tunes = defaultdict(list)
        for tune in everyone:
            tunes[graph.objects(tune, predicate)].append(tune)
        return tunes

    @cache
    def meeting(condition: Condition) -> set[str]:
        groups = by_values(condition.property).items()
        return {tune for values, own in groups if condition.holds(values) for tune in own}

    for concept, tune_class in drawn_from.items():
        tunes = members[tune_class].intersection(*map(meeting, conditions_of(graph, concept)))
        for tune in members[tune_class] - tunes:
            types[tune].discard(concept)
        for tune in tunes:
            types[tune].add(concept)


def _concepts(graph: Graph) -> dict[str, dict[str, list[str]]]:
    """The findings' concepts, by their class and then by their pattern's class of tunes."""
    concepts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for concept in graph.having(TS.ofPattern):
        if tune_class := graph.iri(concept, TS.class_):
            with_pattern = graph.iri(graph.iri(concept, TS.ofPattern), TS.tuneClass)
            concepts[tune_class][with_pattern].append(concept)
    return concepts


def inferred_graph(
    kb: KnowledgeBase,
    entailments: Entailments,
    among: Collection[str] | None = None,
    *,
    is_matched: bool = True,
) -> Graph:
    """Memberships, subclass links, and what follows from subproperties, such as `mo:genre`. They
    are those of all subjects, or of those `among` these. See `memberships` for `is_matched`."""
    graph = kb.graph
    placed = memberships(kb, entailments, among, is_matched=is_matched)
    new: dict[Subject, Facts] = {
        individual: {RDF.type: tuple(sorted(types))}
        for individual in ([*placed] if among is None else among)
        if (types := placed.pop(individual).difference(graph.objects(individual, RDF.type)))
    }
    inferred = Graph(new)
    inferred.prefixes = graph.prefixes
    if among is None:
        above = _superclasses(graph, entailments)
    else:
        above = {
            iri: {*entailments.superclasses(iri)} for iri in among if iri in entailments.classes
        }
    for iri, classes in above.items():
        inferred.add(iri, RDFS.subClassOf, *sorted(classes - {iri, OWL.Nothing}))
    for predicate in graph.of_type(OWL.ObjectProperty) + graph.of_type(OWL.DatatypeProperty):
        if wider := _wider_properties(graph, predicate):
            for subject in _having(graph, predicate, among):
                for other in wider:
                    inferred.add(subject, other, *graph.objects(subject, predicate))
    return inferred


def _superclasses(graph: Graph, entailments: Entailments) -> dict[str, set[str]]:
    above = {iri: set(entailments.superclasses(iri)) for iri in sorted(entailments.classes)}
    inside = runs_inside(motifs := stored_motifs(graph))
    for motif in motifs.values():
        runs = inside[motif.individual]
        above.setdefault(motif.motif_class, set()).update(run.motif_class for run in runs)
        above.setdefault(motif.tune_class, set()).update(run.tune_class for run in runs)
        above[motif.motif_class] |= entailments.superclasses(TS.Passage)
        above[motif.tune_class] |= entailments.superclasses(TS.Tune)
    concepts = _concepts(graph)
    needs = {concept: {*conditions_of(graph, concept)} for concept in graph.having(TS.ofPattern)}
    for concept in graph.having(TS.ofTrait):
        above.setdefault(concept, set()).update(above.get(graph.iri(concept, TS.class_), ()))
    for tune_class, by_pattern in concepts.items():
        for with_pattern, named in by_pattern.items():
            classes, patterns = above.get(tune_class, set()), above.get(with_pattern, set())
            wider = [
                c
                for k in classes & concepts.keys()
                for p in patterns
                for c in concepts[k].get(p, ())
            ]
            for concept in named:
                met = (other for other in wider if needs[other] <= needs[concept])
                above.setdefault(concept, set()).update(classes, patterns, met)
    return above


def _wider_properties(graph: Graph, predicate: str) -> list[str]:
    found = graph.closure([predicate], RDFS.subPropertyOf)
    return [p for p in found[1:] if not p.startswith(OWL.iri)]

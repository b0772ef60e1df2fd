"""What a patch does, in a musician's words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tunesift.kb.history.topics import FOLLOWING
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import is_computed, is_item, is_our_property
from tunesift.kb.rdf.patch import Patch
from tunesift.kb.rdf.terms import DCTERMS, PROV, RDF, RDFS, SKOS, STANDARD, TS
from tunesift.kb.results.kinds import KINDS
from tunesift.model.results.analysis import FAMILIES
from tunesift.prose.analyses import kinds_named
from tunesift.prose.words import counted, listed

_NAMED = 3
_OF_CLASSES = (SKOS.prefLabel, SKOS.broader, SKOS.altLabel)
_OF_ITEMS = {
    TS.pitches: "changed the notes of",
    TS.title: "changed the title of",
    TS.sheetRows: "changed what sheets say of",
    TS.sourceFile: "changed the file of",
}


def summary_of(graph: Graph, patch: Patch) -> str:
    """A clause, or nothing if the patch is only bookkeeping. `graph` is as the patch has left
    it."""
    summary = _Summary(graph, patch)
    parts = [*summary.items(), *summary.labels(), *summary.classes(), *summary.others()]
    return "; ".join([*parts, *summary.runs()])


def _few(names: Sequence[str], noun: str) -> str:
    return listed(sorted(names)) if len(names) <= _NAMED else counted(len(names), noun)


class _Summary:
    def __init__(self, graph: Graph, patch: Patch) -> None:
        self._graph, self._patch = graph, patch
        self._went, self._came = Graph(patch.removed), Graph(patch.added)
        subjects = (s for s in patch.subjects if patch.predicates(s) - FOLLOWING)
        self._subjects = [s for s in subjects if isinstance(s, str) and not s.startswith(STANDARD)]
        self._kept_items = [
            s
            for s in self._subjects
            if is_item(graph.about(s)) and not self._came.objects(s, TS.id)
        ]

    def _name(self, iri: str) -> str:
        graph = self._graph if self._graph.objects(iri, RDFS.label) else self._went
        return graph.text(iri, TS.title) or graph.name(iri)

    def _named(self, iris: Sequence[str], noun: str) -> str:
        return counted(len(iris), noun) if iris[_NAMED:] else _few([*map(self._name, iris)], noun)

    def items(self) -> Iterator[str]:
        for marker, noun in ((TS.pitches, "tune"), (TS.features, "recording")):
            came = [iri for iri in self._came.having(marker) if self._came.objects(iri, TS.id)]
            went = [iri for iri in self._went.having(marker) if self._went.objects(iri, TS.id)]
            aside = [iri for iri in went if self._graph.objects(iri, TS.formerId)]
            gone = [iri for iri in went if not self._graph.objects(iri, TS.formerId)]
            for iris, verb in ((came, "added"), (aside, "set aside"), (gone, "removed")):
                if iris:
                    yield f"{verb} {self._named(iris, noun)}"
        decided = [s for s in self._kept_items if TS.decidedFamily in self._patch.predicates(s)]
        for is_made, verb in ((True, "decided"), (False, "dropped a decision on")):
            if iris := [
                s for s in decided if bool(self._came.objects(s, TS.decidedFamily)) == is_made
            ]:
                yield f"{verb} the family of {self._named(iris, 'tune')}"
        for predicate, words in _OF_ITEMS.items():
            if iris := [s for s in self._kept_items if predicate in self._patch.predicates(s)]:
                yield f"{words} {self._named(iris, 'tune')}"

    def labels(self) -> Iterator[str]:
        graph, relabelled = self._graph, set()
        for dimension in graph.having(TS.labelProperty):
            link, name = graph.iri(dimension, TS.labelProperty), graph.text(dimension, TS.dimension)
            iris = [s for s in self._kept_items if link in self._patch.predicates(s)]
            relabelled.update(iris)
            if iris[_NAMED:]:
                yield f"changed the {name} of {counted(len(iris), 'tune')}"
            for iri in () if iris[_NAMED:] else iris:
                now = {*graph.iris(iri, link)}
                then = now.difference(self._came.iris(iri, link)).union(self._went.iris(iri, link))
                old, new = (
                    ", ".join(sorted(map(self._name, own))) or "none" for own in (then, now)
                )
                yield f"changed the {name} of {self._name(iri)} from {old} to {new}"
        decided = [s for s in self._kept_items if TS.labelDecision in self._patch.predicates(s)]
        for is_made, verb in ((True, "confirmed the label of"), (False, "dropped a decision on")):
            iris = [s for s in decided if bool(self._came.objects(s, TS.labelDecision)) == is_made]
            if iris := [iri for iri in iris if iri not in relabelled]:
                yield f"{verb} {self._named(iris, 'tune')}"

    def classes(self) -> Iterator[str]:
        graph, came, went = self._graph, self._came, self._went
        for side, verb in ((came, "made"), (went, "removed")):
            if names := [side.text(iri, TS.dimension) for iri in side.having(TS.labelProperty)]:
                yield f"{verb} the dimension{'s' if names[1:] else ''} {listed(sorted(names))}"
        changed = [
            iri
            for iri in self._subjects
            if graph.objects(iri, SKOS.inScheme) and not came.objects(iri, SKOS.inScheme)
            if not self._patch.predicates(iri).isdisjoint(_OF_CLASSES)
        ]
        renamed = [iri for iri in changed if went.given_name(iri) and came.given_name(iri)][:_NAMED]
        yield from (f"renamed {went.given_name(iri)} to {came.given_name(iri)}" for iri in renamed)
        for iris, verb in (
            (came.having(SKOS.inScheme), "made"),
            (went.having(SKOS.inScheme), "dropped"),
            ([iri for iri in changed if iri not in renamed], "rearranged"),
        ):
            if iris:
                noun = "" if iris[_NAMED:] else "the classes " if iris[1:] else "the class "
                yield f"{verb} {noun}{self._named(iris, 'class')}"

    def others(self) -> Iterator[str]:
        graph, patch = self._graph, self._patch
        links = (SKOS.exactMatch, TS.consideredMatch)
        if iris := [s for s in self._subjects if not patch.predicates(s).isdisjoint(links)]:
            yield f"changed the links of {self._named(iris, 'thing')}"
        if patch_claims := sum(len(own.get(TS.claim, ())) for own in patch.added.values()):
            yield f"left {counted(patch_claims, 'disagreement')} to settle"
        elif settled := sum(len(own.get(TS.claim, ())) for own in patch.removed.values()):
            yield f"settled {counted(settled, 'disagreement')}"
        noted = (s for s in self._subjects if RDFS.comment in patch.predicates(s))
        if iris := [s for s in noted if RDF.type not in patch.predicates(s)]:
            yield f"changed your notes on {self._named(iris, 'thing')}"
        own = [
            iri
            for iri in self._subjects
            for facts in [graph.about(iri) or self._went.about(iri)]
            if RDF.type in patch.predicates(iri) and not is_computed(facts)
            if SKOS.prefLabel not in facts and not any(map(is_our_property, facts))
        ]
        if own:
            yield f"changed your definition of {self._named(own, 'term')}"
        described = {DCTERMS.title, DCTERMS.license, DCTERMS.rights, DCTERMS.creator}
        if any(described & patch.predicates(iri) for iri in graph.having(TS.formatVersion)):
            yield "changed the collection's title, authors or licence"

    def runs(self) -> Iterator[str]:
        found: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for iri in self._subjects:
            graph, changed = self._graph, self._patch.predicates(iri)
            if self._went.objects(iri, TS.software) and not graph.objects(iri, TS.software):
                verb, graph = "forgot", self._went
            elif graph.objects(iri, TS.outdated):
                verb = "withdrew" if TS.outdated in changed else ""
            elif PROV.endedAtTime in changed:
                verb = "stored"
            else:
                verb = "brought back" if TS.outdated in changed else ""
            kinds = (own for own in KINDS if own.run.owl_class in graph.objects(iri, RDF.type))
            for kind in kinds if verb else ():
                found[verb].append((kind.name, graph.text(iri, TS.dimension)))
        for verb, runs in sorted(found.items()):
            # The families come with most other analyses.
            yield f"{verb} {kinds_named(sorted(r for r in runs if r[0] != FAMILIES) or runs)}"

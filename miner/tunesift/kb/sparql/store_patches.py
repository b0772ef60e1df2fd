"""Bringing the query store of an earlier state up to date, one subject at a time."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import pyoxigraph as ox

from tunesift.kb.rdf.terms import OWL, SKOS, TS
from tunesift.kb.reasoning.entailments import Entailments
from tunesift.kb.results.leftovers import is_pattern_term
from tunesift.kb.sparql.parts import Parts, has
from tunesift.kb.sparql.statements import turtle_of
from tunesift.kb.workspace import Workspace

_MOST_SUBJECTS = 5000
_TO_NOTES = {TS.hasEvent, TS.firstNote, TS.lastNote}


class StorePatch(NamedTuple):
    """The `subjects` whose statements go, and the `turtle` of all that holds of them now."""

    subjects: Collection[str]
    turtle: Sequence[bytes]

    def apply(self, store: ox.Store, *, keeps_notes: bool) -> None:
        for subject in map(ox.NamedNode, self.subjects):
            notes = store.quads_for_pattern(None, ox.NamedNode(OWL.annotatedSource), subject)
            link = ox.NamedNode(OWL.annotatedProperty), ox.NamedNode(SKOS.exactMatch)
            waiting = [subject, *(q.subject for q in notes if ox.Quad(q.subject, *link) in store)]
            while waiting:
                for quad in list(store.quads_for_pattern(waiting.pop(), None, None)):
                    if not (keeps_notes and quad.predicate.value in _TO_NOTES):
                        store.remove(quad)
                    if isinstance(quad.object, ox.BlankNode):
                        waiting.append(quad.object)
        for text in self.turtle:
            store.load(text, ox.RdfFormat.TURTLE, lenient=True)


def patch_since(
    digest: str, earlier: Entailments, workspace: Workspace, held: Parts
) -> StorePatch | None:
    """What has changed in the `held` parts since the file had this digest, or None if that is
    unknown or too wide."""
    kb, graph = workspace.document, workspace.document.graph
    saves = kb.source.saves_since(digest)
    if saves is None or graph.changed() or not all(save.is_local for save in saves):
        return None
    now = workspace.entailments
    differing = now.differing(earlier)
    subjects = differing.union(s for save in saves for s in save.subjects if isinstance(s, str))
    # A finding's concept lies under its class, and a motif's classes under those of its parts.
    if (
        len(subjects) > _MOST_SUBJECTS
        or differing & now.classes & earlier.classes
        or any(is_pattern_term(graph.about(subject)) for subject in subjects)
    ):
        return None
    present = [subject for subject in subjects if subject in graph]
    link_notes = (
        node
        for node in graph.holders(OWL.annotatedSource, OWL.annotatedSource)
        if graph.iri(node, OWL.annotatedProperty) == SKOS.exactMatch
        if graph.iri(node, OWL.annotatedSource) in subjects
    )
    return StorePatch(subjects, [*turtle_of(workspace, partial(has, held), present, [*link_notes])])

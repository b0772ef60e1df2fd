"""A knowledge base's statements in parts, so that a store need hold only what queries can reach.

Most statements are about tunes. Each of their properties is a part, named by its IRI, and their
classes make three more. All other statements are the `CORE`. So is a tune's property that has a
blank node among its values, since that would lose its identity between two loadings.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tunesift.kb.sparql.reach import Reach

CORE, EVERYTHING = "core", "everything"
LABELS, CONCEPTS, MOTIFS = "labels", "concepts", "motifs"
Parts = frozenset[str]


def has(parts: Parts, part: str) -> bool:
    return part in parts or EVERYTHING in parts


class Partition(NamedTuple):
    """One state of a file: the `properties` of its tunes, the part of each class that may have
    tunes, and the parts of all the findings' concepts."""

    properties: frozenset[str]
    of_class: Mapping[str, str]
    of_concepts: Parts

    def reached_by(self, reach: Reach) -> Parts:
        if reach.is_unlimited:
            return frozenset([EVERYTHING])
        parts = {CORE, *(reach.iris & self.properties)}
        parts.update(self.of_class.get(iri, CORE) for iri in reach.classes)
        parts.update(self.of_concepts if reach.has_concepts else ())
        parts.update((LABELS, CONCEPTS, MOTIFS) if reach.has_any_class else ())
        return frozenset(parts)

"""Writing a graph in the usual RDF formats."""

from pathlib import Path

import pyoxigraph as ox

from tunesift.errors import UsageError
from tunesift.kb.graph import Graph
from tunesift.kb.turtle import to_turtle

_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".json": ox.RdfFormat.JSON_LD,
}


def format_of(path: Path) -> ox.RdfFormat:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"its ending chooses the format; use one of {', '.join(_FORMATS)}", path)
    return _FORMATS[path.suffix.lower()]


def serialised(graph: Graph, rdf_format: ox.RdfFormat) -> bytes:
    turtle = to_turtle(graph)
    if rdf_format == ox.RdfFormat.TURTLE:
        return turtle
    triples = ox.parse(turtle, ox.RdfFormat.TURTLE)
    prefixes = {prefix: iri for prefix, iri in graph.prefixes.items() if prefix}
    return ox.serialize(triples, format=rdf_format, prefixes=prefixes) or b""

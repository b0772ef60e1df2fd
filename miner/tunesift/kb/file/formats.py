"""Writing a graph in the usual RDF formats, with a seal that shows whether it has been changed."""

from pathlib import Path

import pyoxigraph as ox

from tunesift.errors import UsageError
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.turtle import to_turtle
from tunesift.support.seals import BLANK_SEAL, sealed

_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".json": ox.RdfFormat.JSON_LD,
}
# None of these is a statement. JSON has no comments, so there it is a node with no properties.
_SEAL_FORMS = {ox.RdfFormat.RDF_XML: b"\n<!-- %s -->\n", ox.RdfFormat.JSON_LD: b',{"@id":"%s"}]\n'}
_COMMENT = b"\n# %s\n"


def format_of(path: Path) -> ox.RdfFormat:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(
            f"its ending chooses the format: {', '.join(_FORMATS)}, or .zip for a deposit",
            path,
        )
    return _FORMATS[path.suffix.lower()]


def serialised(graph: Graph, rdf_format: ox.RdfFormat) -> bytes:
    data = to_turtle(graph)
    if rdf_format != ox.RdfFormat.TURTLE:
        triples = ox.parse(data, ox.RdfFormat.TURTLE)
        prefixes = {prefix: iri for prefix, iri in graph.prefixes.items() if prefix}
        data = ox.serialize(triples, format=rdf_format, prefixes=prefixes) or b""
    if rdf_format == ox.RdfFormat.JSON_LD:
        data = data.rstrip().removesuffix(b"]")
    data += _SEAL_FORMS.get(rdf_format, _COMMENT) % BLANK_SEAL
    return sealed(data)

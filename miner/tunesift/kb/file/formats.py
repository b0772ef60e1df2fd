"""Writing a graph in the usual RDF formats, with a seal that shows whether it has been changed."""

import hashlib
import re
from pathlib import Path

import pyoxigraph as ox

from tunesift.errors import UsageError
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.turtle import to_turtle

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
_SEAL = b"urn:tunesift:export:"
_UNSET = b"0" * 64


def format_of(path: Path) -> ox.RdfFormat:
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"its ending chooses the format; use one of {', '.join(_FORMATS)}", path)
    return _FORMATS[path.suffix.lower()]


def serialised(graph: Graph, rdf_format: ox.RdfFormat) -> bytes:
    data = to_turtle(graph)
    if rdf_format != ox.RdfFormat.TURTLE:
        triples = ox.parse(data, ox.RdfFormat.TURTLE)
        prefixes = {prefix: iri for prefix, iri in graph.prefixes.items() if prefix}
        data = ox.serialize(triples, format=rdf_format, prefixes=prefixes) or b""
    if rdf_format == ox.RdfFormat.JSON_LD:
        data = data.rstrip().removesuffix(b"]")
    seal = _SEAL_FORMS.get(rdf_format, _COMMENT)
    return data + seal % (_SEAL + _digest(data + seal % (_SEAL + _UNSET)))


def is_untouched_export(data: bytes) -> bool:
    body, seal, end = data.rpartition(_SEAL)
    digest = re.match(rb"[0-9a-f]{64}", end)
    return bool(seal and digest and digest[0] == _digest(body + seal + _UNSET + end[64:]))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()

"""From RDF text to a graph. Nothing is fetched, and nothing in the text is run."""

import re
from collections import Counter
from pathlib import Path

import pyoxigraph as ox

from tunesift.errors import InputError
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import RDF, Blank, Items, Literal, Subject, Term, anonymous
from tunesift.support import limits
from tunesift.support.commands import quoted

_FALLBACK_BASE = "https://example.org/unnamed"
_XML_START = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|[\w:]+\s+\w)")
_ENTITY = re.compile(rb"<!ENTITY(.{0,400}?)(?:>|$)", re.DOTALL)
_ABBREVIATION = re.compile(rb"""\s+[\w.-]+\s+["'][a-z]+:[^&%<"'\s]{1,200}["']\s*""")
# Protégé writes these too. Turtle may also begin with "Prefix", but not with these signs next.
_OTHER_SYNTAXES = {
    "OWL functional syntax": re.compile(rb"(?:Prefix|Ontology)\s*\("),
    "Manchester syntax": re.compile(rb"(?:Prefix|Ontology|Class):\s"),
}
_LEADING_COMMENTS = re.compile(rb"(?:\s+|#[^\n]*)*+")
_CONFLICT = re.compile(rb"^<{7}( |\r?$)", re.MULTILINE)
_CONFLICTED = (
    "holds conflict markers, since git could not join two versions of it. Do not edit them. Keep "
    "the other version with `git show :3:./{name} > theirs.ttl`, get yours back with `git checkout "
    "--ours {name}`, and join the two with `tunesift merge {name} theirs.ttl`"
)

_Statements = dict[Subject, dict[str, list[Term]]]


def parse_rdf(data: bytes, file: Path | None = None) -> Graph:
    """Read Turtle, N-Triples, RDF/XML, OWL/XML or JSON-LD."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    rdf_format = _format_of(data, file)
    if rdf_format == ox.RdfFormat.RDF_XML:
        from tunesift.kb.rdf.owl_xml import as_n_triples, is_owl_xml

        if is_owl_xml(data):
            data, rdf_format = as_n_triples(data, _FALLBACK_BASE, file), ox.RdfFormat.N_TRIPLES
    statements: _Statements = {}
    terms: dict[object, Term] = {}
    references: Counter[Blank] = Counter()

    def converted(node: object) -> Term:
        term: Term
        if isinstance(node, ox.NamedNode):
            term = node.value
        elif isinstance(node, ox.Literal):
            term = Literal(node.value, converted(node.datatype), node.language or "")  # type: ignore[arg-type]
        elif isinstance(node, ox.BlankNode):
            term = Blank(f"b{len(terms)}")
        else:
            raise InputError("holds a triple term, which OWL does not allow", file)
        return terms.setdefault(node, term)

    parser = ox.parse(data, rdf_format, base_iri=_FALLBACK_BASE)
    known = terms.get
    last_subject = last_predicate = None
    facts: dict[str, list[Term]] = {}
    values: list[Term] = []
    try:
        for quad in parser:
            if (subject := quad.subject) != last_subject:
                last_subject, last_predicate = subject, None
                facts = statements.setdefault(known(subject) or converted(subject), {})  # type: ignore[arg-type]
            if (predicate := quad.predicate) != last_predicate:
                last_predicate = predicate
                values = facts.setdefault(known(predicate) or converted(predicate), [])  # type: ignore[arg-type]
            node = quad.object
            value = known(node) or converted(node)
            values.append(value)
            if type(value) is Blank:
                references[value] += 1
    except SyntaxError as error:
        if syntax := _other_syntax(data):
            raise InputError(
                f"is in {syntax}, which tunesift does not read; open it in Protégé, choose "
                "File > Save as, and pick Turtle Syntax",
                file,
            ) from None
        if marker := _CONFLICT.search(data):
            line = data.count(b"\n", 0, marker.start()) + 1
            name = file.name if file else "FILE"
            raise InputError(_CONFLICTED.format(name=quoted(name)), file, line) from None
        cause = re.sub(r"^Parser error (at|between) .*?: ", "", error.msg)
        raise InputError(f"is not valid {rdf_format.name}: {cause}", file, error.lineno) from None
    for facts in statements.values():
        for values in facts.values():
            if len(values) > 1:
                values[:] = dict.fromkeys(values)
    _Nester(statements, references, file).nest_all()
    shared: dict[tuple[Term, ...], tuple[Term, ...]] = {}
    graph = Graph(
        {
            subject: {
                p: shared.setdefault(own := tuple(values), own) for p, values in facts.items()
            }
            for subject, facts in statements.items()
        }
    )
    graph.prefixes = dict(parser.prefixes)
    return graph


def _other_syntax(data: bytes) -> str | None:
    text = _LEADING_COMMENTS.sub(b"", data, count=1)
    return next((name for name, start in _OTHER_SYNTAXES.items() if start.match(text)), None)


def _format_of(data: bytes, file: Path | None) -> ox.RdfFormat:
    if _XML_START.match(data):
        # Protégé abbreviates namespaces with entities. Any other entity could be a bomb.
        for declaration in _ENTITY.finditer(data):
            if not _ABBREVIATION.fullmatch(declaration[1]):
                line = data.count(b"\n", 0, declaration.start()) + 1
                raise InputError("declares an XML entity, which is never expanded", file, line)
        return ox.RdfFormat.RDF_XML
    return ox.RdfFormat.JSON_LD if re.match(rb"\s*(\[\s*)?\{", data) else ox.RdfFormat.TURTLE


class _Nester:
    """Moves each blank node that is used once into the place where it is used."""

    def __init__(
        self, statements: _Statements, references: Counter[Blank], file: Path | None
    ) -> None:
        self._facts = statements
        self._references = references
        self._file = file

    def nest_all(self) -> None:
        roots: list[Subject] = [s for s in self._facts if not self._is_nested(s)]
        for subject in roots:
            for values in self._facts[subject].values():
                if Blank in map(type, values):
                    values[:] = dict.fromkeys([self._nested(value, 0) for value in values])

    def _is_nested(self, term: Term) -> bool:
        return isinstance(term, Blank) and self._references[term] == 1

    def _nested(self, term: Term, depth: int) -> Term:
        if not (isinstance(term, Blank) and self._is_nested(term)):
            return term
        if depth > 2 * limits.NESTING:
            raise InputError(f"nests deeper than the limit of {2 * limits.NESTING}", self._file)
        if cells := self._list_cells(term):
            firsts = [self._facts.pop(cell)[RDF.first][0] for cell in cells]
            return Items(tuple([self._nested(first, depth + 1) for first in firsts]))
        facts = self._facts.pop(term, {})
        return anonymous(
            [(p, self._nested(value, depth + 1)) for p, values in facts.items() for value in values]
        )

    def _list_cells(self, term: Term) -> list[Blank]:
        cells = []
        while term != RDF.nil:
            if not (isinstance(term, Blank) and self._is_nested(term)):
                return []
            facts = self._facts.get(term, {})
            sizes = {p: len(values) for p, values in facts.items() if values != [RDF.List]}
            if sizes != {RDF.first: 1, RDF.rest: 1}:
                return []
            cells.append(term)
            term = facts[RDF.rest][0]
        return cells

"""Writes the reference in docs/ontology.md: `PYTHONPATH=tests python -m support.ontology_page`."""

import re
from pathlib import Path

from tunesift.kb.document import schema
from tunesift.kb.rdf.terms import OWL, PREFIXES, RDF, RDFS, TS

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "ontology.md"
MARK = "<!-- What follows is written from the schema. -->\n"
KINDS = {
    OWL.ObjectProperty: "object",
    OWL.DatatypeProperty: "data",
    OWL.AnnotationProperty: "annotation",
}


def source(name):
    return (ROOT / "ontology" / name).read_text("utf-8")


def _table(heads, rows):
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]]) + "\n" if rows else ""


def reference():
    graph = schema()
    prefixes = PREFIXES | dict(re.findall(r"@prefix (\w+): +<(.*)>", source("alignments.ttl")))

    def short(*iris):
        names = (
            next(
                f"{p}:{iri.removeprefix(own)}" for p, own in prefixes.items() if iri.startswith(own)
            )
            for iri in iris
        )
        return ", ".join(f"`{name}`" for name in names)

    def linked(term, predicate):
        return short(*graph.iris(term, predicate))

    def class_row(term):
        disjoint = {*graph.iris(term, OWL.disjointWith), *graph.having(OWL.disjointWith, term)}
        meaning = graph.text(term, RDFS.comment)
        return short(term), meaning, linked(term, RDFS.subClassOf), short(*sorted(disjoint))

    def property_row(term):
        wider = linked(term, RDFS.subPropertyOf)
        meaning = graph.text(term, RDFS.comment) + f" Under {wider}." * bool(wider)
        ends = (linked(term, end) for end in (RDFS.domain, RDFS.range))
        return short(term), KINDS[graph.iri(term, RDF.type)], *ends, meaning

    parts = []
    for section in source("tunesift.ttl").split("\n### ")[1:]:
        terms = [TS.iri + name for name in re.findall(r"^ts:(\w+) a ", section, re.MULTILINE)]
        classes = [term for term in terms if OWL.Class in graph.objects(term, RDF.type)]
        properties = [property_row(term) for term in terms if term not in classes]
        if terms:
            parts += [
                f"### {section.splitlines()[0].partition('.')[0]}\n",
                _table(("Class", "Meaning", "Under", "Disjoint with"), [*map(class_row, classes)]),
                _table(("Property", "Kind", "Domain", "Range", "Meaning"), properties),
            ]
    return "\n".join(filter(None, parts))


def current_page():
    return f"{PAGE.read_text('utf-8').partition(MARK)[0]}{MARK}\n{reference()}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")

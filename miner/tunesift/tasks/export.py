"""`export`: the knowledge base in another RDF format."""

from pathlib import Path

from tunesift.atomic import replace_file
from tunesift.errors import UsageError
from tunesift.kb.export import format_of, serialised
from tunesift.kb.inferred import inferred_graph
from tunesift.kb.terms import TS
from tunesift.tasks.arguments import PathLike
from tunesift.tasks.workspace import Workspace


def export(kb: PathLike, out: PathLike, *, inferred: bool = False) -> Path:
    """Write Turtle (.ttl), RDF/XML (.rdf, .owl), N-Triples (.nt) or JSON-LD (.jsonld).

    `inferred` adds the memberships that `query` sees. The paths of source files are left out.
    """
    target = Path(out)
    rdf_format = format_of(target)
    if target.resolve() == Path(kb).resolve():
        raise UsageError("is the knowledge base itself; export to another file", target)
    workspace = Workspace.for_reading(kb)
    graph = workspace.kb.graph
    if inferred:
        for subject, facts in inferred_graph(workspace.kb, workspace.entailments).facts.items():
            for predicate, values in facts.items():
                graph.add(subject, predicate, *values)
    for source in graph.having(TS.sourceFile):
        graph.set(source, TS.sourceFile, ())
    replace_file(target, serialised(graph, rdf_format))
    return target

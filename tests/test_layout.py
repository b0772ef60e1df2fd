"""Imports run downwards only, and only `kb` knows RDF."""

import ast
from pathlib import Path

import tunesift

PACKAGE = Path(tunesift.__file__).parent
LEVELS = {
    "cli": 4,
    "tasks": 3,
    "ingest": 2,
    "readers": 1,
    "kb": 1,
    "patterns": 1,
    "linking": 1,
    "pages": 1,
    "audio": 1,
    "prose": 0.5,
    "model": 0,
}
RDF_LIBRARIES = {"pyoxigraph", "owlready2", "rdflib", "pyshacl", "SPARQLWrapper"}


def imports():
    for path in PACKAGE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield path.relative_to(PACKAGE), node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from (
                    (path.relative_to(PACKAGE), name.name.split(".")) for name in node.names
                )


def test_imports_run_downwards():
    upward = [
        (str(path), module)
        for path, module in imports()
        if module[0] == "tunesift" and module[1:] and module[1] != path.parts[0]
        if LEVELS.get(module[1], -1) >= LEVELS[path.parts[0]]
    ]
    assert upward == []


def test_only_the_knowledge_base_imports_rdf_libraries():
    assert {path.parts[0] for path, module in imports() if module[0] in RDF_LIBRARIES} == {"kb"}

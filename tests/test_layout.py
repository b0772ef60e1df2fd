"""Imports run downwards and never in a circle, only `kb` knows RDF, and signatures stay short."""

import ast
import re
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import tunesift
from tunesift import kb

PACKAGE = Path(tunesift.__file__).parent
ROOT = Path(__file__).parents[1]
LEVELS = {
    "cli": 6,
    "workbench": 6,
    "tasks": 5,
    "serving": 4,
    **dict.fromkeys(("ingest", "manuscript", "deposit"), 3),
    **dict.fromkeys(("readers", "kb", "patterns", "linking", "pages", "audio"), 2),
    "prose": 1,
    "model": 0,
    "support": -1,
}
RDF_LIBRARIES = {"pyoxigraph", "owlready2", "rdflib", "pyshacl", "SPARQLWrapper"}
# The ways from what `kb` hands out to its graph, or to an IRI of the schema.
INSIDE_KB = {"document", "graph", "triples", "entailments", "property", "root_kind", "root_class", "marker", "item_class"}  # fmt: skip
NODES = [
    (path.relative_to(PACKAGE), node)
    for path in PACKAGE.glob("*/**/*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
]


def imports():
    for path, node in NODES:
        if isinstance(node, ast.ImportFrom):
            yield from ((path, [*node.module.split("."), name.name]) for name in node.names)
        elif isinstance(node, ast.Import):
            yield from ((path, name.name.split(".")) for name in node.names)


def test_imports_run_downwards():
    upward = [
        (str(path), module)
        for path, module in imports()
        if module[0] == "tunesift" and module[1:] and module[1] != path.parts[0]
        if LEVELS.get(module[1], -2) >= LEVELS[path.parts[0]]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports within functions and under TYPE_CHECKING count, as do the packages on the way."""
    needs = defaultdict(set)
    for path, module in imports():
        own = ("tunesift", *path.with_suffix("").parts)
        for length in range(2, len(module) + 1):
            if (needed := tuple(module[:length])) != own[:length]:
                needs[".".join(own).removesuffix(".__init__")].add(".".join(needed))
    assert "tunesift.readers.score" in needs["tunesift.readers.jumps"]
    TopologicalSorter(needs).prepare()  # Its error lists the circle.


def test_only_the_knowledge_base_imports_rdf_libraries():
    assert {path.parts[0] for path, module in imports() if module[0] in RDF_LIBRARIES} == {"kb"}


def test_the_knowledge_base_is_entered_only_through_its_interface():
    used = {
        ".".join(module[2:])
        for path, module in imports()
        if module[:2] == ["tunesift", "kb"] and path.parts[0] != "kb"
    }
    assert used == set(kb.__all__)


def test_nothing_outside_the_knowledge_base_touches_a_graph_or_its_terms():
    touching = [
        f"{path}:{node.lineno}"
        for path, node in NODES
        if path.parts[0] != "kb"
        if (
            isinstance(node, ast.Attribute)
            and node.attr in INSIDE_KB
            and ast.unparse(node.value) != "self"
        )
        or (
            isinstance(node, ast.Constant)
            and re.search(r"w3id\.org/tunesift|\bts:\w", str(node.value))
        )
    ]
    assert touching == []


def test_each_task_is_a_command():
    modules = {getattr(tunesift, name).__module__ for name in tunesift.__all__}
    tasks = {f"tunesift.tasks.{path.stem}" for path in (PACKAGE / "tasks").glob("[a-z]*.py")}
    assert modules - {"tunesift.errors", "tunesift.workbench.server"} == tasks


def test_only_the_public_interface_takes_more_than_seven_parameters():
    functions = (getattr(tunesift, name) for name in tunesift.__all__)
    public = {(function.__module__, function.__name__) for function in functions}
    long = [
        f"{path}: {node.name}"
        for path, node in NODES
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if len({a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)} - {"self", "cls"}) > 7
        if (".".join(("tunesift", *path.with_suffix("").parts)), node.name) not in public
        if not any(".command(" in ast.unparse(decorator) for decorator in node.decorator_list)
    ]
    assert long == []


def test_the_wheel_has_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (
        path.parent.relative_to(ROOT / "miner") for path in ROOT.glob("miner/**/__init__.py")
    )
    assert {".".join(folder.parts) for folder in folders} <= set(listed)

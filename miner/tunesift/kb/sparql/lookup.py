"""Looking names up in an outside graph, by a profile of two queries."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from tunesift.errors import InputError
from tunesift.kb.document import is_iri
from tunesift.kb.rdf.parsing import parse_rdf
from tunesift.kb.rdf.terms import RDFS, SKOS, Literal
from tunesift.kb.sparql.queries import make_store
from tunesift.kb.sparql.remote import RemoteGraph, Row
from tunesift.model.labels.fields import fold
from tunesift.model.labels.links import Candidate
from tunesift.progress import Progress

SHIPPED_PROFILES = ("wikidata", "skos")
_NAMES_IN_BATCH = 300
_ITEMS_IN_BATCH = 50


class Profile(NamedTuple):
    names: str
    details: str


class Found(NamedTuple):
    """`named` gives, for a folded name, each record that has it and in which languages."""

    named: dict[str, dict[str, set[str]]]
    candidates: dict[str, Candidate]


def shipped_profile(name: str) -> Profile:
    return parse_profile(
        (files("tunesift.ontology") / "profiles" / f"{name}.toml").read_text("utf-8")
    )


def parse_profile(text: str, file: Path | None = None) -> Profile:
    try:
        given = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}", file) from None
    for key, mark in (("names", "%NAMES%"), ("details", "%ITEMS%")):
        if not isinstance(given.get(key), str) or mark not in given[key]:
            raise InputError(f"a profile needs a query `{key}` with {mark} in it", file)
    return Profile(given["names"], given["details"])


def _batches(terms: Sequence[str], size: int, activity: str, progress: Progress) -> Iterator[str]:
    for start in range(0, len(terms), size):
        progress(activity, start, len(terms))
        yield " ".join(terms[start : start + size])


def _with_details(
    hits: Iterable[tuple[str, str, str]], select: Callable[[str], Iterable[Row]], progress: Progress
) -> Found:
    """`hits` are (record, name, language); `select` gives the details of a batch of records."""
    named: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for iri, name, language in hits:
        if iri.startswith(("http://", "https://", "urn:")) and is_iri(iri):
            named[fold(name)][iri].add(language.lower().partition("-")[0])
    candidates = {iri: Candidate(iri) for records in named.values() for iri in records}
    items = [f"<{iri}>" for iri in sorted(candidates)]
    for batch in _batches(items, _ITEMS_IN_BATCH, "Reading the candidates", progress):
        for row in select(batch):
            if row["item"][0] in candidates:
                candidates[row["item"][0]].facts.setdefault(row["key"][0], []).append(
                    row["value"][0]
                )
    return Found(named, candidates)


def search_endpoint(
    graph: RemoteGraph,
    profile: Profile,
    names: Iterable[str],
    languages: Sequence[str],
    progress: Progress,
) -> Found:
    """An endpoint matches exactly, so each name is tried in each usual case and language."""
    spellings = {
        form for name in names for form in (name, name.lower(), name.capitalize(), name.title())
    }
    tags = dict.fromkeys([*languages, "en", "mul", None])
    terms = [str(ox.Literal(text, language=tag)) for text in sorted(spellings) for tag in tags]
    hits = [
        (row["item"][0], *row["name"])
        for batch in _batches(terms, _NAMES_IN_BATCH, "Looking up names", progress)
        for row in graph.select(profile.names.replace("%NAMES%", batch), ("item", "name"))
    ]

    def select(batch: str) -> list[Row]:
        return graph.select(profile.details.replace("%ITEMS%", batch), ("item", "key", "value"))

    return _with_details(hits, select, progress)


def search_file(data: bytes, path: Path, names: Iterable[str], progress: Progress) -> Found:
    """A file may be in either shipped profile's shape."""
    graph = parse_rdf(data, path)
    wanted = set(map(fold, names))
    hits = [
        (subject, value.text, value.language)
        for subject, predicate, value in graph.triples()
        if predicate in (SKOS.prefLabel, SKOS.altLabel, RDFS.label)
        and isinstance(subject, str)
        and isinstance(value, Literal)
        and fold(value.text) in wanted
    ]
    store = make_store(graph)
    queries = [shipped_profile(name).details for name in SHIPPED_PROFILES]

    def select(batch: str) -> Iterator[Row]:
        for query in queries:
            solutions = store.query(query.replace("%ITEMS%", batch))
            assert isinstance(solutions, ox.QuerySolutions)
            for solution in solutions:
                yield {name: (solution[name].value, "") for name in ("item", "key", "value")}

    return _with_details(hits, select, progress)

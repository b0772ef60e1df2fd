"""Taking header fields, sheet columns, local paths and bookkeeping out of a graph."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from tunesift.kb.collection.items import field_properties
from tunesift.kb.collection.trait_properties import trait_properties
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.terms import (
    DCTERMS,
    OWL,
    TS,
    Anonymous,
    Blank,
    Literal,
    Subject,
    Term,
    anonymous,
    local_name,
    mentions,
)
from tunesift.kb.results.leftovers import withdraw_result
from tunesift.model.form import FORM_COLUMNS
from tunesift.model.melody.traits import TRAITS, column_of

# A path may hold spaces, so it runs to the last file ending in its line, or else to the line's end.
_LOCAL_PATH = re.compile(
    r"(?<![\w/:.])(?:file:/|[A-Za-z]:[\\/]|\\\\\w|(?:~|\.\.)[\\/]\w|/[A-Za-z][\w.-]+/\w)"
    r'(?:[^"\n]{0,400}\.[A-Za-z]\w{1,7}\b(?![\\/])|[^"\n]*)'
)
_FILE = re.compile(r"[^:]*\.\w{1,8}")
_PATH_MARK = "[path left out]"
# How tunesift finds its way back to files, sheets and earlier results.
_BOOKKEEPING = (
    TS.sourceFile,
    TS.sourceDigest,
    TS.heardDigest,
    TS.soundDigest,
    TS.copies,
    TS.sheetRows,
    TS.givenLabel,
    TS.decidedBySheet,
    TS.encodings,
    TS.collectionId,
    TS.unread,
    TS.formerResults,
    TS.underReview,
    TS.unchecked,
    TS.nameInResults,
    TS.ignoredName,
    TS.removedDigest,
    TS.beforeRegrouping,
    TS.earlierName,
)
_JSON = (TS.modelData, TS.featureNames, TS.confusion, TS.confusionMembers, TS.options)


class LeftOut(NamedTuple):
    """What was not published, by name: header fields, sheet columns, and properties with paths."""

    header: list[str]
    sheet: list[str]
    with_paths: list[str]


def drop_private(kb: KnowledgeBase, kept: Collection[str]) -> LeftOut:
    """Remove bookkeeping, local paths, and the header fields and sheet columns that are neither
    named in `kept` nor give recordings their forms."""
    graph, fields = kb.graph, field_properties(kb.graph)
    name_of = {p: name for by_name in fields.values() for name, p in by_name.items()}
    dropped = {p for p, name in name_of.items() if name not in kept}
    unwanted = dropped.union(_BOOKKEEPING)
    recordings = {*graph.having(TS.features)}
    forms = {p for p, name in name_of.items() if name in FORM_COLUMNS}

    def is_private(predicate: str, value: Term) -> bool:
        if isinstance(value, Literal):
            return predicate in unwanted or bool(predicate in name_of and _holds_path(value))
        return predicate in unwanted or _names_a_file(mentions(value))

    private = [
        (subject, predicate, value)
        for subject, predicate, value in _statements(graph)
        if is_private(predicate, value) and not (predicate in forms and subject in recordings)
    ]
    for subject in [s for s in graph.facts if _is_private_subject(graph, s, is_private)]:
        graph.remove(subject)
    for subject, predicate, value in private:
        graph.discard(subject, predicate, value)
    for predicate in dropped:
        if predicate not in forms or not graph.having(predicate):
            graph.remove(predicate)
    graph.prefixes = {p: iri for p, iri in graph.prefixes.items() if not _names_a_file([iri])}
    used = {predicate for _, predicate, _ in private}
    header, sheet = (
        [n for n, p in sorted(own.items()) if p in dropped & used] for own in fields.values()
    )
    with_paths = {name_of[p] for p in (used - dropped) & name_of.keys()}
    return LeftOut(header, sheet, sorted(with_paths.union(map(local_name, _mask_paths(graph)))))


def _statements(graph: Graph) -> Iterator[tuple[Subject, str, Term]]:
    """Every statement, but for the many that say which patterns a tune contains."""
    for subject, facts in graph.facts.items():
        for predicate, values in facts.items():
            if predicate != TS.contains:
                yield from ((subject, predicate, value) for value in values)


def _holds_path(value: Literal) -> bool:
    return ("/" in value.text or "\\" in value.text) and bool(_LOCAL_PATH.search(value.text))


def drop_lyrics(graph: Graph) -> int:
    """Remove the tunes' words, and count the tunes that had any. Where their syllables and words
    begin stays, since findings may rest on that."""
    tunes = len(graph.having(TS.lyrics))
    for predicate in (TS.lyrics, TS.verses, TS.syllable):
        for subject in graph.having(predicate):
            graph.set(subject, predicate, ())
    return tunes


def hide_files_of_links(graph: Graph) -> None:
    """Take out the name of the file or sheet that a link gives as its source."""
    for note in [subject for subject in graph.facts if isinstance(subject, Blank)]:
        if graph.objects(note, TS.decidedBy) and _FILE.fullmatch(graph.text(note, DCTERMS.source)):
            graph.set_values(note, {DCTERMS.source: "a local file"})


def drop_private_traits(kb: KnowledgeBase, kept: Collection[str]) -> bool:
    """Remove the sheet columns that `traits` took unasked, which are as private as they were in the
    sheet, with their findings. Tell whether there was any."""
    graph, before = kb.graph, trait_properties(kb.graph)
    named = {
        name for run in graph.having(TS.namedTrait) for name in graph.texts(run, TS.namedTrait)
    }
    for name, predicate in before.items():
        if name in TRAITS or name in named or column_of(name) in kept:
            continue
        for finding in (
            f for p in (TS.trait, TS.combinedTrait) for f in graph.having(p, Literal(name))
        ):
            withdraw_result(kb.graph, finding)
        for subject in (*graph.having(TS.ofTrait, predicate), predicate):
            graph.remove(subject)
        for tune in graph.having(predicate):
            graph.set(tune, predicate, ())
        for listing in (TS.dependsOn, TS.testedTrait):
            for run in graph.having(listing):
                graph.discard(run, listing, Literal(name))
    return trait_properties(graph) != before


def _mask_paths(graph: Graph) -> set[str]:
    """Mask local paths in titles, comments and other texts. Return the predicates that had any."""

    def masked(term: Term) -> Term:
        if isinstance(term, Anonymous):
            return anonymous((predicate, masked(value)) for predicate, value in term.facts)
        if isinstance(term, Literal) and _holds_path(term):
            return term._replace(text=_LOCAL_PATH.sub(_PATH_MARK, term.text))
        return term

    found = [(s, p) for s, p, own in _statements(graph) if p not in _JSON and masked(own) != own]
    for subject, predicate in found:
        graph.set(subject, predicate, map(masked, graph.objects(subject, predicate)))
    return {predicate for _, predicate in found}


def _names_a_file(iris: Iterable[str]) -> bool:
    return any(iri.startswith("file:") for iri in iris)


def _is_private_subject(
    graph: Graph, subject: Subject, is_private: Callable[[str, Term], bool]
) -> bool:
    """Whether a subject is a local file, or a remark that repeats a private statement."""
    if isinstance(subject, Blank):
        predicate = graph.iri(subject, OWL.annotatedProperty)
        return any(
            is_private(predicate, value) for value in graph.objects(subject, OWL.annotatedTarget)
        )
    return _names_a_file([subject])

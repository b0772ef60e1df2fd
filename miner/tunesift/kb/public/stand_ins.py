"""Numbers in place of what is private, where a deposit's analyses cannot be repeated without it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from itertools import accumulate

from tunesift.kb.collection.items import field_properties
from tunesift.kb.rdf.terms import TS
from tunesift.kb.workspace import Workspace
from tunesift.model.melody.lyrics import word_runs
from tunesift.model.melody.traits import TRAITS, column_of
from tunesift.model.names import lot_of
from tunesift.model.questions.tunes import SOURCE, SOURCE_FILE, SuspectQuestion


def rival_names(workspace: Workspace) -> set[str]:
    graph = workspace.document.graph
    names = {name for run in graph.having(TS.rival) for name in graph.texts(run, TS.rival)}
    # The books have that name only beside a dimension named source.
    return names | ({SOURCE} if SOURCE_FILE in names else set())


def number_books(workspace: Workspace, public_ids: Mapping[str, str]) -> bool:
    """Say which tunes share a file or folder, if those were a rival. Tell whether they were."""
    if {SOURCE, SOURCE_FILE}.isdisjoint(rival_names(workspace) - workspace.stores.keys()):
        return False
    numbers: dict[str, int] = {}
    for tune in sorted(workspace.listing, key=public_ids.__getitem__):
        listed = workspace.listing[tune]
        paths = accumulate(listed.book.replace("\\", "/").split("/"), "{}/{}".format)
        book = "/".join(str(numbers.setdefault(path, len(numbers) + 1)) for path in paths)
        workspace.document.graph.set_values(listed.iri, {TS.numberedFile: book})
    return True


def number_copies(workspace: Workspace) -> None:
    """Keep the order that their private ids gave to tunes with the same pitches."""
    graph, alike = workspace.document.graph, defaultdict[str, list[str]](list)
    for tune in sorted(workspace.listing, key=lambda t: (workspace.listing[t].turn, lot_of(t))):
        iri = workspace.tunes.iris[tune]
        alike[graph.text(iri, TS.pitches)].append(iri)
    for own in (own for own in alike.values() if own[1:]):
        for turn, iri in enumerate(own, 1):
            graph.set_values(iri, {TS.turn: f"{turn:06}"})


def number_words(workspace: Workspace, public_ids: Mapping[str, str]) -> bool:
    """Say which tunes share runs of words, if suspects were sought. Tell whether any were given."""
    if not any(isinstance(own.question, SuspectQuestion) for own in workspace.results.analyses()):
        return False
    numbers: dict[Hashable, int] = {}
    texts = workspace.texts()
    for tune in sorted(texts, key=public_ids.__getitem__):
        runs = sorted(word_runs(texts[tune]), key=str)
        own = sorted(numbers.setdefault(run, len(numbers) + 1) for run in runs)
        values = {TS.numberedWords: " ".join(map(str, own)) or None}
        workspace.document.graph.set_values(workspace.tunes.iris[tune], values)
    return bool(numbers)


def rank_columns(workspace: Workspace, kept: Collection[str]) -> list[str]:
    """Put ranks in the private columns that shared a threshold with other traits. Name those."""
    graph, runs = workspace.document.graph, workspace.results.traits()
    private = {name for run in runs for name in run.traits} - TRAITS.keys()
    private -= {name for run in runs for name in run.question.trait}
    private = {name for name in private if column_of(name) not in kept}
    columns = field_properties(graph)[TS.sheetField]
    for name, values in workspace.stated_traits(sorted(private)).items():
        ranks = {value: rank for rank, value in enumerate(sorted({*values.values()}), 1)}
        for item, iri in workspace.items.iris.items():
            rank = str(ranks[values[item]]) if item in values else None
            graph.set_values(iri, {columns[column_of(name)]: rank})
    return sorted(map(column_of, private))

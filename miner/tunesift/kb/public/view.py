"""A knowledge base with only what was chosen for other people to see."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tunesift.errors import InputError, unknown
from tunesift.kb.collection.labels import prune_labels
from tunesift.kb.document import KnowledgeBase, checked_base
from tunesift.kb.file.index import Index, without_collector
from tunesift.kb.notes.written_notes import drop_other_tunes_notes
from tunesift.kb.public.classes import Secrets, hide_names, remove_unless_needed, secrets_of
from tunesift.kb.public.excerpt import cut_out, excerpt_named
from tunesift.kb.public.fields import (
    drop_lyrics,
    drop_private,
    drop_private_traits,
    hide_files_of_links,
)
from tunesift.kb.public.identity import public_base
from tunesift.kb.public.public_iris import Renaming
from tunesift.kb.public.stand_ins import (
    number_books,
    number_copies,
    number_words,
    rank_columns,
    rival_names,
)
from tunesift.kb.public.unread import unread_entries
from tunesift.kb.rdf.terms import PROV, TS, Literal, local_name
from tunesift.kb.results.repeated_names import refresh_titles
from tunesift.kb.snapshot import Snapshot
from tunesift.kb.workspace import Workspace
from tunesift.model.collection import Derived
from tunesift.model.disclosure import ALL, IDS, LYRICS, Disclosure
from tunesift.model.form import FORM_COLUMNS
from tunesift.model.labels.bounds import TRAIT
from tunesift.model.labels.dimension import class_sizes
from tunesift.model.labels.fields import dimension_named, field_name, field_spellings
from tunesift.model.melody.tonics import TONIC_COLUMN
from tunesift.model.melody.traits import column_of
from tunesift.model.public_names import PublicName, public_names
from tunesift.model.questions.tunes import Comparison
from tunesift.model.results.analysis import Analysis

_LISTED = 12  # Of the classes that files name in one dimension.


class Choice(NamedTuple):
    """What is to be published. `keep` names dimensions, fields, `ids`, `lyrics` or `all` besides
    the usual. With `classes` or `findings` it is an excerpt. One that `is_repeatable` has numbers
    in place of all that is private and that its analyses need. `described` has a title, licence and
    authors in place of the stored ones."""

    keep: Sequence[str] = ()
    classes: Sequence[str] = ()
    findings: Sequence[str] = ()
    base: str | None = None
    is_repeatable: bool = False
    described: tuple[str | None, str | None, Sequence[str]] = None, None, ()

    @property
    def is_excerpt(self) -> bool:
        return bool(self.classes or self.findings)


class PublicView(Snapshot):
    """A snapshot without what is private. It changes the `private` one's workspace, which
    nothing else may use afterwards."""

    def __init__(self, private: Snapshot, choice: Choice) -> None:
        self._private, self._choice = private, choice
        self._begin(private.file, Index(private.path, view="public"), ascii(choice))

    @property
    def workspace(self) -> Workspace:
        return self._made[0]

    def let_go(self) -> None:
        vars(self).pop("_made", None)
        self._private.let_go()

    def of_notes(self, name: str, derive: Callable[[], Derived]) -> Derived:
        return (self if self._choice.is_excerpt else self._private).derived(name, derive)

    @property
    def disclosure(self) -> Disclosure:
        return self.of_state("disclosure", lambda: self._made[1])

    def public_name(self, concept: str) -> str:
        """The end of a concept's public IRI, given its private IRI or the end of that."""
        return local_name(self._made[2].iri(self._private.summary.base + local_name(concept)))

    @cached_property
    def _made(self) -> tuple[Workspace, Disclosure, Renaming]:
        redaction = _Redaction(self._private.workspace, self._choice)
        with without_collector():
            public, renaming = redaction.public(self.index)
        return public, redaction.told, renaming


def names_to_publish(workspace: Workspace) -> dict[str, PublicName]:
    """The id and title that each tune and recording has in public, by its own id."""
    items = workspace.items
    contents = {own: items.store_of(own).content(own).partition(b"\n")[2] for own in items.iris}
    return public_names(items.described(), contents)


class _Redaction:
    """Takes out what is private, as judged in the whole collection before an excerpt is cut."""

    def __init__(self, workspace: Workspace, choice: Choice) -> None:
        self._workspace, self._graph = workspace, workspace.document.graph
        self._choice, keep, unread = choice, choice.keep, unread_entries(workspace.document)
        self.told = Disclosure(
            absent=sorted(workspace.items.absent),
            unread=None if unread is None else sum(unread.values()),
            has_removed=bool(workspace.items.removed),
        )
        self._base = public_base(workspace.document, workspace.items)
        if choice.base:
            self._base = checked_base(choice.base)
        elif self._base != workspace.base:
            self.told.own_base = self._base
        self._fields, kept_dimensions, keeps_ids = _kept(workspace, keep)
        self._keeps_lyrics = not {ALL, LYRICS}.isdisjoint(map(field_name, keep))
        compared = {analysis.dimension for analysis in workspace.results.analyses()}
        self._secrets = {
            name: Secrets()
            if name in kept_dimensions
            else secrets_of(workspace, store, is_compared=name in compared)
            for name, store in workspace.stores.items()
        }
        self._names = {} if keeps_ids else names_to_publish(workspace)

    def public(self, index: Index) -> tuple[Workspace, Renaming]:
        workspace, document, choice = self._workspace, self._workspace.document, self._choice
        excerpt = choice.is_excerpt and excerpt_named(workspace, choice.classes, choice.findings)
        workspace.describe(*choice.described)
        analyses = workspace.analyses()
        behind = {analysis.iri for analysis in analyses if analysis.is_behind}
        # A rival that is about to go could not be noticed again.
        for analysis in analyses:
            self._graph.set(analysis.iri, TS.newRival, map(Literal, analysis.new_rivals))
        for disputed in self._graph.having(TS.claim):
            self._graph.set(disputed, TS.claim, ())
        # The concepts of withdrawn findings may be left, even after their run is forgotten.
        workspace.sweep()
        self._state_bounds(analyses)
        keys = self._hide_classes()
        if self.told.absent:
            workspace.items.erase(self.told.absent)
            workspace.changed()
        if excerpt:
            cut_out(workspace, excerpt)
        needed, ranked = self._put_stand_ins() if choice.is_repeatable else (set(), [])
        if drop_private_traits(document, self._fields):
            workspace.sweep()
        if keys:
            prune_labels(self._graph, workspace.stores.values())
        drop_other_tunes_notes(document, workspace.tunes.iris)
        self.told.dimensions_left_out = [
            name
            for name, store in [*workspace.stores.items()]
            if name not in needed
            if self._secrets[name].is_whole and remove_unless_needed(workspace, store)
        ]
        if self._keeps_lyrics:
            self.told.with_lyrics = len(self._graph.having(TS.lyrics))
        else:
            self.told.lyrics_left_out = drop_lyrics(self._graph)
        ids = self._rename_items()
        self._drop_fields(ranked)
        renaming = Renaming(document, ids, keys, self._base)
        public = Workspace(KnowledgeBase(renaming.applied(), document.path), index)
        public.results.renew_digests(besides=behind)
        self._count(public)
        return public, renaming

    def _put_stand_ins(self) -> tuple[set[str], list[str]]:
        """Returns the dimensions that must stay as rivals, and the columns that now hold ranks."""
        workspace, names = self._workspace, self._names
        ids = {tune: names[tune].id if names else tune for tune in workspace.tunes.iris}
        number_copies(workspace)
        ranked = rank_columns(workspace, self._fields)
        self.told.stand_ins = [
            *["which tunes share a file or folder"] * number_books(workspace, ids),
            *["which share words"] * (not self._keeps_lyrics and number_words(workspace, ids)),
            *(f"the order of the numbers in {column}" for column in ranked),
        ]
        return rival_names(workspace), ranked

    def _state_bounds(self, analyses: Sequence[Analysis]) -> None:
        """Say which tunes meet the bounds of subsets, since their numbers may be about to go."""
        questions = (own.question for own in analyses if isinstance(own.question, Comparison))
        bounds = {b for own in questions for b in own.subset.bounds if b.on != TRAIT}
        self.told.bounds = sorted({*map(str, bounds)})
        for bound in bounds:
            with suppress(InputError):
                for tune in self._workspace.tunes_meeting(bound):
                    self._graph.add(self._workspace.tunes.iris[tune], TS.meets, Literal(str(bound)))

    def _hide_classes(self) -> dict[str, str]:
        """Number the private classes, and return the new keys, each after its dimension's id."""
        workspace, keys = self._workspace, {}
        for name, secrets in self._secrets.items():
            store = workspace.stores[name]
            hide_names(self._graph, store, secrets)
            for old, new in secrets.new_keys.items():
                keys[f"{store.id}_{old}"] = f"{store.id}_{new}"
                self._graph.set_values(store.labels[old].individual, {TS.id: f"{store.id}/{new}"})
        if keys:
            workspace.follow_class_names()
        return keys

    def _rename_items(self) -> dict[str, str]:
        """Give tunes and recordings their public ids and titles, and return each one's new id."""
        graph, items = self._graph, self._workspace.items
        ids, former = {item: item for item in items.iris}, {}
        for item, iri in items.iris.items():
            if name := self._names.get(item):
                if (name.id, name.title) != (item, title := items.title(item)):
                    ids[item], former[item] = name.id, title
                    graph.set_name(iri, name.title, recorded_in=TS.title)
                graph.set_values(iri, {TS.id: name.id, TS.number: name.number})
        refresh_titles(self._workspace.document, former, items.iris)
        # A prediction for a recording that is not stored is named after that one's file.
        for prediction in graph.having(TS.predictedLabel) if self._names else ():
            if graph.objects(prediction, PROV.wasGeneratedBy) and not graph.iri(
                prediction, TS.recording
            ):
                graph.set_name(prediction, "A recording from outside the collection")
        if self._names:
            hide_files_of_links(graph)
        self.told.renamed = len(former)
        return ids

    def _drop_fields(self, ranked: Sequence[str]) -> None:
        """Remove private fields, and list those not published as dimensions, tonics or traits."""
        workspace, told = self._workspace, self.told
        elsewhere = {TONIC_COLUMN, *map(column_of, workspace.stored_traits)}
        for store in workspace.stores.values():
            elsewhere |= field_spellings(store.field())
        kept = {"title", *self._fields, *ranked}
        header, sheet, told.with_paths = drop_private(workspace.document, kept)
        told.header_left_out = [name for name in header if name not in elsewhere]
        told.sheet_left_out = [name for name in sheet if name not in elsewhere]
        traits = {
            column_of(name) for run in workspace.results.traits() for name in run.question.trait
        }
        forms = {
            name
            for recording in workspace.recordings.described()
            for name in FORM_COLUMNS
            if name in recording.sheet or name in recording.header
        }
        told.fields = sorted((self._fields | forms | (traits & {*sheet, *header})) - {"title"})

    def _count(self, public: Workspace) -> None:
        told = self.told
        told.tunes, told.recordings = len(public.tunes.iris), len(public.recordings.iris)
        classes, numbered = {}, {}
        for name, store in public.stores.items():
            secrets = self._secrets[name]
            keys = {secrets.new_keys[key] for key in secrets.numbered} & store.labels.keys()
            hidden = {store.labels[key].tunes for key in keys}
            dimension = public.dimension(name)
            sizes = class_sizes(dimension) + class_sizes(public.dimension(name, recordings=True))
            named = (dimension.classes[number] for number, _ in sizes.most_common())
            shown = [own for own in named if own.iri not in hidden]
            # A name from a sheet is the likeliest to be private after all, so each is listed.
            listed = [c for n, c in enumerate(shown) if n < _LISTED or c.iri in secrets.from_sheets]
            classes[name] = [own.label for own in listed]
            if more := len(shown) - len(listed):
                classes[name].append(f"and {more:,} more that the files name")
            numbered[name] = len(keys)
        told.classes = {name: own for name, own in classes.items() if own}
        told.numbered = {name: count for name, count in numbered.items() if count}


def _kept(workspace: Workspace, names: Sequence[str]) -> tuple[set[str], set[str], bool]:
    """The fields and the dimensions that these names mean, and whether they mean the ids."""
    known, asked = workspace.items.field_names(), [*map(field_name, names)]
    if ALL in asked:
        return known, {*workspace.stores}, True
    fields, dimensions = set(), set()
    for name in (name for name in names if field_name(name) != IDS):
        spellings = field_spellings(name)
        own = {
            dimension
            for dimension, store in workspace.stores.items()
            if dimension_named([dimension], name) or spellings & field_spellings(store.field())
        }
        if not own and not spellings & {*known, LYRICS}:
            choices = {*known, *workspace.stores, IDS, LYRICS, ALL}
            raise unknown("dimension, column or header field", name, choices, workspace.path)
        fields |= spellings & known
        dimensions |= own
    return fields, dimensions, IDS in asked

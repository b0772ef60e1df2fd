"""A knowledge base with what the reasoner makes of it, kept in step as it changes."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from tunesift.errors import InputError, ReasonerError
from tunesift.kb.collection.arrays import MelodyArrays
from tunesift.kb.collection.decisions import decision_of
from tunesift.kb.collection.encodings import Encodings
from tunesift.kb.collection.hand_edits import follow_hand_edits
from tunesift.kb.collection.inventory import Inventory
from tunesift.kb.collection.labels import DimensionStore, dimensions, frees_a_label, prune_labels
from tunesift.kb.collection.links import LinkStore
from tunesift.kb.collection.taxonomy_files import RdfTaxonomy, replace_axioms
from tunesift.kb.collection.trait_properties import (
    declare_trait,
    state_trait,
    stored_value,
    trait_properties,
)
from tunesift.kb.collection.tune_labels import TuneLabels
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file.earlier_digests import earlier_digest
from tunesift.kb.file.index import Index
from tunesift.kb.file.shapes import Violation, violations
from tunesift.kb.history.claims import drop_claims
from tunesift.kb.history.topics import LABEL, Topic
from tunesift.kb.notes.own_classes import OwnClasses
from tunesift.kb.rdf.terms import TS, Literal
from tunesift.kb.reasoning.derivations import Derivations
from tunesift.kb.reasoning.dimensions import classified
from tunesift.kb.reasoning.entailments import Entailments
from tunesift.kb.reasoning.locality import changes_classes
from tunesift.kb.results.digests import Input
from tunesift.kb.results.leftovers import sweep
from tunesift.kb.results.motifs import set_contained, stored_motifs
from tunesift.kb.results.repeated_names import refresh_class_names, refresh_titles
from tunesift.kb.results.store import ResultStore
from tunesift.model.collection import Derived, ListedTune, TuneCollection
from tunesift.model.labels.bounds import Bound
from tunesift.model.labels.dimension import Dimension, TuneClass
from tunesift.model.labels.fields import MUSICAL_FIELDS, filled_cells, usual_field
from tunesift.model.labels.rivals import rivals_of
from tunesift.model.labels.selection import narrowed
from tunesift.model.labels.taxonomy import Taxonomy
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.traits import TRAITS, TraitValues, trait_values
from tunesift.model.questions.tunes import SOURCE, SOURCE_FILE, TestedComparison
from tunesift.model.results.analysis import (
    FAMILIES,
    FINDINGS,
    PORTRAITS,
    TRAITS as TRAITS_KIND,
    Analysis,
)
from tunesift.support.progress import warn


class Workspace(TuneCollection):
    """A knowledge base to change. `warnings` tell of edits elsewhere that cannot be followed."""

    def __init__(self, document: KnowledgeBase, index: Index | None = None) -> None:
        self.document, self.path = document, document.path
        self._index = index or Index(self.path)
        self.stores = dimensions(document)
        self.warnings = [w for s in self.stores.values() for w in follow_hand_edits(document, s)]
        self._own_classes = OwnClasses(document)
        self.warnings += self._own_classes.warnings
        self.items = Inventory(document, self.stores)
        self.tunes, self.recordings = self.items.tunes, self.items.recordings
        self.derivations = Derivations(document, self.stores, self._index)
        self._digest = cache(self._input_digest)
        self.results: ResultStore = ResultStore(
            document, self.stores, self.items.iris, self._digest
        )
        self._dimensions: dict[tuple[str, bool], Dimension] = {}
        self._derived: dict[str, Any] = {}

    @property
    def base(self) -> str:
        return self.document.base

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def authors(self) -> list[str]:
        return self.document.authors

    @property
    def terms(self) -> str:
        return self.document.terms

    def follow_edits(self) -> None:
        """Bring what follows from the melodies in line with what was done in another program."""
        if self.document.source.is_plain:
            return
        # A damaged melody is reported by whatever needs it, and must not keep the file shut.
        with suppress(InputError, ReasonerError):
            self.results.renew_earlier_digests(cache(self._earlier_digest))
        with suppress(InputError):
            # If the families still hold, the melodies are as they were.
            are_edited = not self.results.holds(FAMILIES)
            if are_edited:
                self.restate_traits()
            if traits := self._own_classes.unstated_traits():
                self.state_traits({name: self.traits()[name] for name in traits})
            if self._own_classes.adopt_motifs() or are_edited:
                self.match_patterns()
            if self._own_classes.declare_matches():
                self.rematch_notes(self.tunes.iris)

    def rematch_notes(self, tune_ids: Iterable[str]) -> None:
        """State which of the `hasEvent some …` in a user's classes these tunes match."""
        iris, own = self.tunes.iris, self._own_classes
        tunes = [tune for tune in tune_ids if tune in iris]
        own.state_matches({iris[t]: partial(self.tunes.melody, t) for t in tunes})

    def describe(self, title: str | None, licence: str | None, authors: Sequence[str] = ()) -> None:
        self.document.describe(title, licence, authors)

    @property
    def dimension_names(self) -> list[str]:
        return list(self.stores)

    @property
    def musical_dimensions(self) -> list[str]:
        return [n for n, own in self.stores.items() if usual_field(own.field()) in MUSICAL_FIELDS]

    @property
    def ranged_dimensions(self) -> Mapping[str, str]:
        return {name: store.field() for name, store in self.stores.items() if store.ranges()}

    @property
    def field_names(self) -> list[str]:
        return sorted(self.items.field_names())

    def cells(self, field: str) -> Mapping[str, str]:
        if (key := f"cells of {field}") not in self._derived:
            self._derived[key] = filled_cells(self.tunes.described(), field)
        return dict(self._derived[key])

    def stated_to_meet(self, bound: Bound) -> set[str]:
        graph = self.document.graph
        return {graph.text(tune, TS.id) for tune in graph.having(TS.meets, Literal(str(bound)))}

    @property
    def absent(self) -> Mapping[str, str]:
        return self.items.absent

    @property
    def decided_families(self) -> Mapping[str, str]:
        return self.tunes.decided_families()

    @cached_property
    def listing(self) -> Mapping[str, ListedTune]:
        return self.tunes.listing()

    @cached_property
    def melodies(self) -> Mapping[str, Melody]:
        def packed() -> MelodyArrays:
            return MelodyArrays.of({tune: self.tunes.melody(tune) for tune in self.tunes.iris})

        return self.derived("melodies", packed)

    @cached_property
    def melodies_digest(self) -> str:
        return self.tunes.digest()

    def derived(self, name: str, derive: Callable[[], Derived]) -> Derived:
        if name not in self._derived:
            self._derived[name] = self._index.value(name, self.melodies_digest, derive)
        found: Derived = self._derived[name]
        return found

    @cached_property
    def entailments(self) -> Entailments:
        return self.derivations.entailments()

    def changed(self) -> None:
        """Forget what was derived. Call it after a change to tunes or labels."""
        for name in ("entailments", "listing", "melodies", "melodies_digest"):
            self.__dict__.pop(name, None)
        self._digest.cache_clear()
        self._dimensions.clear()
        self._derived.clear()

    def store(self, name: str | None) -> DimensionStore:
        return self.stores[self.dimension_name(name)]

    def add_dimension(self, name: str) -> None:
        self.stores[name] = DimensionStore.create(self.document, name)

    def remove_dimension(self, store: DimensionStore) -> None:
        """Remove a dimension with its labels and analyses. Refused if a user's work rests on it."""
        using = [analysis for analysis in self.results.analyses() if analysis.uses(store.name)]
        self.results.forget(using)
        for item in (*self.items.iris.values(), *self.items.absent.values()):
            self.labels(store).relabel(item, ())
        taxonomy = store.taxonomy()
        taxonomy.adopt(Taxonomy())
        store.save(taxonomy)
        self.sweep()
        self.settle([])
        store.remove()
        del self.stores[store.name]
        self.settle([])
        warn(f"Forgotten with it: the {a.name} {a.settings}".strip() for a in using)

    def labels(self, store: DimensionStore) -> TuneLabels:
        return TuneLabels(self.document.graph, store)

    def drop_claims(self, item_id: str, store: DimensionStore) -> None:
        """Forget what other copies claim of an item's label, which is now decided."""
        drop_claims(self.document.graph, Topic(self.items.iris[item_id], LABEL, store.name))

    def decided_items(self) -> list[str]:
        """The ids of the tunes and recordings with a label that a user has decided."""
        graph = self.document.graph
        ids = (graph.text(iri, TS.id) for iri in graph.having(TS.labelDecision))
        return [item for item in ids if item in self.tunes.iris or item in self.recordings.iris]

    def links(self) -> LinkStore:
        return LinkStore(self.document)

    def adopt_axioms(self, store: DimensionStore, given: RdfTaxonomy, keys: dict[str, str]) -> None:
        """Store a taxonomy file's axioms and links. `keys` maps its keys to the stored ones."""
        replace_axioms(self.document, store, given.axioms, keys)
        matches = {store.labels[keys[key]].individual: iris for key, iris in given.matches.items()}
        if matches:
            self.links().mirror(f"the taxonomy of {store.name}", matches)

    @contextmanager
    def encodings(self) -> Iterator[Encodings]:
        yield (encodings := Encodings.stored(self.document))
        encodings.save(self.document)

    def item_id(self, name: str, *, by_title: bool = False, absent: bool = False) -> str:
        """The id of the tune or recording that has this id or IRI or, if allowed, this title. If
        allowed, it may have left its file."""
        iris = ChainMap(self.tunes.iris, self.recordings.iris, self.items.absent if absent else {})
        return self._id_among(iris, name, self.items.title if by_title else None)

    def dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        store = self.store(name)
        if (key := (store.name, recordings)) not in self._dimensions:
            members = (self.recordings if recordings else self.tunes).iris
            self._dimensions[key] = classified(self.document, store, members, self.entailments)
        return self._dimensions[key]

    def classes(self, name: str) -> Sequence[TuneClass]:
        """A dimension's classes, which are found far sooner than their members."""
        return classified(self.document, self.store(name), {}, self.entailments).classes

    def _among_dimensions(self, names: tuple[str, ...]) -> tuple[str, ...] | None:
        """None if one is gone. The books and folders are a rival too, but no dimension."""
        names = tuple(n for n in names if n in self.stores or n not in (SOURCE, SOURCE_FILE))
        return names if {*names} <= self.stores.keys() else None

    def _input_digest(
        self, names: tuple[str, ...], recordings: bool, readings: tuple[str, ...]
    ) -> str | None:
        if (own := self._among_dimensions(names)) is None:
            return None
        if own:
            _ = self.entailments
        return self.derivations.digest(Input(own, recordings, readings))

    def _earlier_digest(
        self, names: tuple[str, ...], recordings: bool, readings: tuple[str, ...]
    ) -> str | None:
        if (own := self._among_dimensions(names)) is None:
            return None
        used = [self.dimension(name, recordings=recordings) for name in own]
        items = self.recordings if recordings else self.tunes
        return earlier_digest(self.document, items, used, readings)

    def analyses(self) -> list[Analysis]:
        """Every stored run, with any rivals that it has gained since it was made."""
        known: dict[object, tuple[str, ...]] = {}

        def new_rivals(run: Analysis) -> tuple[str, ...]:
            asked = run.question
            is_shown = not (run.is_outdated or run.is_superseded or run.is_excerpted)
            if not (is_shown and isinstance(asked, TestedComparison) and asked.is_corrected):
                return ()
            if run.new_rivals:
                return run.new_rivals
            ignore = (*asked.ignore, *self.results.rivals_allowed_for(run))
            if (key := (run.dimension, ignore, *sorted(asked.rests_on), asked.subset)) not in known:
                compared = narrowed(self, self.dimension(run.dimension), asked.subset)
                rivals = rivals_of(self, compared, replace(asked, ignore=ignore))
                known[key] = tuple(rival.name for rival in rivals)
            return known[key]

        return [replace(run, new_rivals=new_rivals(run)) for run in self.results.analyses()]

    def follow_class_names(self) -> None:
        """Give results the present names of their classes."""
        self._dimensions.clear()
        refresh_class_names(self.document, map(self.dimension, self.stores))

    def _may_have_other_classes(self) -> bool:
        return not self.document.source.is_plain or changes_classes(self.document.graph)

    def withdraw_stale(self, *, keeps_concepts: bool = False) -> list[str]:
        """Withdraw results whose tunes, recordings or classes have changed. Returns the dimensions
        that have lost their findings. The other results get their classes' present names."""
        graph, stale = self.document.graph, self.results.stale()
        if self._may_have_other_classes():
            refresh_class_names(self.document, map(self.dimension, self.stores))
        self.results.withdraw_runs(stale)
        if stale:
            # Phrases may have been edited in another program.
            if not self.document.source.is_plain and any(
                kind.name in (TRAITS_KIND, PORTRAITS) for kind, _ in stale
            ):
                self.restate_traits()
            self.sweep(keeps_concepts=keeps_concepts)
            self.changed()
        return sorted(
            {graph.text(run, TS.dimension) for kind, run in stale if kind.name == FINDINGS}
        )

    def sweep(self, *, keeps_concepts: bool = False) -> None:
        """Clear away what no current result and no user needs, unless it `keeps_concepts`."""
        sweep(self.document, keeps_concepts=keeps_concepts)

    def match_patterns(self, tune_ids: Iterable[str] | None = None) -> None:
        """State which of the stored patterns these tunes contain, or else all."""
        asked = self.tunes.iris if tune_ids is None else dict.fromkeys(tune_ids)
        tunes = [tune for tune in asked if tune in self.tunes.iris]
        if not tunes or not (motifs := stored_motifs(self.document.graph)):
            return
        from tunesift.model.melody.matcher import Matcher

        if tune_ids is None:
            matcher = Matcher(tunes, self.features)
        else:
            matcher = Matcher.of_melodies({tune: self.tunes.melody(tune) for tune in tunes})
        individuals = [motif.individual for motif in motifs.values()]
        contained = {
            self.tunes.iris[tune]: [individuals[number] for number in numbers]
            for tune, numbers in zip(tunes, matcher.most_specific(list(motifs)), strict=True)
        }
        set_contained(self.document.graph, contained, individuals)

    @property
    def stored_traits(self) -> list[str]:
        return list(trait_properties(self.document.graph))

    def stated_traits(self, names: Iterable[str]) -> TraitValues:
        """The values of these stored traits, as the file has them."""
        graph, properties = self.document.graph, trait_properties(self.document.graph)
        return {
            name: {
                tune: stored_value(value)
                for tune, iri in self.tunes.iris.items()
                for value in graph.objects(iri, properties.get(name, ""))
                if isinstance(value, Literal)
            }
            for name in names
        }

    def state_traits(self, values: TraitValues, tune_ids: Iterable[str] | None = None) -> None:
        """Store traits' values for these tunes, or else for all. They are then kept current."""
        iris = self.tunes.iris
        tunes = [(t, iris[t]) for t in (iris if tune_ids is None else tune_ids)]
        for name, own in values.items():
            state_trait(self.document.graph, declare_trait(self.document, name), tunes, own)
        self._digest.cache_clear()

    def restate_traits(self, tune_ids: Iterable[str] | None = None) -> None:
        """Work out again the stored traits that follow from melodies, for these tunes or for
        all."""
        if names := [name for name in self.stored_traits if name in TRAITS]:
            if tune_ids is None:
                self.state_traits({name: self.traits()[name] for name in names})
            else:
                melodies = {t: self.tunes.melody(t) for t in tune_ids if t in self.tunes.iris}
                self.state_traits(trait_values(melodies, names), melodies)

    def follow_adoption(self, came: Sequence[str]) -> None:
        """Fit runs from another state to this one. `came` are the terms that they brought."""
        graph = self.document.graph
        for run in self.results.read("suspects"):
            for tune in (values["tune"] for values in run.results):
                if decision_of(graph, self.items.iris[tune], run.dimension):
                    self.results.withdraw("suspects", run.dimension, {"tune": tune})
        if any(graph.objects(iri, TS.motifClass) for iri in came):
            self.match_patterns()
        self.changed()
        self.follow_class_names()
        self.retitle(dict.fromkeys(self.items.iris, ""))
        self.sweep(keeps_concepts=True)

    def retitle(self, former: Mapping[str, str]) -> None:
        """Give results the new titles of these items, whose earlier ones are given by id."""
        refresh_titles(self.document, former, self.items.iris)

    def violations(self, item_ids: Iterable[str]) -> list[Violation]:
        """What breaks the shapes in these items, and in the labels that have changed."""
        graph = self.document.graph
        labels = [
            s for s in graph.changed() if isinstance(s, str) and graph.objects(s, TS.kindClass)
        ]
        return violations(self.document, [*map(self.items.iris.__getitem__, item_ids), *labels])

    def settle(self, changed_tunes: Sequence[str], *, keeps_concepts: bool = False) -> list[str]:
        """Bring everything in line with changed tunes or labels, and check that it is consistent.

        Returns the dimensions whose findings were withdrawn.
        """
        self.restate_traits(changed_tunes)
        self.rematch_notes(changed_tunes)
        self.changed()
        # Patterns may be about to go, so they come first only if a user's class needs them.
        if self.entailments.depend_on_patterns:
            self.match_patterns(changed_tunes)
            self.changed()
            _ = self.entailments
        stale = self.withdraw_stale(keeps_concepts=keeps_concepts)
        self.match_patterns(changed_tunes)
        if (is_freed := frees_a_label(self.document.graph)) or self._may_have_other_classes():
            # The concepts of withdrawn findings must not hold on to a label.
            if is_freed or not keeps_concepts:
                self.sweep()
            prune_labels(self.document.graph, self.stores.values())
        self.changed()
        return stale

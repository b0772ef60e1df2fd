"""A knowledge base with what the reasoner makes of it, kept in step as it changes."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.errors import InputError, unknown
from tunesift.kb.collection.hand_edits import follow_hand_edits
from tunesift.kb.collection.inventory import Inventory
from tunesift.kb.collection.labels import DimensionStore, dimension_named, dimensions
from tunesift.kb.collection.tune_labels import TuneLabels
from tunesift.kb.document import KnowledgeBase
from tunesift.kb.file import storage
from tunesift.kb.rdf.terms import TS
from tunesift.kb.reasoning.dimensions import classified
from tunesift.kb.reasoning.entailments import Entailments, entail
from tunesift.kb.results.history import stored_analyses
from tunesift.kb.results.motifs import set_contained, stored_motifs
from tunesift.kb.results.renaming import refresh_class_names
from tunesift.kb.results.runs import input_digest, withdraw_outdated
from tunesift.kb.results.sweeping import sweep
from tunesift.model.labels.dimension import Dimension, restricted
from tunesift.model.labels.fields import fold
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.analysis import STYLE_MODEL, Analysis
from tunesift.model.results.finding import NO_FAMILIES
from tunesift.progress import log
from tunesift.prose.analyses import named_together


class Workspace:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb
        self.stores = dimensions(kb)
        for store in self.stores.values():
            follow_hand_edits(kb, store)
        self.items = Inventory(kb, self.stores)
        self.tunes, self.recordings = self.items.tunes, self.items.recordings
        self._dimensions: dict[tuple[str, bool], Dimension] = {}
        self._unannounced: set[str] = set()
        self._announced: set[str] = set()

    @classmethod
    def for_reading(cls, path: PathLike) -> "Workspace":
        """Results that an edit in another program has outdated are left out."""
        workspace = cls(storage.load(Path(path)))
        workspace.withdraw_stale()
        workspace.warn_of_withdrawn()
        if old := [
            analysis for analysis in stored_analyses(workspace.kb) if analysis.needs_new_run
        ]:
            workspace._point_to_rerun(
                "From an earlier test, which overstates its evidence, and in need of a new run", old
            )
        return workspace

    @cached_property
    def entailments(self) -> Entailments:
        return entail(self.kb)

    def changed(self) -> None:
        """Call after a change to tunes or labels."""
        self.__dict__.pop("entailments", None)
        self._dimensions.clear()

    def usual_dimensions(self) -> list[str]:
        return [name for name in ("genre", "place") if name in self.stores]

    def store(self, name: str | None) -> DimensionStore:
        """With no name, genre or else the first dimension that there is."""
        name = name or next(iter(self.stores), "genre")
        known = dimension_named(self.stores, name)
        if known is None:
            raise unknown("dimension", name, self.stores, self.kb.path)
        return self.stores[known]

    def labels(self, store: DimensionStore) -> TuneLabels:
        return TuneLabels(self.kb.graph, store)

    def tune_id(self, name: str, *, by_title: bool = False) -> str:
        """The id of the tune that has this id or IRI or, if allowed, this title."""
        return self._id_among(self.tunes.iris, name, by_title=by_title)

    def item_id(self, name: str, *, by_title: bool = False, absent: bool = False) -> str:
        """The same for a tune or a recording; if allowed, for one that has left its file."""
        iris = {**self.items.iris, **(self.items.absent if absent else {})}
        return self._id_among(iris, name, by_title=by_title)

    def _id_among(self, iris: Mapping[str, str], name: str, *, by_title: bool) -> str:
        wanted = name.strip().lower()
        wanted = next((item for item, iri in iris.items() if iri.lower() == wanted), wanted)
        if by_title and wanted not in iris:
            titled = [
                i
                for i, iri in iris.items()
                if fold(self.kb.graph.text(iri, TS.title)) == fold(name)
            ]
            if titled[1:]:
                raise InputError(f"several tunes have that title; give one of {', '.join(titled)}")
            wanted = titled[0] if titled else wanted
        if wanted in self.items.absent and wanted not in iris:
            raise InputError(
                f"{wanted} has left its file; add the file that has it now", self.kb.path
            )
        if wanted not in iris:
            raise unknown("tune with the id", name, iris, self.kb.path)
        return wanted

    def dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        """Its members are the tunes, or else the recordings."""
        store = self.store(name)
        if (key := (store.name, recordings)) not in self._dimensions:
            members = (self.recordings if recordings else self.tunes).iris
            self._dimensions[key] = classified(self.kb, store, members, self.entailments)
        return self._dimensions[key]

    def label_dimension(self, name: str, *, recordings: bool = False) -> Dimension:
        """A dimension without the classes that a user has defined."""
        dimension = self.dimension(name, recordings=recordings)
        return restricted(dimension, {c.iri for c in dimension.classes if c.is_label})

    def digest(self, *names: str, recordings: bool = False) -> str:
        used = [self.dimension(name, recordings=recordings) for name in names]
        return input_digest(self.kb, self.recordings if recordings else self.tunes, used)

    def withdraw_stale(self) -> list[str]:
        """Withdraw results whose tunes, recordings or classes have changed. Returns the dimensions
        that have lost their findings. The other results get their classes' present names."""
        graph = self.kb.graph
        runs = {
            run: (
                *graph.texts(run, TS.dimension),
                *sorted(graph.texts(run, TS.control)),
                *({*graph.texts(run, TS.familiesFrom)} - {NO_FAMILIES}),
            )
            for run in graph.having(TS.inputDigest)
        }
        inputs = {run: (runs[run], bool(graph.objects(run, TS.ofRecordings))) for run in runs}
        digests = {
            (names, recordings): self.digest(*names, recordings=recordings)
            for names, recordings in set(inputs.values())
            if {*names} <= self.stores.keys()
        }
        stale = [run for run in runs if graph.text(run, TS.inputDigest) != digests.get(inputs[run])]
        refresh_class_names(self.kb, map(self.dimension, self.stores))
        withdraw_outdated(self.kb, stale)
        self._unannounced.update(stale)
        if stale:
            self.match_patterns(self.tunes.iris if sweep(self.kb) else ())
            self.changed()
        return sorted({runs[run][0] for run in stale if graph.objects(run, TS.viewpoint)})

    def match_patterns(self, tune_ids: Iterable[str]) -> None:
        """State which of the stored patterns these tunes contain."""
        tune_ids = [tune for tune in tune_ids if tune in self.tunes.iris]
        for name, motifs in stored_motifs(self.kb.graph).items() if tune_ids else ():
            from tunesift.model.melody.corpus import Corpus
            from tunesift.model.melody.matching import most_specific

            features = viewpoint_named(name).features
            corpus = Corpus.of([features(self.tunes[tune].melody) or () for tune in tune_ids])
            individuals = [motif.individual for motif in motifs.values()]
            contained = {
                self.tunes.iris[tune]: [individuals[number] for number in numbers]
                for tune, numbers in zip(tune_ids, most_specific(corpus, list(motifs)), strict=True)
            }
            set_contained(self.kb.graph, contained, individuals)

    def settle(self, changed_tunes: Iterable[str]) -> list[str]:
        """Bring everything in line with changed tunes or labels, and check that it is consistent.

        Returns the dimensions whose findings were withdrawn.
        """
        self.match_patterns(changed_tunes)
        self.changed()
        stale = self.withdraw_stale()
        for store in self.stores.values():
            store.prune()
        self.changed()
        _ = self.entailments
        return stale

    def analyses(self) -> list[Analysis]:
        """A style model is never withdrawn, but it is outdated when its recordings have changed."""

        def is_behind(model: Analysis) -> bool:
            trained_on = self.kb.graph.text(model.iri, TS.trainedOn)
            return model.dimension in self.stores and trained_on != self.digest(
                model.dimension, recordings=True
            )

        return [
            replace(analysis, is_outdated=is_behind(analysis))
            if analysis.kind == STYLE_MODEL
            else analysis
            for analysis in stored_analyses(self.kb)
        ]

    def warn_of_withdrawn(self) -> None:
        """Of the results that this command has withdrawn, and not made anew."""
        if self._unannounced:
            self._warn_of(lambda analysis: analysis.iri in self._unannounced)

    def warn_of_outdated(self) -> None:
        """Of all withdrawn results, for a command whose answer lacks them."""
        self._warn_of(lambda analysis: analysis.iri not in self._announced)

    def warn_of_replaced(self, earlier: Iterable[Analysis]) -> None:
        """Of the analyses that have given way to one with other settings."""
        now = {analysis.iri: analysis for analysis in stored_analyses(self.kb)}
        for old in earlier:
            new = now[old.iri]
            if old.options is not None and (old.dimension, old.options) != (
                new.dimension,
                new.options,
            ):
                log.warning(
                    "This replaces the %s that had other settings. To have those back: `%s`",
                    old.name,
                    old.command(self.kb.path),
                )

    def _warn_of(self, is_meant: Callable[[Analysis], bool]) -> None:
        if meant := [a for a in stored_analyses(self.kb) if a.is_outdated and is_meant(a)]:
            self._point_to_rerun("Withdrawn, because tunes or labels have changed", meant)
            self._announced.update(analysis.iri for analysis in meant)

    def _point_to_rerun(self, state: str, analyses: list[Analysis]) -> None:
        log.warning(
            "%s: %s. `tunesift rerun %s` repeats each with its own settings.",
            state,
            named_together(analyses),
            shlex.quote(str(self.kb.path)),
        )

"""A knowledge base with what the reasoner makes of it, kept in step as it changes."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from tunesift.errors import InputError
from tunesift.kb import storage
from tunesift.kb.base import KnowledgeBase
from tunesift.kb.classes import classified
from tunesift.kb.generated import sweep
from tunesift.kb.holdings import Holdings
from tunesift.kb.labels import DimensionStore, dimension_named, dimensions
from tunesift.kb.motifs import set_contained, stored_motifs
from tunesift.kb.reasoning import Entailments, entail
from tunesift.kb.runs import input_digest, withdraw_run
from tunesift.kb.terms import TS
from tunesift.music.finding import NO_FAMILIES, Dimension
from tunesift.music.hierarchy import restricted
from tunesift.music.labels import fold
from tunesift.music.viewpoints import viewpoint_named
from tunesift.progress import log
from tunesift.tasks.arguments import PathLike, unknown


class Workspace:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb
        self.items = Holdings(kb)
        self.tunes, self.recordings = self.items.tunes, self.items.recordings
        self.stores = dimensions(kb)
        self._dimensions: dict[tuple[str, bool], Dimension] = {}

    @classmethod
    def for_reading(cls, path: PathLike) -> "Workspace":
        """Findings that an edit in another program has outdated are left out."""
        workspace = cls(storage.load(Path(path)))
        warn_of_withdrawn(workspace.withdraw_stale())
        graph = workspace.kb.graph
        for run_class, results, command in (
            (TS.MiningRun, "findings", "mine"),
            (TS.SuspectSearch, "suspects", "suspects"),
        ):
            old = {*graph.having(TS.needsNewRun)} & {*graph.of_type(run_class)}
            if names := sorted({graph.text(run, TS.dimension) for run in old}):
                log.warning(
                    "The %s by %s come from an earlier test, which overstates its evidence. "
                    "They need a new run of `tunesift %s`.",
                    *(results, " and ".join(names), command),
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

    def tune_id(self, name: str, *, by_title: bool = False) -> str:
        """The id of the tune that has this id or IRI or, if allowed, this title."""
        wanted = name.strip().lower().removeprefix(f"{self.kb.base}tune_".lower())
        if by_title and wanted not in self.tunes.iris:
            titled = [
                tune for tune in self.tunes.iris if fold(self.tunes.title(tune)) == fold(name)
            ]
            if titled[1:]:
                raise InputError(f"several tunes have that title; give one of {', '.join(titled)}")
            wanted = titled[0] if titled else wanted
        if wanted not in self.tunes.iris:
            raise unknown("tune with the id", name, self.tunes.iris, self.kb.path)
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
        that have lost their findings."""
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
        for run in stale:
            withdraw_run(self.kb, run)
        if stale:
            self.match_patterns(self.tunes.iris if sweep(self.kb) else ())
            self.changed()
        return sorted({runs[run][0] for run in stale if graph.objects(run, TS.viewpoint)})

    def match_patterns(self, tune_ids: Iterable[str]) -> None:
        """State which of the stored patterns these tunes contain."""
        tune_ids = [tune for tune in tune_ids if tune in self.tunes.iris]
        for name, motifs in stored_motifs(self.kb.graph).items() if tune_ids else ():
            from tunesift.patterns.index import Corpus
            from tunesift.patterns.matching import most_specific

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


def warn_of_withdrawn(dimensions: list[str]) -> None:
    if dimensions:
        log.warning(
            "The findings by %s are withdrawn, because tunes or labels have changed. "
            "Run `tunesift mine` again.",
            " and ".join(dimensions),
        )

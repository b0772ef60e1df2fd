"""From a knowledge base to what its site shows. Every part is kept in the index, so that no page
waits for the file to be parsed, nor for a part that it does not need."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from tunesift.ingest.source_checks import checked
from tunesift.kb import PublicView, Snapshot, Workspace
from tunesift.model.collection import TuneCollection
from tunesift.model.form import section_labels
from tunesift.model.labels.links import TUNE
from tunesift.model.labels.selection import kept_tunes
from tunesift.model.melody.corpus import FeatureTable
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.traits import TRAITS, TraitValues
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.recording import Section
from tunesift.model.results.alignment import Alignment
from tunesift.model.results.evaluation import Evaluation
from tunesift.model.results.families import Families, Relative
from tunesift.model.results.finding import Run
from tunesift.model.results.portrait import PortraitRun
from tunesift.model.results.suspects import Accuracy, StoredSuspect
from tunesift.model.results.trait_finding import TraitRun
from tunesift.model.results.verdict import Verdict
from tunesift.model.tune import Tune
from tunesift.pages.collection import Collection, Decided, Prediction, ShownRecording
from tunesift.pages.site import Site
from tunesift.patterns.kinship import close_relatives, families_of
from tunesift.support.memo import Memo

_NEIGHBOURS, _MEMO = 3, "engraved"
_ALIGNED = 60  # Of a family, on its page.


def collection_of(snapshot: Snapshot, fields: Sequence[str] = ()) -> Collection:
    """`fields` names the header fields and sheet columns that tunes' pages are to show."""
    dimensions = [*map(snapshot.dimension, snapshot.dimension_names)]
    return replace(
        snapshot.of_state("pages", lambda: _described(snapshot.workspace, fields)),
        dimensions=dimensions,
        recording_dimensions=[
            snapshot.dimension(own.name, recordings=True)
            if snapshot.summary.recordings
            else replace(own, members={})
            for own in dimensions
        ],
        runs=snapshot.findings(),
        earlier_runs=snapshot.findings(superseded=True),
        analyses=snapshot.summary.analyses,
        joined=snapshot.decided_families.keys(),
    )


@contextmanager
def public_site(view: PublicView) -> Iterator[Site]:
    """The site for other people. What it engraves and aligns is kept for the next one."""
    from importlib.metadata import version

    collection = collection_of(view, view.disclosure.fields)
    engraver = version("verovio")
    memo = Memo(view.index.get(_MEMO, engraver) or {}, view.summary.melodies_digest)
    yield Site(collection, StoredMusic(view, collection.trait_runs, memo))
    if memo.has_news:
        view.index.put(_MEMO, engraver, memo.results())


def reviewed(workspace: Workspace) -> list[StoredSuspect]:
    """The suspects of the last searches that have since been decided or withdrawn."""
    return [_suspect(workspace, values) for values in workspace.results.under_review()]


def _suspect(workspace: Workspace, result: Mapping[str, Any]) -> StoredSuspect:
    stored = StoredSuspect._make(map(result.get, StoredSuspect._fields))
    names = {own.iri: own.label for own in workspace.dimension(stored.dimension).classes}
    return stored._replace(evidence=[own.with_classes(names) for own in stored.evidence])


def _described(workspace: Workspace, fields: Sequence[str]) -> Collection:
    results, links = workspace.results, workspace.links()
    linkable = {tune: (iri, TUNE) for tune, iri in workspace.tunes.iris.items()}
    for name, store in workspace.stores.items():
        linkable |= {iris.tunes: (iris.individual, name) for iris in store.labels.values()}
    linked = links.subjects()
    linkable = {name: own for name, own in linkable.items() if own[0] in linked}
    doubts, trait_runs = results.read("suspects"), results.traits()
    subsets = {run.question.subset for run in results.findings()}
    portrait_runs = results.portraits()
    subsets |= {run.question.subset for run in (*trait_runs, *portrait_runs)}
    suspects = (_suspect(workspace, result) for run in doubts for result in run.results)
    return Collection(
        title=workspace.title
        or f"Collection of {'tunes' if workspace.tunes.iris else 'recordings'}",
        terms=workspace.terms,
        authors=workspace.authors,
        tunes=workspace.tunes.headings(),
        fields={
            item.id: {name: own[name] for name in fields if name in own}
            for item in (workspace.items.described() if fields else ())
            for own in [{**item.header, **item.sheet}]
        },
        trait_runs=trait_runs,
        portrait_runs=portrait_runs,
        kept={s: results.excerpted_subset(s) or kept_tunes(workspace, s) for s in subsets if s},
        concepts=results.concepts(),
        suspects=sorted(suspects, key=lambda suspect: (suspect.dimension, -suspect.score)),
        accuracies={
            r.dimension: Accuracy(r.settings["right"], r.settings["largest"])
            for r in doubts
            if r.settings["right"] is not None
        },
        decisions=list(_decisions(workspace)),
        links={n: own for n, (iri, kind) in linkable.items() if (own := [*links.pages(iri, kind)])},
        positions={n: at for n, (iri, _) in linkable.items() if (at := links.position(iri))},
        recordings={recording.id: recording for recording in _recordings(workspace)},
        verdicts=list(_verdicts(workspace)),
        judged_by="".join(run.dimension for run in results.read("outliers")),
        evaluations=[
            (Evaluation.of(r["dimension"], r["confusion"], r["method"]), r["members"])
            for run in results.read("style evaluation")
            for r in run.results
        ],
        predictions=[
            Prediction(r["dimension"], r["recording"], r["title"], r["predicted"], r["score"])
            for run in results.read("style model")
            for r in run.results
        ],
    )


def _recordings(workspace: Workspace) -> Iterator[ShownRecording]:
    for own in workspace.recordings.all():
        labels = section_labels(own)
        is_timed = labels == [section.label for section in own.form]
        yield ShownRecording(
            id=own.id,
            iri=workspace.recordings.iris[own.id],
            title=own.title,
            seconds=own.seconds,
            sections=own.form if is_timed else [Section(t, n) for n, t in enumerate(labels)],
            is_timed=is_timed,
            performs=[t for t in workspace.items.performed(own.id) if t in workspace.tunes.iris],
            file=own.file,
            file_digest=own.file_digest,
        )


def _decisions(workspace: Workspace) -> Iterator[Decided]:
    for name, store in workspace.stores.items():
        labels = workspace.labels(store)
        for item in workspace.decided_items():
            if decision := labels.decision(iri := workspace.items.iris[item]):
                before = store.names(decision.otherwise)
                yield Decided(item, name, decision.date, before, store.names_of(iri))


def _verdicts(workspace: Workspace) -> Iterator[Verdict]:
    """The verdicts on recordings, with only what a site shows of them."""
    for stored in (result for run in workspace.results.read("outliers") for result in run.results):
        yield Verdict(
            id=stored["recording"],
            file="",
            title=workspace.recordings.title(stored["recording"]),
            group=stored["group"],
            score=stored["score"] or 0.0,
            outlier=bool(stored["category"]),
            category=stored["category"] or None,
            reasons=tuple(stored["reasons"]),
            resembles=stored["resembles"] or None,
        )


class StoredMusic:
    """The `Music` of a site."""

    def __init__(
        self,
        snapshot: Snapshot,
        trait_runs: Sequence[TraitRun | PortraitRun],
        memo: Memo | None = None,
    ) -> None:
        self._snapshot, self._trait_runs, self.memo = snapshot, trait_runs, memo or Memo()
        self._lack = cache(self._lacking)

    @cached_property
    def _tunes(self) -> TuneCollection:
        return checked(self._snapshot)

    @property
    def melodies(self) -> Mapping[str, Melody]:
        return self._tunes.melodies

    def features(self, view: Viewpoint) -> FeatureTable:
        return self._tunes.features(view)

    @cached_property
    def families(self) -> Families:
        return families_of(self._tunes)

    @property
    def neighbours(self) -> Mapping[str, Sequence[Relative]]:
        return self._tunes.derived("close", lambda: close_relatives(self._tunes, _NEIGHBOURS))

    @cached_property
    def traits(self) -> TraitValues:
        tested = {name for run in self._trait_runs for name in run.traits}
        columns = sorted(tested - TRAITS.keys())
        values = {name: self._tunes.traits()[name] for name in TRAITS if name in tested}
        snapshot = self._snapshot
        if columns:
            values |= snapshot.of_state(
                "columns", lambda: snapshot.workspace.stated_traits(columns)
            )
        return values

    @property
    def _runs(self) -> list[Run]:
        return [*self._snapshot.findings(), *self._snapshot.findings(superseded=True)]

    @property
    def having(self) -> Mapping[Pattern, Sequence[str]]:
        return self._snapshot.of_state("having", self._having)

    def _having(self) -> dict[Pattern, list[str]]:
        ids, found = list(self._tunes.listing), (f for run in self._runs for f in run.findings)
        patterns = list({form.motif for f in found for form in (f, f.sharper) if form})
        if not patterns:
            return {}
        rows = Matcher(ids, self.features).having(patterns).tolil().rows
        return {p: [ids[n] for n in row] for p, row in zip(patterns, rows, strict=True)}

    def lacking(self, views: tuple[Viewpoint, ...]) -> Set[str]:
        return self._lack(tuple(view for view in views if view.needs))

    def _lacking(self, views: tuple[Viewpoint, ...]) -> Set[str]:
        return self._tunes.listing.keys() - self._tunes.tunes_with(views)

    def aligned(self, tunes: Sequence[str]) -> Alignment:
        listing = self._tunes.listing
        chosen = [Tune(listing[t].title, self.melodies[t], id=t) for t in tunes[:_ALIGNED]]
        return self.memo(_aligned, chosen)


def _aligned(tunes: Sequence[Tune]) -> Alignment:
    from tunesift.patterns.alignment.columns import alignment_of

    return alignment_of(tunes, keeps_order=False)

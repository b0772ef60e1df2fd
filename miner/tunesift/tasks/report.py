"""`report`: a static site of the findings, in notation."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from tunesift.arguments import PathLike
from tunesift.ingest.measures import chosen_traits
from tunesift.ingest.rereading import check_sources
from tunesift.kb import Snapshot, Workspace
from tunesift.model.form import section_labels
from tunesift.model.labels.links import TUNE
from tunesift.model.labels.selection import kept_tunes
from tunesift.model.melody.matching import containing
from tunesift.model.melody.traits import TRAITS, TraitValues
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.alignment import Alignment
from tunesift.model.results.evaluation import Evaluation
from tunesift.model.results.suspects import Accuracy, StoredSuspect
from tunesift.model.results.traits import TraitRun
from tunesift.model.results.verdict import Verdict
from tunesift.pages.catalogues import catalogues
from tunesift.pages.content import Collection, Motif
from tunesift.pages.folder import write_site
from tunesift.pages.site import Site
from tunesift.patterns.kinship import close_relatives, families_of
from tunesift.progress import Progress, log, silent

_NEIGHBOURS = 3
_ALIGNED = 60  # Of a family, on its page.


def report(kb: PathLike, *, out: PathLike, progress: Progress = silent) -> Path:
    """Write the site into the folder `out`, and return the path of its first page.

    The pages of an earlier report there are replaced or removed, or renamed if they have been
    edited. No other file is touched.
    """
    progress("Gathering the findings", 0, 0)
    site, folder = Site(collection_of(Snapshot(kb, lacks_outdated=True))), Path(out)
    write_site(site, folder, progress)
    return folder / "index.html"


def collection_of(snapshot: Snapshot) -> Collection:
    check_sources(workspace := snapshot.workspace)
    ids, results, runs = list(workspace.tunes.iris), workspace.results, snapshot.findings()
    having: dict[Motif, list[str]] = {}
    lacking = {}
    for name in {run.viewpoint for run in runs}:
        features = snapshot.features(viewpoint_named(name))
        lacking[name] = frozenset(ids) - features.rows.keys()
        found = [f for run in runs if run.viewpoint == name for f in run.findings]
        patterns = list({form.pattern for f in found for form in (f, f.sharper) if form})
        tunes = containing(features.corpus_of(ids), patterns).T.tolil().rows
        having |= {(name, p): [ids[n] for n in own] for p, own in zip(patterns, tunes, strict=True)}
    links = workspace.links()
    linkable = {tune: (iri, TUNE) for tune, iri in workspace.tunes.iris.items()}
    for name, store in workspace.stores.items():
        linkable |= {iris.tunes: (iris.individual, name) for iris in store.labels.values()}
    doubts, trait_runs = results.read("suspects"), results.traits()
    subsets = {r.settings.subset for r in runs} | {r.settings.subset for r in trait_runs}
    return Collection(
        title=workspace.title or ("Tunes" if ids else "Recordings"),
        terms=workspace.terms,
        tunes={tune: workspace.tunes[tune] for tune in ids},
        dimensions=[workspace.dimension(name) for name in workspace.stores],
        runs=runs,
        having=having,
        lacking=lacking,
        neighbours=close_relatives(workspace, _NEIGHBOURS),
        families=families_of(workspace),
        decided=workspace.decided_families.keys(),
        align=partial(_aligned, workspace),
        suspects=sorted(
            (
                StoredSuspect._make(map(r.get, StoredSuspect._fields))
                for run in doubts
                for r in run.results
            ),
            key=lambda suspect: (suspect.dimension, -suspect.score),
        ),
        accuracies={
            r.dimension: Accuracy(r.settings["right"], r.settings["largest"])
            for r in doubts
            if r.settings["right"] is not None
        },
        outdated=[analysis for analysis in snapshot.summary.analyses if analysis.is_withdrawn],
        recordings=len(workspace.recordings.iris),
        catalogues=catalogues(_verdicts(workspace), {r.id: r for r in workspace.recordings.all()}),
        evaluations=[
            Evaluation.of(r["dimension"], r["confusion"], r["method"])
            for run in results.read("style evaluation")
            for r in run.results
        ],
        kept={s: results.excerpted_subset(s) or kept_tunes(workspace, s) for s in subsets if s},
        trait_runs=trait_runs,
        traits=_public_traits(workspace, trait_runs),
        links={name: list(links.pages(iri, kind)) for name, (iri, kind) in linkable.items()},
    )


def _aligned(workspace: Workspace, tunes: Sequence[str]) -> Alignment:
    from tunesift.patterns.alignment.columns import alignment_of

    return alignment_of([workspace.tunes[tune] for tune in tunes[:_ALIGNED]], keeps_order=False)


def _public_traits(workspace: Workspace, runs: list[TraitRun]) -> TraitValues:
    """A sheet's column is published only if it was asked for by name."""
    tested = {name for run in runs for name in run.traits}
    public = [*TRAITS, *sorted({name for run in runs for name in run.named} - TRAITS.keys())]
    if private := sorted(tested.difference(public)):
        log.warning(
            "Sheet columns left out: %s. `tunesift traits --trait NAME` makes one public.",
            ", ".join(private),
        )
    return chosen_traits(workspace, shown) if (shown := [n for n in public if n in tested]) else {}


def _verdicts(workspace: Workspace) -> Iterator[Verdict]:
    """With what a report shows of them."""
    for stored in (result for run in workspace.results.read("outliers") for result in run.results):
        recording = workspace.recordings[stored["recording"]]
        yield Verdict(
            id=recording.id,
            file="",
            title=recording.title,
            group=stored["group"],
            score=stored["score"] or 0.0,
            outlier=bool(stored["category"]),
            category=stored["category"] or None,
            reasons=tuple(stored["reasons"]),
            resembles=stored["resembles"] or None,
            form=" ".join(section_labels(recording)),
        )

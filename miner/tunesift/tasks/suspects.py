"""`suspects`: tunes ranked by the evidence against their label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tunesift.ingest.analysis_workspace import analysing
from tunesift.kb import Workspace
from tunesift.model.labels.dimension import specific_labels
from tunesift.model.labels.rivals import Rival, rivals_of
from tunesift.model.melody.lyrics import word_runs
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.model.questions.keywords import with_keywords
from tunesift.model.questions.tunes import ANTIPATTERN, MotifQuestion, SuspectQuestion
from tunesift.model.results.analysis import DECIDED_FAMILIES, LYRICS, PHRASES, TONIC, UNDERLAY
from tunesift.model.results.finding import AVOIDS, Finding
from tunesift.model.results.suspects import WORTH_A_LOOK, Suspect, Suspects
from tunesift.patterns.classify.classifier import learnt_from
from tunesift.patterns.classify.motif_counts import count_motifs
from tunesift.patterns.classify.suspects import Judged, confident_rules, rank_suspects
from tunesift.patterns.classify.targets import choose_targets
from tunesift.patterns.classify.trait_features import classifier_traits, trait_corpus
from tunesift.patterns.kinship import close_relatives, families_of, repertoire_of
from tunesift.patterns.melodies import lots
from tunesift.patterns.mining.sample import numbered
from tunesift.patterns.mining.searches import searches_of
from tunesift.support.arguments import PathLike
from tunesift.support.progress import Progress, log, silent

_USUAL_TOP = 30
_VOTERS = 10


@with_keywords
def suspects(kb: PathLike, question: SuspectQuestion, *, progress: Progress = silent) -> Suspects:
    """The tunes whose label in one dimension is most in doubt, likeliest first.

    Without `top`, these are up to 30 tunes for which another label has a chance of 10% or more.
    Those are stored in `kb`; no label is changed. One that you have decided with `label` is never
    doubted. The list's `accuracy` is that of the model.
    """
    progress("Weighing the evidence", 0, 0)
    with analysing(kb, silent) as workspace:
        store = workspace.store(question.by)
        rivals = rivals_of(workspace, workspace.label_dimension(store.name), MotifQuestion())
        ranked = find_suspects(workspace, store.name, question.top or _USUAL_TOP, rivals)
        doubted = Suspects(
            (suspect for suspect in ranked if suspect.chance >= WORTH_A_LOOK), ranked.accuracy
        )
        iris = {own.label: own.iri for own in workspace.dimension(store.name).classes}
        workspace.results.write(
            replace(question, by=store.name),
            store.name,
            (_stored_form(suspect, iris) for suspect in doubted),
            settings=doubted.accuracy._asdict()
            | {
                "readings": [PHRASES, TONIC, DECIDED_FAMILIES, UNDERLAY, LYRICS],
                "rivals": [r.name for r in rivals],
            },
        )
        workspace.sweep()
    return ranked if question.top else doubted


def _stored_form(suspect: Suspect, iris: dict[str, str]) -> dict[str, object]:
    nearest = next((other.id for other in suspect.neighbours), None)
    return suspect.as_record() | {
        "tune": suspect.id,
        "proposed_label": suspect.proposed.iri,
        "nearest": nearest,
        "evidence": [own.with_classes(iris) for own in suspect.cited],
    }


def find_suspects(workspace: Workspace, name: str, top: int, rivals: Sequence[Rival]) -> Suspects:
    dimension = workspace.label_dimension(name)
    # In an order that no name has a part in, so that a deposit gives the same.
    targets = choose_targets(dimension, order=lots(workspace, dimension.members).__getitem__)
    firsts, family = dict[str, str](), families_of(workspace).family
    if unjudged := len(dimension.members) - len(targets.tunes):
        log.warning(
            "Tunes not judged, since their classes are too small to learn from: %d.", unjudged
        )
    labels = workspace.labels(workspace.store(name))
    collection = Judged(
        dimension=name,
        is_decided=np.array([labels.is_decided(workspace.tunes.iris[t]) for t in targets.tunes]),
        titles=list(map(workspace.tunes.title, targets.tunes)),
        labels=[specific_labels(dimension, tune) for tune in targets.tunes],
        repertoire=repertoire_of(workspace),
        relatives=close_relatives(workspace, _VOTERS),
        family={t: firsts.setdefault(family[t], f"{n:08}") for n, t in enumerate(targets.tunes)},
        motifs=count_motifs(
            lambda view: workspace.features(view).corpus_of(targets.tunes),
            learnt_from(workspace, name, metre=True)[0],
            trait_corpus(workspace.traits(), targets.tunes, classifier_traits(metre=True)),
        ),
        targets=targets,
        rivals=[numbered(map(rival.groups.get, targets.tunes)) for rival in rivals],
        texts=workspace.texts(),
        word_runs=workspace.tunes.numbered_words()
        | {tune: word_runs(text) for tune, text in workspace.texts().items()},
    )
    rules = confident_rules(dict(_exceptions(workspace, name, targets.tunes)))
    return rank_suspects(collection, rules, top=top, seed=0)


def _exceptions(
    workspace: Workspace, name: str, tunes: list[str]
) -> Iterator[tuple[Finding, list[int]]]:
    """Each avoided motif with its exceptions' places in `tunes`. If no run is stored, one is
    made."""
    dimension = workspace.dimension(name)
    runs = [
        r
        for r in workspace.results.findings()
        if r.dimension == name and not (r.needs_new_run or r.is_superseded or r.question.subset)
    ]
    if not runs:
        from tunesift.patterns.mining.runs import mine_together

        viewpoints = list(map(viewpoint_named, DEFAULT_VIEWPOINTS))
        question = MotifQuestion(kind=ANTIPATTERN)
        runs = mine_together(searches_of(workspace, [dimension], viewpoints, question))
    position = {tune_class.iri: number for number, tune_class in enumerate(dimension.classes)}
    for run in runs:
        latest = (finding for finding in run.findings if not finding.is_superseded)
        rules = [f for f in latest if f.verdict == AVOIDS and f.in_class and not f.caveats]
        having = Matcher(tunes, workspace.features).having([r.motif for r in rules]).tolil().rows
        for rule, places in zip(rules, having, strict=True):
            number = position[rule.class_iri]
            yield rule, [place for place in places if number in dimension.members[tunes[place]]]

"""`suspects`: tunes ranked by the evidence against their label."""

from collections.abc import Iterator
from pathlib import Path

from tunesift.errors import UsageError
from tunesift.kb import storage
from tunesift.kb.analyses import write_suspects
from tunesift.kb.findings import stored_runs
from tunesift.kb.generated import sweep
from tunesift.music.evidence import Suspect
from tunesift.music.finding import ANTIPATTERN, Finding, Settings
from tunesift.music.hierarchy import specific_labels
from tunesift.music.viewpoints import DEFAULT_VIEWPOINTS, viewpoint_named
from tunesift.patterns.classifier import WITH_METRE
from tunesift.patterns.index import Corpus
from tunesift.patterns.matching import containing
from tunesift.patterns.mining import mine_dimension
from tunesift.patterns.suspects import Collection, confident_rules, rank_suspects
from tunesift.patterns.targets import choose_targets
from tunesift.progress import Progress, log, silent
from tunesift.tasks.arguments import PathLike
from tunesift.tasks.melodies import Melodies
from tunesift.tasks.workspace import Workspace, warn_of_withdrawn

_USUAL_TOP = 30


def suspects(
    kb: PathLike, *, by: str | None = None, top: int | None = None, progress: Progress = silent
) -> list[Suspect]:
    """The tunes whose label in one dimension is most in doubt, likeliest first.

    Without `top`, these are up to 30 tunes that fit another class better than their own. Those
    are stored in `kb`; no label is changed.
    """
    if top is not None and top < 1:
        raise UsageError(f"--top is 1 or more, not {top}")
    progress("Weighing the evidence", 0, 0)
    with storage.editing(Path(kb)) as opened:
        workspace = Workspace(opened)
        stale = workspace.withdraw_stale()
        store = workspace.store(by)
        ranked = find_suspects(workspace, store.name, top or _USUAL_TOP)
        doubted = [suspect for suspect in ranked if suspect.score > 0]
        write_suspects(opened, store, doubted, workspace.tunes.iris, workspace.digest(store.name))
        sweep(opened)
    warn_of_withdrawn(stale)
    return ranked if top else doubted


def find_suspects(workspace: Workspace, name: str, top: int) -> list[Suspect]:
    dimension = workspace.label_dimension(name)
    targets = choose_targets(dimension)
    if unjudged := len(dimension.members) - len(targets.tunes):
        log.warning(
            "Tunes not judged, since their classes are too small to learn from: %d.", unjudged
        )
    melodies = Melodies(workspace)
    collection = Collection(
        tunes=[workspace.tunes[tune] for tune in targets.tunes],
        labels=[specific_labels(dimension, tune) for tune in targets.tunes],
        texts=melodies.texts(targets.tunes),
        motifs=melodies.motifs(targets.tunes, WITH_METRE),
        targets=targets,
    )
    rules = confident_rules(dict(_exceptions(workspace, melodies, name, targets.tunes)))
    return rank_suspects(collection, rules, top=top, seed=0)


def _exceptions(
    workspace: Workspace, melodies: Melodies, name: str, tunes: list[str]
) -> Iterator[tuple[Finding, list[int]]]:
    """Each antipattern with the positions of its exceptions. If none is stored, they are mined."""
    dimension = workspace.dimension(name)
    runs = [run for run in stored_runs(workspace.kb) if run.dimension == name]
    for view in () if runs else map(viewpoint_named, DEFAULT_VIEWPOINTS):
        features = melodies.features(view, dimension.members)
        runs.append(mine_dimension(dimension, view.name, features, Settings(kinds=(ANTIPATTERN,))))
    position = {tune_class.iri: number for number, tune_class in enumerate(dimension.classes)}
    for run in runs:
        rules = [
            f for f in run.findings if f.kind == ANTIPATTERN and f.in_class and f.in_background
        ]
        features = melodies.features(viewpoint_named(run.viewpoint), tunes)
        corpus = Corpus.of([features.get(tune, ()) for tune in tunes])
        having = containing(corpus, [rule.pattern for rule in rules]).T.tolil().rows
        for rule, places in zip(rules, having, strict=True):
            yield (
                rule,
                [p for p in places if position[rule.class_iri] in dimension.members[tunes[p]]],
            )

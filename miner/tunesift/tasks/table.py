"""`table`: a row for each tune, with its labels and its motifs or traits, for R or pandas."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tunesift.errors import InputError, UsageError
from tunesift.ingest.labels.measures import chosen_traits
from tunesift.ingest.source_checks import check_sources
from tunesift.kb import Snapshot, Workspace
from tunesift.model.labels.dimension import specific_labels
from tunesift.model.melody.matcher import Matcher
from tunesift.model.melody.pattern import Pattern
from tunesift.model.names import first_free
from tunesift.patterns.kinship import families_of
from tunesift.readers.pattern import placed_pattern
from tunesift.support.arguments import PathLike
from tunesift.support.tables import dataframe

Column = Mapping[str, object]


@dataclass(frozen=True)
class TuneTable:
    """A row for each tune. A cell is None where the tune lacks what its column needs."""

    columns: list[str]
    rows: list[dict[str, object]]

    def to_dataframe(self) -> Any:
        return dataframe(self.rows, self.columns)


def table(
    kb: PathLike,
    of: str = "traits",
    *,
    motif: str | Iterable[str | Iterable[str | float]] | None = None,
    viewpoint: str | None = None,
    at: str | None = None,
    tonic: str | None = None,
) -> TuneTable:
    """Each tune's `id`, `title`, labels, `source`, `notes`, `phrases_from` and `family` (the first
    id in it, or the tune's own), and then its traits or how often it has each motif.

    `of` is `"traits"` or `"motifs"`. The motifs are those of the stored findings, unless `motif`
    names some as `find` takes them, with its `viewpoint`, `at` and `tonic`:

        tunesift.table("kb.ttl", "motifs", motif=["[+5]", "[+7]"], at="start").to_dataframe()
    """
    kind = of.strip().lower().removesuffix("s")
    if kind not in ("trait", "motif"):
        raise UsageError(f"a table is of traits or of motifs, not of {of!r}")
    if ((viewpoint or at or tonic) and not motif) or (motif and kind == "trait"):
        raise UsageError("--viewpoint, --at and --tonic go with --motif, and that with `motifs`")
    typed = [motif] if isinstance(motif, str) else motif or ()
    motifs = [placed_pattern(text, viewpoint, at, tonic) for text in typed]
    workspace = Snapshot(kb, lacks_outdated=kind == "motif" and not motifs).workspace
    check_sources(workspace)
    measured: Mapping[str, Column] = (
        chosen_traits(workspace, ())
        if kind == "trait"
        else dict(_counts(workspace, motifs or _found(workspace)))
    )
    columns = _descriptions(workspace)
    for dimension in map(workspace.label_dimension, workspace.dimension_names):
        labels = {t: "; ".join(specific_labels(dimension, t)) for t in dimension.members}
        wishes = dimension.name, f"{dimension.name} label"
        columns[first_free(wishes, {*columns, *measured}.__contains__)] = labels
    for name, column in measured.items():
        columns[first_free([name, f"{name} (sheet)"], columns.__contains__)] = column
    rows = [{name: own.get(tune) for name, own in columns.items()} for tune in workspace.listing]
    return TuneTable(list(columns), rows)


def _descriptions(workspace: Workspace) -> dict[str, Column]:
    listing, melodies = workspace.listing, dict(workspace.melodies)
    return {
        "id": {tune: tune for tune in listing},
        "title": {tune: listed.title for tune, listed in listing.items()},
        "source": {tune: listed.source for tune, listed in listing.items()},
        "notes": {tune: len(melody) for tune, melody in melodies.items()},
        "phrases_from": {tune: melody.phrases_from for tune, melody in melodies.items()},
        "family": families_of(workspace).family,
    }


def _found(workspace: Workspace) -> list[Pattern]:
    findings = [f for run in workspace.results.findings() for f in run.findings if not f.caveats]
    if not findings:
        raise InputError("has no findings; run `tunesift mine`, or give --motif", workspace.path)
    return list(dict.fromkeys(finding.motif for finding in findings))


def _counts(workspace: Workspace, motifs: Iterable[Pattern]) -> Iterator[tuple[str, Column]]:
    matcher = Matcher(list(workspace.listing), workspace.features)
    for motif in motifs:
        starts = matcher.occurrences(motif)
        yield motif.name, {t: len(starts.get(t, ())) for t in workspace.tunes_with(motif.views)}

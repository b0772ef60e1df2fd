"""`info`: what a knowledge base holds."""

from collections import Counter
from dataclasses import dataclass, replace

from tunesift.arguments import PathLike
from tunesift.kb import Snapshot
from tunesift.model.labels.dimension import Dimension, class_sizes, tree_order
from tunesift.model.results.analysis import FINDINGS, Analysis
from tunesift.model.results.finding import Run
from tunesift.prose.outline import outline_text


@dataclass(frozen=True)
class InfoResult:
    """`outdated` lists the (dimension, viewpoint) pairs whose findings were withdrawn.
    `absent` has the ids of the tunes and recordings that have left their files."""

    tunes: int
    base: str
    dimensions: list[Dimension]
    runs: list[Run]
    outdated: list[tuple[str, str]]
    recordings: int
    recording_dimensions: list[Dimension]
    analyses: list[Analysis]
    absent: list[str]

    def as_records(self) -> list[dict[str, object]]:
        """One record for each class, from the top of each hierarchy down."""
        found = Counter(
            (f.dimension, f.class_iri, f.kind) for run in self.runs for f in run.findings
        )
        records: list[dict[str, object]] = []
        for dimension, of_recordings in zip(
            self.dimensions, self.recording_dimensions, strict=True
        ):
            sizes, recordings = class_sizes(dimension), class_sizes(of_recordings)
            for number, depth in dict(tree_order(dimension)).items():
                tune_class = dimension.classes[number]
                records.append(
                    {
                        "dimension": dimension.name,
                        "class": tune_class.label,
                        "depth": depth,
                        "tunes": sizes[number],
                        "recordings": recordings[number],
                        "antipatterns": found[dimension.name, tune_class.iri, "antipattern"],
                        "patterns": found[dimension.name, tune_class.iri, "pattern"],
                        "iri": tune_class.iri,
                    }
                )
        return records


def info(kb: PathLike) -> InfoResult:
    """Count the tunes, the members of each class as HermiT infers them, and the findings."""
    snapshot = Snapshot(kb)
    summary, names = snapshot.summary, snapshot.dimension_names
    return InfoResult(
        tunes=summary.tunes,
        base=summary.base,
        dimensions=[snapshot.dimension(name) for name in names],
        recordings=summary.recordings,
        recording_dimensions=[snapshot.dimension(name, recordings=True) for name in names],
        analyses=summary.analyses,
        absent=sorted(snapshot.absent),
        runs=snapshot.findings(),
        outdated=[
            (analysis.dimension, str((analysis.options or {}).get("viewpoint", "")))
            for analysis in summary.analyses
            if analysis.kind == FINDINGS and analysis.is_outdated
        ],
    )


def outline(kb: PathLike, dimension: str) -> str:
    """A dimension's labels as an outline with counts, to edit and give to `add` as a taxonomy."""
    workspace = Snapshot(kb).workspace
    store = workspace.store(dimension)
    keys = {iris.tunes: key for key, iris in store.labels.items()}
    tunes, recordings = (workspace.dimension(dimension, recordings=r) for r in (False, True))
    return outline_text(
        replace(tunes, members={**tunes.members, **recordings.members}), store.taxonomy(), keys
    )

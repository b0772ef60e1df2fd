"""`info`: what a knowledge base holds."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

from tunesift.kb import Snapshot
from tunesift.model.labels.dimension import Dimension, class_sizes, tree_order
from tunesift.model.labels.fields import DERIVED_FIELDS, field_texts, usual_field
from tunesift.model.results.analysis import FINDINGS, Analysis
from tunesift.model.results.finding import Run
from tunesift.model.tune import Tune
from tunesift.prose.outline import outline_text
from tunesift.support.arguments import PathLike
from tunesift.support.tables import Rows, dataframe

if TYPE_CHECKING:
    from tunesift.kb import Workspace
_EXAMPLES = 4


@dataclass(frozen=True)
class InfoResult:
    """What a knowledge base holds. `outdated` lists the (dimension, viewpoint) pairs whose findings
    were withdrawn. `absent` has the ids of the tunes and recordings that have left their files. Of
    the `tunes`, `transcriptions` are a machine's."""

    tunes: int
    base: str
    dimensions: list[Dimension]
    runs: list[Run]
    outdated: list[tuple[str, str]]
    recordings: int
    recording_dimensions: list[Dimension]
    analyses: list[Analysis]
    absent: list[str]
    transcriptions: int

    def as_records(self) -> list[dict[str, object]]:
        """One record for each class, from the top of each hierarchy down."""
        found = Counter(
            (f.dimension, f.class_iri, f.kind)
            for run in self.runs
            for f in run.findings
            if not f.subset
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

    def to_dataframe(self) -> Any:
        columns = ("dimension", "class", "depth", "tunes", "recordings", "antipatterns", "patterns")
        return dataframe(self.as_records(), (*columns, "iri"))


@dataclass(frozen=True)
class CrossTable:
    """Two dimensions' classes against each other: `counts[row][column]` tunes are in both. The
    classes come from the top of each hierarchy down, and then one for the tunes with no label;
    `depths` are those of the rows."""

    dimensions: tuple[str, str]
    counts: dict[str, dict[str, int]]
    columns: list[str]
    depths: dict[str, int]

    def as_records(self) -> list[dict[str, object]]:
        """One record for each pair of classes that has tunes."""
        return [
            {"row": row, "column": column, "tunes": tunes}
            for row, own in self.counts.items()
            for column, tunes in own.items()
        ]

    def to_dataframe(self) -> Any:
        """The counts, with the first dimension's classes as index and the second's as columns."""
        frame = dataframe(list(self.counts.values()), self.columns).fillna(0).astype(int)
        rows, columns = self.dimensions
        return frame.set_axis(list(self.counts)).rename_axis(index=rows, columns=columns)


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
        transcriptions=summary.transcriptions,
        runs=snapshot.findings(),
        outdated=[
            (analysis.dimension, analysis.viewpoint)
            for analysis in summary.analyses
            if analysis.kind == FINDINGS and analysis.is_outdated
        ],
    )


def cross_table(kb: PathLike, rows: str, columns: str) -> CrossTable:
    """Count the tunes in each pair of classes of two dimensions, named by `rows` and `columns`:

    tunesift.cross_table("kb.ttl", "genre", "place").counts["Jig"]["Clare"]
    """
    snapshot = Snapshot(kb)
    first, second = map(snapshot.dimension, (rows, columns))
    pairs: Counter[tuple[int, int]] = Counter()
    sets = Counter((first.members.get(t), second.members.get(t)) for t in snapshot.listing)
    for (own, other), tunes in sets.items():
        pairs.update(dict.fromkeys(product(own or [-1], other or [-1]), tunes))
    (row_names, depths), (column_names, _) = _named_in_order(first), _named_in_order(second)
    place = {number: place for place, number in enumerate(column_names)}
    counts: dict[int, dict[str, int]] = {number: {} for number in row_names}
    for row, column in sorted(pairs, key=lambda pair: place[pair[1]]):
        counts[row][column_names[column]] = pairs[row, column]
    used = {column for _, column in pairs}
    return CrossTable(
        (first.name, second.name),
        {row_names[number]: own for number, own in counts.items() if own},
        [name for number, name in column_names.items() if number in used],
        {name: depths.get(number, 0) for number, name in row_names.items()},
    )


def _named_in_order(dimension: Dimension) -> tuple[dict[int, str], dict[int, int]]:
    """Each class's name and depth. The class -1 has the tunes with no label."""
    depths = dict(tree_order(dimension))
    names = {number: dimension.classes[number].label for number in depths}
    return names | {-1: f"(no {dimension.name})"}, depths


@dataclass(frozen=True)
class Column:
    """A sheet's column or a header's field. Of the `filled` tunes and recordings, it has so many
    different `values`. `dimension` is the one that it gives, if any. Its `origin` is `sheet`,
    `header`, or `derived` for what follows from the notes and the file's name."""

    name: str
    filled: int
    values: int
    commonest: list[str]
    dimension: str | None
    origin: str


def columns(kb: PathLike) -> Rows[Column]:
    """Everything that `add` could make a dimension of with `label`, sheets' columns first."""
    snapshot = Snapshot(kb)
    return Rows(snapshot.of_state("column-list", lambda: _columns(snapshot.workspace)), Column)


def _columns(workspace: "Workspace") -> list[Column]:
    items = [
        replace(item, melody=workspace.melodies[item.id]) if isinstance(item, Tune) else item
        for item in workspace.items.described()
    ]
    given = {usual_field(store.field()): name for name, store in workspace.stores.items()}
    of_sheets = {name for item in items for name in item.sheet}
    names = of_sheets | {usual_field(name) for item in items for name in item.header}
    # A sheet of chants is the file of its tunes, but its columns are the user's own.
    rows = (item for item in items if getattr(item, "source", "") == "Volpiano")
    of_sheets |= {usual_field(name) for item in rows for name in item.header}
    found = []
    for name in names.union(DERIVED_FIELDS) - {"title"}:
        texts = [sheet or header for sheet, header in (field_texts(item, name) for item in items)]
        if counts := Counter(text for own in texts for text in own):
            commonest = [text for text, _ in counts.most_common(_EXAMPLES)]
            dimension = given.get(usual_field(name))
            origin = (
                "sheet" if name in of_sheets else "derived" if name in DERIVED_FIELDS else "header"
            )
            filled = sum(map(bool, texts))
            found.append(Column(name, filled, len(counts), commonest, dimension, origin))
    return sorted(
        found,
        key=lambda own: (
            own.name not in of_sheets,
            own.name in DERIVED_FIELDS,
            -own.filled,
            own.name,
        ),
    )


def outline(kb: PathLike, dimension: str) -> str:
    """A dimension's labels as an outline with counts, to edit and give to `add` as a taxonomy."""
    snapshot = Snapshot(kb)
    number = snapshot.dimension_names.index(snapshot.dimension_name(dimension))
    return snapshot.of_state(f"outline-{number}", lambda: _outline(snapshot.workspace, dimension))


def _outline(workspace: "Workspace", dimension: str) -> str:
    store = workspace.store(dimension)
    keys = {iris.tunes: key for key, iris in store.labels.items()}
    tunes, recordings = (workspace.dimension(dimension, recordings=r) for r in (False, True))
    return outline_text(
        replace(tunes, members={**tunes.members, **recordings.members}), store.taxonomy(), keys
    )

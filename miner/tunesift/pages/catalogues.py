"""What the page of an artist's, or another group's, recordings shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tunesift.model.form import form_of, section_labels
from tunesift.model.names import slug
from tunesift.model.recording import Recording
from tunesift.model.results.verdict import Verdict, oddest_first

# Light versions of Okabe and Ito's colours. Each section carries its label too.
_COLOURS = ("#9fd3f2", "#f3c873", "#8fd6c2", "#e6bcd3", "#f7f1a0", "#f0b48c", "#c9ccd1")


class Stripe(NamedTuple):
    label: str
    colour: str
    share: float


@dataclass(frozen=True)
class Catalogue:
    name: str
    page: str
    rows: list[tuple[Verdict, list[Stripe]]]

    @property
    def outliers(self) -> int:
        return sum(verdict.outlier for verdict, _ in self.rows)


def _stripes(recording: Recording) -> list[Stripe]:
    """Sections from a sheet have no times, and are drawn equally long."""
    labels = section_labels(recording)
    edges = [section.start for section in recording.form] + [recording.seconds or 1]
    if labels != [section.label for section in recording.form]:
        edges = list(range(len(labels) + 1))
    return [
        Stripe(
            label, _COLOURS[number % len(_COLOURS)], (edges[place + 1] - edges[place]) / edges[-1]
        )
        for place, (label, number) in enumerate(zip(labels, form_of(labels), strict=True))
    ]


def catalogues(verdicts: Iterable[Verdict], recordings: Mapping[str, Recording]) -> list[Catalogue]:
    groups = defaultdict(list)
    for verdict in oddest_first(verdicts):
        groups[verdict.group or "No label"].append((verdict, _stripes(recordings[verdict.id])))
    return [
        Catalogue(name, f"recordings/{number}-{slug(name)}", groups[name])
        for number, name in enumerate(sorted(groups), 1)
    ]

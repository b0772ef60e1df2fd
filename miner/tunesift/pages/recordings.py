"""What the pages about recordings show."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from tunesift.model.form import form_of
from tunesift.model.labels.dimension import Dimension, specific_labels
from tunesift.model.names import slug
from tunesift.model.results.verdict import Verdict, oddest_first
from tunesift.model.transcription import transcription_id
from tunesift.pages.collection import Collection, ShownRecording

# Light versions of Okabe and Ito's colours. Each section carries its label too.
_COLOURS = ("#9fd3f2", "#f3c873", "#8fd6c2", "#e6bcd3", "#f7f1a0", "#f0b48c", "#c9ccd1")
_NO_LABEL = "No label"
_A_GROUP = 6  # Recordings.
_NAME = 34  # Letters.


class Stripe(NamedTuple):
    label: str
    colour: str
    share: float


def stripes(recording: ShownRecording) -> list[Stripe]:
    labels = [section.label for section in recording.sections]
    end = (recording.seconds or 1) if recording.is_timed else len(labels)
    edges = [*(section.start for section in recording.sections), end]
    return [
        Stripe(label, _COLOURS[number % len(_COLOURS)], (edges[place + 1] - edges[place]) / end)
        for place, (label, number) in enumerate(zip(labels, form_of(labels), strict=True))
    ]


def _shared_words(titles: list[list[str]]) -> int:
    return len([*takewhile(lambda words: len({*words}) == 1, zip(*titles, strict=False))])


@dataclass(frozen=True)
class Catalogue:
    """An artist's recordings, or another group's. The `unjudged` were not compared."""

    name: str
    page: str
    verdicts: list[Verdict]
    unjudged: list[str]

    @property
    def outliers(self) -> int:
        return sum(verdict.outlier for verdict in self.verdicts)

    @property
    def size(self) -> int:
        return len(self.verdicts) + len(self.unjudged)

    @property
    def compared(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.score]

    @cached_property
    def names(self) -> dict[str, str]:
        """Each recording's name in the chart: its number in the list, and the words of its title
        that not all the others have."""
        titles = [verdict.title.split() for verdict in self.verdicts]
        first, last = (_shared_words([own[::way] for own in titles]) for way in (1, -1))
        parts = (" ".join(own[first : len(own) - last] or own) for own in titles)
        short = (own if len(own) <= _NAME else f"{own[: _NAME - 13]}…{own[-12:]}" for own in parts)
        named = enumerate(zip(self.verdicts, short, strict=True), 1)
        return {verdict.id: f"{number}. {own}" for number, (verdict, own) in named}


class RecordingPages:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def labels_of(self, recording: str) -> list[str]:
        dimensions = self._collection.recording_dimensions
        return [name for own in dimensions for name in specific_labels(own, recording)]

    def tunes_of(self, recording: str) -> list[str]:
        """The tunes that a recording performs, and its transcription."""
        tunes = [*self._collection.recordings[recording].performs, transcription_id(recording)]
        return [tune for tune in dict.fromkeys(tunes) if tune in self._collection.tunes]

    @property
    def likeliest(self) -> str:
        """The dimension to seek outliers in: the artist, unless another lets far more be judged."""

        def judged(dimension: Dimension) -> float:
            sizes = Counter(dimension.members.values()).values()
            return sum(size for size in sizes if size >= _A_GROUP) * (
                2 if dimension.name == "artist" else 1
            )

        return max(self._collection.recording_dimensions, key=judged).name

    @cached_property
    def of_tune(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for recording in self._collection.recordings:
            for tune in self.tunes_of(recording):
                found[tune].append(recording)
        return dict(found)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """All recordings by the classes within which outliers were sought."""
        collection, groups = self._collection, defaultdict(list)
        for dimension in collection.recording_dimensions:
            for recording in (
                collection.recordings if dimension.name == collection.judged_by else ()
            ):
                for label in specific_labels(dimension, recording) or [_NO_LABEL]:
                    groups[label].append(recording)
        return dict(groups)

    @cached_property
    def catalogues(self) -> list[Catalogue]:
        """A catalogue for each group that has any verdict."""
        verdicts = defaultdict(list)
        for verdict in oddest_first(self._collection.verdicts):
            verdicts[verdict.group or _NO_LABEL].append(verdict)
        found = []
        for number, (name, own) in enumerate(sorted(verdicts.items()), 1):
            judged = {verdict.id for verdict in own}
            others = [other for other in self.groups.get(name, ()) if other not in judged]
            found.append(Catalogue(name, f"recordings/{number}-{slug(name)}", own, others))
        return found

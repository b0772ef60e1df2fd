"""What is shown of a doubtful label."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain

from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.results.families import Relative
from tunesift.model.results.suspects import StoredSuspect
from tunesift.pages.content import Content
from tunesift.pages.findings import FindingPages
from tunesift.pages.scores import Score, marking
from tunesift.prose.evidence import retold


class SuspectPages:
    def __init__(self, content: Content, findings: FindingPages) -> None:
        self._music, self._findings = content.music, findings

    def evidence(self, suspect: StoredSuspect) -> Iterator[tuple[str, Score | None, str]]:
        """Each sentence, with the bars that it is about and the fragment that marks its notes."""
        tune, findings = suspect.tune, self._findings

        def durations_of(viewpoint: str, pattern: Pattern) -> Sequence[Fraction]:
            notes = next(iter(findings.occurrences(tune, viewpoint, pattern)), range(0))
            return self._music.melodies[tune].durations[notes.start : notes.stop]

        for sentence, motif in (retold(stored, durations_of) for stored in suspect.evidence):
            places = findings.occurrences(tune, *motif) if motif else []
            yield (
                sentence,
                findings.excerpt(tune, motif) if places else None,
                marking(chain(*places)),
            )

    def close_tune(self, suspect: StoredSuspect) -> Relative | None:
        """Its nearest, if that is closer than chance."""
        close = self._music.neighbours.get(suspect.tune, ())
        return next((other for other in close if other.id == suspect.nearest), None)

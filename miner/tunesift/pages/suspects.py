"""What is shown of a doubtful label."""

from collections.abc import Iterator
from itertools import chain

from tunesift.model.melody.pattern import Pattern
from tunesift.model.results.families import Relative
from tunesift.model.results.suspects import TRAIT, StoredSuspect
from tunesift.pages.content import Content
from tunesift.pages.findings import FindingPages
from tunesift.pages.scores import Score, marking
from tunesift.prose.evidence import evidence_words


class SuspectPages:
    def __init__(self, content: Content, findings: FindingPages) -> None:
        self._music, self._findings = content.music, findings

    def evidence(self, suspect: StoredSuspect) -> Iterator[tuple[str, Score | None, str]]:
        """Each sentence, with the bars that it is about and the fragment that marks its notes."""
        tune, findings = suspect.tune, self._findings
        durations = self._music.melodies[tune].durations
        for own in suspect.evidence:
            motif = Pattern.of(own.viewpoint, own.pattern)
            places = (
                findings.occurrences(tune, motif) if own.pattern and own.viewpoint != TRAIT else []
            )
            words = evidence_words(own, [durations[note] for notes in places[:1] for note in notes])
            # A metre or a key lies in no particular notes.
            if places and {*motif.view.bare_name.split("+")} - {"metre", "key"}:
                yield words, findings.excerpt(tune, motif), marking(chain(*places))
            else:
                yield words, None, marking(())

    def close_tune(self, suspect: StoredSuspect) -> Relative | None:
        """A suspect's nearest tune, if that is closer than chance."""
        close = self._music.neighbours.get(suspect.tune, ())
        return next((other for other in close if other.id == suspect.nearest), None)

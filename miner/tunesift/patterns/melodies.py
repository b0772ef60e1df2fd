"""What several commands compute from stored melodies."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tunesift.kb.workspace import Workspace
from tunesift.model.melody.melody import Melody
from tunesift.model.melody.viewpoints import Viewpoint, viewpoint_named
from tunesift.patterns.alignment.similarity import families, interval_text, unrepeated_text
from tunesift.patterns.classify.motif_counts import MotifCounts, count_motifs


class Melodies:
    def __init__(self, workspace: Workspace) -> None:
        self._tunes = workspace.tunes
        self._text = cache(lambda tune: interval_text(self._tunes[tune].melody))
        self._unrepeated = cache(lambda tune: unrepeated_text(self._tunes[tune].melody))
        self._features: dict[str, dict[str, Sequence[str] | None]] = defaultdict(dict)
        self._families: dict[tuple[str, ...], dict[str, int]] = {}

    def texts(self, ids: Iterable[str]) -> list[str]:
        """The form in which melodies are compared."""
        return list(map(self._text, ids))

    def features(self, viewpoint: Viewpoint, ids: Iterable[str]) -> dict[str, Sequence[str]]:
        """By id, for those of these tunes that have what the viewpoint needs."""
        ids, known = list(ids), self._features[viewpoint.name]
        known |= {t: viewpoint.features(self._tunes[t].melody) for t in ids if t not in known}
        return {tune: found for tune in ids if (found := known[tune]) is not None}

    def unrepeated_length(self, tune: str) -> int:
        return len(self._unrepeated(tune)) + 1

    def families(self, ids: Iterable[str]) -> dict[str, int]:
        """Each tune's family among these tunes alone."""
        key = tuple(sorted(ids))
        if key not in self._families:
            numbers = families(self.texts(key), list(map(self._unrepeated, key))).tolist()
            self._families[key] = dict(zip(key, numbers, strict=True))
        return self._families[key]

    def motifs(
        self, ids: Sequence[str], longest: Mapping[str, int], others: Sequence[Melody] = ()
    ) -> MotifCounts:
        melodies = [*(self._tunes[tune].melody for tune in ids), *others]
        return count_motifs(melodies, [(viewpoint_named(n), most) for n, most in longest.items()])

"""Judging each recording against its group: is it complete, distinct, and adherent in form?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from tunesift.audio.outliers import distinctness, reasons
from tunesift.audio.outliers.forms import far_forms, is_complete, rare_forms
from tunesift.audio.outliers.sounds import shipped
from tunesift.model.arrays import Floats
from tunesift.model.form import form_of, section_labels
from tunesift.model.recording import Recording
from tunesift.model.results.verdict import ERROR, GENUINE, INTRO, MUSIC, Verdict

FEWEST_RECORDINGS = 6
_INTRO_SECONDS = 30
_SURELY_NO_MUSIC = 0.1
_PAPERS = "tempo", "loudness"


@dataclass(frozen=True)
class PaperSettings:
    """k, N_d and C_G of Cai et al. (2023)."""

    clusters: int
    min_cluster: int
    form_share: float


class Judge:
    """Judges recordings against their groups. `rows` has the recordings' features, by `names`.
    `groups` gives each group's rows. A pretrained model's `vectors` say what is distinct, if there
    are any."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        names: Sequence[str],
        rows: Floats,
        groups: Mapping[str, Sequence[int]],
        paper: PaperSettings | None = None,
        vectors: Floats | None = None,
    ) -> None:
        self._recordings, self._paper = recordings, paper
        self._names, self._rows = list(names), rows
        # The paper compares tempo and loudness alone.
        self._compared = [n for n, name in enumerate(names) if not paper or name in _PAPERS]
        self._errors = list(map(reasons.impossible_value, recordings))
        self._groups = {
            name: [n for n in own if not self._errors[n]] for name, own in groups.items()
        }
        self._labels = list(map(section_labels, recordings))
        sounds = shipped()
        self._is_audio = self._names == sounds.features
        self._kinds, self._music_chance = [MUSIC] * len(rows), np.ones(len(rows))
        if self._is_audio:
            self._scaled, self._points = sounds.scaled(rows), sounds.points(rows)
            odds = np.array([recording.speech_odds or 0 for recording in recordings])
            chances, music = sounds.kind_chances(rows, odds), sounds.kinds.index(MUSIC)
            self._music_chance = chances[:, music].copy()
            chances[:, music] = self._music_chance >= 0.5
            self._kinds = [sounds.kinds[n] for n in chances.argmax(axis=1)]
        else:
            self._scaled = self._points = distinctness.table_points(
                rows, list(self._groups.values())
            )
        self._model_scores: dict[str, Floats] = {}
        if vectors is not None:
            self._points = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
            large = {g: own for g, own in self._groups.items() if len(own) >= FEWEST_RECORDINGS}
            scores = distinctness.model_scores(self._points, list(large.values()))
            self._model_scores = dict(zip(large, scores, strict=True))
        self._grouped = [(n, name) for name, own in self._groups.items() for n in own]

    def unjudged(self, row: int, group: str, why: str) -> Verdict:
        """A verdict with no comparison. An impossible value is an error in any group."""
        own, error = self._recordings[row], self._errors[row]
        verdict = Verdict(
            own.id,
            own.file,
            own.title,
            group,
            reasons=(error or why,),
            form=" ".join(self._labels[row]),
        )
        return replace(verdict, outlier=True, category=ERROR) if error else verdict

    def verdicts(self, group: str) -> dict[int, Verdict]:
        """The verdicts on a group's recordings by row, or none if the group is too small."""
        rows = self._groups[group]
        if len(rows) < FEWEST_RECORDINGS:
            return {}
        forms = [form_of(self._labels[n]) for n in rows]
        if self._paper:
            columns = [self._names.index(name) for name in _PAPERS]
            sizes = distinctness.cluster_sizes(
                self._rows[np.ix_(rows, columns)], self._paper.clusters
            )
            scores = (self._paper.min_cluster - 0.5) / sizes
        elif self._model_scores:
            scores = self._model_scores[group]
        elif self._is_audio:
            scores = distinctness.sound_scores(self._points[rows]) / shipped().threshold
        else:
            scores = distinctness.table_scores(self._points[rows])
        odd_forms = rare_forms(forms, self._paper.form_share) if self._paper else far_forms(forms)
        lengths = [seconds for n in rows if (seconds := self._recordings[n].seconds)]
        usual = Counter(self._kinds[n] for n in rows).most_common(1)[0][0], median(lengths or [0])
        names, scaled = (
            [self._names[n] for n in self._compared],
            self._scaled[np.ix_(rows, self._compared)],
        )
        gaps, found = reasons.gaps_from(scaled, scaled), {}
        for row, score, odd_form, own in zip(rows, scores, odd_forms, gaps, strict=True):
            verdict = self._verdict(row, group, float(score), odd_form, *usual)
            why = verdict.reasons or (reasons.likeness(names, own, len(rows) - 1),)
            found[row] = replace(verdict, reasons=why)
        return found

    def _verdict(
        self,
        row: int,
        group: str,
        score: float,
        odd_form: bool,
        usual_kind: str,
        usual_seconds: float,
    ) -> Verdict:
        own, kind, distinct = self._recordings[row], self._kinds[row], score > 1
        own_form = form_of(self._labels[row])
        others = [n for n in self._groups[group] if n != row] if distinct else []
        longest_intro = _INTRO_SECONDS * (2 if len(own_form) == 1 else 1)
        category, why, stands_out = GENUINE, [], distinct or odd_form
        if kind != MUSIC:
            category, why = kind, [reasons.KIND_REASONS[kind]]
            stands_out |= kind != usual_kind and bool(self._music_chance[row] < _SURELY_NO_MUSIC)
        elif own.seconds and own.seconds < min(longest_intro, usual_seconds / 3):
            category, stands_out = INTRO, True
            why = [f"lasts {own.seconds:.0f} s, where {usual_seconds:.0f} s is usual"]
        elif distinct and (error := self._octave_error(row, others)):
            category, why = ERROR, [error]
        complete = category == GENUINE
        if complete and self._paper and own_form and not is_complete(own_form):
            complete = stands_out = False
            why = ["is no complete song: no two sections in a row come twice"]
        elif not stands_out:
            why = []
        else:
            if distinct and category != ERROR:
                names = [self._names[n] for n in self._compared]
                scaled = self._scaled[np.ix_([row, *others], self._compared)]
                why += reasons.differences(names, scaled[0], scaled[1:])
            if odd_form:
                why.append(f"its form, {' '.join(self._labels[row])}, is unlike the others'")
        return replace(
            self.unjudged(row, group, ""),
            score=score,
            outlier=stands_out,
            category=category if stands_out else None,
            reasons=tuple(why),
            resembles=self._resembled(row, group) if stands_out and category != ERROR else None,
            judged=True,
            complete=complete,
            distinct=distinct,
            non_adherent=odd_form,
        )

    def _octave_error(self, row: int, others: list[int]) -> str | None:
        """Says that the tempo is doubled or halved, if that is what sets the recording apart."""
        if "tempo" not in self._names or (self._is_audio and not self._paper):
            return None
        tempo = self._names.index("tempo")
        gaps = np.abs(self._scaled[row] - np.median(self._scaled[others], axis=0))
        if "loudness" in self._names and gaps[self._names.index("loudness")] > 2:
            return None
        return reasons.octave_error(self._rows[row, tempo], self._rows[others, tempo])

    def _resembled(self, row: int, group: str) -> str | None:
        """The group of the nearest recording outside this one."""
        inside = set(self._groups[group])
        others = [(n, name) for n, name in self._grouped if n not in inside]
        distances = ((self._points[[n for n, _ in others]] - self._points[row]) ** 2).sum(axis=1)
        return others[int(distances.argmin())][1] if others else None

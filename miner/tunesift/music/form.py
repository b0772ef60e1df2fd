"""Forms as sequences of section labels, and the conditions that Cai et al. (2023) put on them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from rapidfuzz.distance import Levenshtein

from tunesift.music.labels import field_texts, fold
from tunesift.music.recording import Recording

Form = tuple[int, ...]

_NO_SECTION = {"", "silence", "end"}
_FAR, _REGULAR = 0.5, 0.25


def section_labels(recording: Recording) -> list[str]:
    """The labels in a column `form` or `sections`, or else those found in the sound."""
    given = [
        text
        for column in ("form", "sections")
        for texts in field_texts(recording, column)
        for text in texts
    ]
    if not given:
        return [section.label for section in recording.form]
    if re.fullmatch(r"(?:[A-Ha-h]['′]*\d?){2,}", given[0]):
        return re.findall(r"[A-Za-z]['′]*\d?", given[0])
    parts = re.split(
        r"[|,;/>]" if re.search(r"[|,;/>]", given[0]) else r"\s+" if " " in given[0] else "-",
        given[0],
    )
    return [part.strip() for part in parts if fold(part).strip("-") not in _NO_SECTION]


def form_of(labels: Sequence[str]) -> Form:
    """Sections numbered as they first appear, so that verse–chorus–verse equals A B A."""
    numbers: dict[str, int] = {}
    return tuple(numbers.setdefault(fold(label), len(numbers)) for label in labels)


def is_complete(form: Form) -> bool:
    """It has two different sections, and some two sections in a row come twice."""
    return len(set(form)) > 1 and max(Counter(pairwise(form)).values()) > 1


def rare_forms(forms: Sequence[Form], share: float) -> list[bool]:
    """Whether less than `share` of the known forms are the same as each."""
    counts = Counter(filter(None, forms))
    return [bool(form) and counts[form] < share * counts.total() for form in forms]


def far_forms(forms: Sequence[Form]) -> list[bool]:
    """Whether each is far from every other, in a catalogue whose forms are otherwise regular."""
    counts = Counter(filter(None, forms))
    if counts.total() < 6:
        return [False] * len(forms)
    usual = [form for form, _ in counts.most_common(200)]
    nearest = {
        form: 0.0
        if count > 1
        else min(Levenshtein.normalized_distance(form, other) for other in usual if other != form)
        for form, count in counts.items()
    }
    is_regular = median(nearest[form] for form in forms if form) <= _REGULAR
    return [is_regular and nearest.get(form, 0) > _FAR for form in forms]

"""What a phrase is like: its contour, and which earlier phrase it repeats."""

from collections.abc import Sequence

from tunesift.model.melody.melody import Melody

CONTOURS = ("arch", "trough", "rising", "falling", "level")
_ALIKE = 0.6999  # A variant keeps seven in ten of a phrase's pitches.


def phrase_pitches(melody: Melody) -> list[tuple[int, ...]]:
    return [melody.pitches[notes.start : notes.stop] for notes in melody.phrase_notes()]


def contour_of(pitches: Sequence[int]) -> str:
    """Huron's (1996) types, from the first pitch, the mean of the middle ones and the last. One
    that is level for a half counts with its other half."""
    first, last, middle = pitches[0], pitches[-1], pitches[1:-1]
    if sum(middle) > len(middle) * max(first, last):
        return "arch"
    if sum(middle) < len(middle) * min(first, last):
        return "trough"
    return "rising" if last > first else "falling" if last < first else "level"


def arch_of(pitches: Sequence[int]) -> float | None:
    """How many semitones the middle notes lie above the two outer ones."""
    middle = pitches[1:-1]
    return sum(middle) / len(middle) - (pitches[0] + pitches[-1]) / 2 if middle else None


def form_letters(melody: Melody) -> list[str]:
    """Each phrase has the letter of the earlier one that it is most like, or else a new one."""
    from rapidfuzz.distance.Levenshtein import normalized_similarity
    from rapidfuzz.process import extractOne

    models: list[bytes] = []
    letters: dict[bytes, str] = {}
    phrases = list(map(bytes, phrase_pitches(melody)))
    for phrase in dict.fromkeys(phrases):
        if best := extractOne(phrase, models, scorer=normalized_similarity, score_cutoff=_ALIKE):
            letters[phrase] = letters[best[0]]
        else:
            rounds, letter = divmod(len(models), 26)
            letters[phrase] = f"{chr(ord('A') + letter)}{rounds or ''}"
            models.append(phrase)
    return [letters[phrase] for phrase in phrases]

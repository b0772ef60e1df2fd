"""Saying in plain words how a recording differs from the others."""

from collections.abc import Sequence

import numpy as np

from tunesift.model.arrays import Floats
from tunesift.model.recording import Recording

# For a feature: the words for less of it, and for more.
_WORDS = {
    "loudness": ("quieter", "louder"),
    "tempo": ("slower", "faster"),
    "timbre-brightness-mean1": ("darker", "brighter"),
    "timbre-flatness-mean1": ("purer in tone", "noisier"),
    "rhythm-onsets-mean1": ("smoother", "more percussive"),
    "rhythm-pulse": ("freer in rhythm", "steadier in beat"),
    "harmony-entropy-mean1": ("plainer in harmony", "denser in harmony"),
    "harmony-change10": ("more static in harmony", "more restless in harmony"),
    "dynamics-level1": ("more varied in level", "more even in level"),
}
_ASPECTS = {"paper": "timbre", "tempo": "rhythm"}
KIND_REASONS = {
    "speech": "sounds like speech, not music",
    "noise": "sounds like steady noise, not music",
    "sound-effect": "sounds like effects, not music",
}


def impossible_value(recording: Recording) -> str | None:
    tempo, loudness = recording.feature("tempo"), recording.feature("loudness")
    if tempo is not None and not 0 < tempo < 400:
        return f"a tempo of {tempo:g} is no measurement"
    if loudness is not None and recording.seconds is not None and not -100 < loudness < 10:
        return f"a loudness of {loudness:g} dB is no measurement"
    return None


def octave_error(tempo: float, others: Floats) -> str | None:
    """Says so if a tempo is double or half the usual, as beat trackers often give it."""
    usual = float(np.median(others))
    factor = {2: "double", 0.5: "half"}.get(2.0 ** round(np.log2(tempo / usual)))
    is_near = min(abs(tempo / usual / f - 1) for f in (2, 0.5)) < 0.08
    if factor and is_near and np.abs(np.log2(others / tempo)).min() > 0.4:
        return (
            f"its tempo of {tempo:.0f} is {factor} the usual {usual:.0f}, and probably mismeasured"
        )
    return None


def _comparative(feature: str, gap: float) -> str:
    less, more = _WORDS[feature]
    word = more if gap > 0 else less
    return f"much {word}" if abs(gap) > 2.5 else word


def gaps_from(others: Floats, own: Floats) -> Floats:
    """How far some rows lie from others. All are in units of each feature's usual deviation."""
    gaps: Floats = (own - np.median(others, axis=0)) / np.sqrt((others.var(axis=0) + 1) / 2)
    return gaps


def _marked(gaps: Floats) -> list[int]:
    return [n for n in np.argsort(-np.abs(gaps)).tolist() if abs(gaps[n]) > 1.5]


def _in_plain_words(names: Sequence[str], gaps: Floats) -> str:
    words = [_comparative(names[n], gaps[n]) for n in _marked(gaps) if names[n] in _WORDS][:3]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def likeness(names: Sequence[str], gaps: Floats, count: int) -> str:
    """What there is to say of a recording that does not stand out from `count` others."""
    words = _in_plain_words(names, gaps)
    return f"on the whole like the other {count}" + (words and f", though {words}")


def differences(names: Sequence[str], own: Floats, others: Floats) -> list[str]:
    """How a recording differs from others, from rows in units of each feature's usual deviation."""
    ranked = _marked(gaps := gaps_from(others, own))
    plain = [n for n in ranked if names[n] in _WORDS][:3]
    reasons = [f"{_in_plain_words(names, gaps)} than the other {len(others)}"] if plain else []
    if "paper-energy-mean1" in names:
        aspects = np.array([_ASPECTS.get(group := name.split("-")[0], group) for name in names])
        most = max(
            ("timbre", "harmony", "rhythm", "dynamics"),
            key=lambda a: (gaps[aspects == a] ** 2).mean(),
        )
        reasons.append(f"differs most in {most}")
    else:
        reasons += [
            f"has a {'higher' if gaps[n] > 0 else 'lower'} {names[n]}"
            for n in ranked[:2]
            if n not in plain
        ]
    return reasons or [f"is close to none of the other {len(others)}"]

"""What speaks for or against a label, each in a sentence."""

from collections.abc import Sequence
from fractions import Fraction

from tunesift.model.melody.examples import note_values
from tunesift.model.melody.pattern import Pattern
from tunesift.model.results.suspects import SHARED_WORDS, TRAIT, Evidence
from tunesift.prose.words import percent


def _motif(evidence: Evidence) -> str:
    viewpoint, pattern = evidence.viewpoint, evidence.pattern
    if viewpoint == TRAIT:
        return pattern[0]
    if viewpoint in ("metre", "key"):
        return f"the {viewpoint} {pattern[0]}"
    motif = Pattern.of(viewpoint, pattern)
    if motif.example in motif.words:
        return f"{motif.name} ({motif.words})"
    return f"{motif.name} ({motif.words}, as in {motif.example})"


def evidence_sentence(evidence: Evidence) -> str:
    """A piece of evidence with its viewpoint and notation, as the terminal and JSON have it."""
    labels = "; ".join(evidence.classes) or "no label"
    if evidence.viewpoint == SHARED_WORDS:
        return f"Shares its words with {evidence.title} ({evidence.tune}): {labels}."
    if evidence.tune:
        return f"Is {evidence.similarity:.0%} like {evidence.title} ({evidence.tune}): {labels}."
    if not evidence.counts:
        return evidence.remark
    inside, size, outside, others = evidence.counts
    if evidence.rival:
        shares = f"{inside} of {size} in {labels} and {outside} of {others} in {evidence.rival}"
        return f"Has {_motif(evidence)}, like {shares}."
    shares = f"{inside} of its other {size} tunes and in {outside} of {others} elsewhere"
    return f"Breaks a rule: {labels} avoids {_motif(evidence)}, found in {shares}."


def _share(count: int, size: int) -> str:
    return f"{count:,} of {size:,} ({percent(count / max(size, 1))})"


def evidence_words(evidence: Evidence, durations: Sequence[Fraction]) -> str:
    """A piece of evidence for a reader who knows no viewpoints, given its motif's `durations`."""
    labels = "; ".join(evidence.classes) or "no label"
    if evidence.viewpoint == SHARED_WORDS:
        return f"It shares its words with {evidence.title}, labelled {labels}."
    if evidence.tune:
        return f"It is {evidence.similarity:.0%} like {evidence.title}, labelled {labels}."
    if not evidence.counts:
        return evidence.remark
    if evidence.viewpoint == TRAIT:
        words = "has " + evidence.pattern[0].replace("≥", "of at least").replace("≤", "of at most")
    else:
        values = f"{note_values(durations)} (at any speed)" if durations else ""
        words = Pattern.of(evidence.viewpoint, evidence.pattern).habit(values)
    inside, outside = _share(*evidence.counts[:2]), _share(*evidence.counts[2:])
    if evidence.rival:
        shares = f"{inside} in {labels}, against {outside} in {evidence.rival}"
        return f"It {words}. Of the tunes that the model has seen, so do {shares}."
    shares = f"{inside}, and elsewhere in {outside}"
    return f"It {words}, which {labels} avoids. Among its other tunes that is so in {shares}."

"""What speaks for or against a label, each in a sentence."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from tunesift.errors import UsageError
from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.melody.viewpoints import pattern_text, stored_pattern, viewpoint_named
from tunesift.model.results.suspects import TRAIT, MotifEvidence, Neighbour, RuleEvidence
from tunesift.prose.motifs import motif_words
from tunesift.prose.words import percent


def _motif(viewpoint: str, pattern: Pattern) -> str:
    if viewpoint == TRAIT:
        return pattern[0]
    if viewpoint in ("metre", "key"):
        return f"the {viewpoint} {pattern[0]}"
    return f"{viewpoint} {pattern_text(pattern)} ({viewpoint_named(viewpoint).example(pattern)})"


def motif_sentence(motif: MotifEvidence, favoured: str, other: str) -> str:
    return (
        f"Has {_motif(motif.viewpoint, motif.pattern)}, like {motif.in_favoured} of "
        f"{motif.favoured_size} in {favoured} and "
        f"{motif.in_other} of {motif.other_size} in {other}."
    )


def rule_sentence(rule: RuleEvidence) -> str:
    finding = rule.finding
    return (
        f"Breaks a rule: {finding.class_label} avoids "
        f"{_motif(finding.viewpoint, finding.pattern)}, "
        f"found in {rule.others} of its other {finding.class_size - 1} tunes and in "
        f"{finding.in_background} of {finding.background_size} elsewhere."
    )


def neighbour_sentence(other: Neighbour) -> str:
    labels = "; ".join(other.labels) or "no label"
    return f"Is {other.similarity:.0%} like {other.title} ({other.id}): {labels}."


# The three sorts of sentence above, with their names in groups.
_NAMES_IN = (
    re.compile(r"Has .*, like \d+ of \d+ in (.*) and \d+ of \d+ in (.*)\."),
    re.compile(r"Breaks a rule: (.*) avoids .*"),
    re.compile(r"Is \d+% like .* \([a-z0-9-]+\): (.*)\."),
)


_MOTIF = re.compile(r"(?:the (metre|key) (\S+)|([a-z+ -]+) (\[[^\]]*\]) \(.*\))")
_COMPARED = re.compile(r"Has (.*?), like (\d+) of (\d+) in (.*) and (\d+) of (\d+) in (.*)\.")
_BROKEN = re.compile(
    r"Breaks a rule: (.*) avoids (.*), found in (\d+) of its other (\d+) tunes and in (\d+) of "
    r"(\d+) elsewhere\."
)


class Retold(NamedTuple):
    """`motif` is the one that the sentence is about, if it lies in some of the tune's notes."""

    sentence: str
    motif: tuple[str, Pattern] | None = None


Durations = Callable[[str, Pattern], Sequence[Fraction]]


def _retold_motif(text: str, durations_of: Durations) -> Retold:
    if not (found := _MOTIF.fullmatch(text)):
        return Retold(text.replace("≥", "of at least").replace("≤", "of at most"))
    viewpoint = found[1] or found[3]
    pattern = (found[2],) if found[1] else stored_pattern(found[4])
    is_everywhere = {*viewpoint.partition(" ")[0].split("+")} <= {"metre", "key"}
    words = motif_words(viewpoint, pattern, durations_of(viewpoint, pattern))
    return Retold(words, None if is_everywhere else (viewpoint, pattern))


def _share(count: str, size: str) -> str:
    return f"{int(count):,} of {int(size):,} ({percent(int(count) / max(int(size), 1))})"


def retold(sentence: str, durations_of: Durations) -> Retold:
    """A stored sentence of evidence for a reader who knows no viewpoints. `durations_of` gives
    those of a motif in the tune."""
    with suppress(UsageError, ValueError):  # It may have been edited.
        if found := _COMPARED.fullmatch(sentence):
            words, motif = _retold_motif(found[1], durations_of)
            first, second = (f"{_share(found[n], found[n + 1])} in {found[n + 2]}" for n in (2, 5))
            seen = f"Of the tunes that the model has seen, so do {first}, against {second}"
            return Retold(f"It has {words}. {seen}.", motif)
        if found := _BROKEN.fullmatch(sentence):
            words, motif = _retold_motif(found[2], durations_of)
            text = f"It has {words}, which {found[1]} avoids. Among its other tunes that is so in"
            shares = f"{_share(found[3], found[4])}, and elsewhere in {_share(found[5], found[6])}"
            return Retold(f"{text} {shares}.", motif)
    return Retold(re.sub(r"^Is (\d+% like .*) \([a-z0-9-]+\): ", r"It is \1, labelled ", sentence))


def renamed_labels(text: str, renames: Mapping[str, str]) -> str:
    return renames.get(text) or "; ".join(renames.get(name, name) for name in text.split("; "))


def renamed_evidence(sentence: str, renames: Mapping[str, str]) -> str:
    for match in filter(None, [form.fullmatch(sentence) for form in _NAMES_IN]):
        for group in range(len(match.groups()), 0, -1):
            start, stop = match.span(group)
            sentence = sentence[:start] + renamed_labels(match[group], renames) + sentence[stop:]
    return sentence


def retitled_evidence(sentence: str, titles: Mapping[str, str]) -> str:
    """`titles` maps each earlier "title (id)" to the present one."""
    match = re.fullmatch(r"(Is \d+% like )(.* \([a-z0-9-]+\))(: .*)", sentence)
    return match[1] + titles.get(match[2], match[2]) + match[3] if match else sentence

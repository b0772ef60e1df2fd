"""What speaks for or against a label, each in a sentence."""

import re
from collections.abc import Mapping

from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.melody.viewpoints import pattern_text, viewpoint_named
from tunesift.model.results.suspects import TRAIT, MotifEvidence, Neighbour, RuleEvidence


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

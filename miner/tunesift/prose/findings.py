"""Sentences that say what a finding and its caveats mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Protocol

from tunesift.errors import Message, TunesiftError
from tunesift.model.labels.subset import CLASS, Subset, in_subset
from tunesift.model.melody.pattern import OPENING_NOTE, Pattern
from tunesift.model.melody.viewpoint import (
    A_TONIC,
    END,
    PHRASE_END,
    PHRASE_START,
    START,
    WORD_END,
    WORD_START,
)
from tunesift.model.melody.viewpoints import VIEWPOINTS, viewpoint_named
from tunesift.model.questions.tunes import LENGTH, SOURCE, SOURCE_FILE
from tunesift.model.results import claim
from tunesift.model.results.claim import UNEVEN
from tunesift.model.results.finding import (
    AVOIDS,
    CONTROL,
    LEFT_OUT,
    LESS_OFTEN,
    PHRASING,
    TOO_FEW,
    VARIANTS,
    Cause,
    ComparedDimension,
    Confounded,
    Finding,
    Run,
)
from tunesift.prose.words import class_name, listed, percent

# Only findings that need a new run have the last two.
_CAVEATS = {
    UNEVEN: "The other classes are far from alike in this, so it says more about one of them than "
    "about this one.",
    LENGTH: "Among tunes of similar length the difference is no longer clear. Short tunes lack "
    "most motifs, and long ones have them.",
    VARIANTS: "With near-identical melodies counted once, the difference is no longer clear.",
}
_COINCIDES = "{0}, wholly or nearly, with "
# Why little can be told of a class, and how to go on.
_CAUSES = {
    SOURCE: _COINCIDES + "a file format, and formats differ in how they write ornaments, repeats "
    "and rhythm. Add other tunes in the same format, or give {--ignore:source} and report that the "
    "differences may be the format's.",
    PHRASING: _COINCIDES + "whether phrases are marked or inferred, and the two differ. Give "
    "{--ignore:source} to compare them all the same, and report that the differences may be the "
    "marks'.",
    LENGTH: _COINCIDES + "a length of tune, and longer tunes have more of every motif. Give "
    "{--ignore:length} to compare them all the same, and report that the differences may be due to "
    "length.",
    VARIANTS: _COINCIDES + "one or two tune families. Give {--family:none} to count every tune, "
    "and report that they are not independent.",
    CONTROL: _COINCIDES + "classes of {1}. Leave out {--control:{1}} to compare them all "
    "the same, and report that the differences may belong to the {1}.",
    LEFT_OUT: "in a viewpoint or trait, all or most of those tunes are left out, since they lack "
    "what it needs. Use another for them.",
    TOO_FEW: "the test needs three tunes in a class, and three outside it. Add more tunes.",
}
_PLACES = {
    "": "occurs in",
    START: "opens",
    END: "closes",
    PHRASE_START: "opens a phrase in",
    PHRASE_END: "closes a phrase in",
    WORD_START: "opens a word in",
    WORD_END: "closes a word in",
}
_ANCHOR_NAMES = {
    START: "'Tune start'",
    END: "'Tune end'",
    PHRASE_START: "'Phrase start'",
    PHRASE_END: "'Phrase end'",
    WORD_START: "'Word start'",
    WORD_END: "'Word end'",
    OPENING_NOTE: "'Opening note'",
}
_CLASSES_NAMED = 4
EARLIER_TEST = (
    "These findings come from an earlier test, which took variants of one tune for separate "
    "evidence, and may have checked confounders too loosely. They need a new run: tunesift rerun."
)
EXCERPT = (
    "This file is an excerpt, with some of a collection's tunes and some of its findings. Those "
    "were made in the whole collection, and their figures are those of the whole."
)
_NOTES = {
    claim.CONFOUNDED_WITH: "The class coincides, wholly or nearly, with its {0}. So this is a "
    "difference of the class or of the {0}, and these tunes cannot tell which.",
    claim.RESTS_ON: "This rests on one {}: {}. Without that group, the difference is no longer "
    "clear.",
    claim.ONLY_COMPARABLE: "This holds only among comparable tunes. Over all tunes the figures do "
    "not point this way, since the class differs from the rest in what the test allows for.",
    claim.LEAD: "This passed a lower threshold, at which a small share of findings is false. "
    "Check it in other tunes before you rely on it.",
    claim.NEEDS_NEW_RUN: EARLIER_TEST,
    claim.EXCERPTED: EXCERPT,
}


def verb(verdict: str) -> str:
    return "less often has" if verdict == LESS_OFTEN else verdict


def headline(finding: Finding) -> str:
    motif = f"{finding.viewpoint} {finding.notation}"
    subject = subject_of(finding.class_label, finding.confounded_with)
    return in_subset(f"{subject} {verb(finding.verdict)} {motif}", finding.subset)


def compared_classes(run: ComparedDimension) -> str:
    named = (class_name(run.dimension, c.label) for c in run.question.subset.chosen(CLASS))
    return next(named, f"each {run.dimension}")


def table_title(run: Run, verdict: str) -> str:
    return f"{compared_classes(run)} {'has less often' if verdict == LESS_OFTEN else verdict}"


def odds_text(ratio: float | None, low: float | None, high: float | None) -> str:
    if ratio is None or low is None or high is None:
        return ""
    return "{} ({}–{})".format(*map(_odds, (ratio, low, high)))


def _odds(n: float) -> str:
    if n < 0.1:
        return f"{Decimal(f'{n:.2g}'):f}"
    return f"{n:.0f}" if n >= 10 else f"{n:.1f}" if n >= 2 else f"{n:.2f}"


def rival_words(rival: str) -> str:
    return "book or folder" if rival in (SOURCE, SOURCE_FILE) else rival


def caveat_sentence(caveat: str, mainly_against: str | None = None) -> str:
    """What a caveat means. One that is not listed above is a rival or a control."""
    if caveat == UNEVEN and mainly_against:
        return (
            f"The difference is mainly against {mainly_against}. Without those tunes it is no "
            "longer clear, so it may be their habit and not this class's."
        )
    name = rival_words(caveat)
    return _CAVEATS.get(
        caveat,
        f"Among tunes of the same {name} the difference is no longer clear, so it may belong to "
        f"the {name}.",
    )


class Remarked(Protocol):
    """A finding, or one class's result of `find`."""

    @property
    def notes(self) -> Sequence[str]: ...
    @property
    def caveats(self) -> Sequence[str]: ...
    @property
    def mainly_against(self) -> str | None: ...


def remarks(finding: Remarked) -> list[str]:
    """A finding's notes and caveats, as a table's cell has them."""
    against = f" (mainly against {finding.mainly_against})" if finding.mainly_against else ""
    caveats = (f"caveat: {name}{against * (name == UNEVEN)}" for name in finding.caveats)
    return [*finding.notes, *caveats]


def holding_sentence(rivals: Sequence[str]) -> str:
    within = " and within each ".join(map(rival_words, rivals))
    return f"It holds within each {within} too." if rivals else ""


def subject_of(class_label: str, confounded_with: Sequence[str]) -> str:
    """Whose habit a finding is, as in "Jig or its source"."""
    return " or its ".join([class_label, *confounded_with])


def note_sentence(note: Message) -> str:
    fields = map(str, note.fields)
    is_rival = note.kind == claim.CONFOUNDED_WITH
    return _NOTES[note.kind].format(*(map(rival_words, fields) if is_rival else fields))


def confounded_sentences(dimension: str, confounded: Iterable[Confounded]) -> list[str]:
    """Why little can be told of these classes: a sentence for each cause, with the way to go on."""
    labels: dict[Cause, list[str]] = defaultdict(list)
    for entry in sorted(confounded, key=lambda entry: -entry.class_size):
        labels[entry.cause].append(entry.class_label)
    sentences: list[str] = []
    for cause, names in labels.items():
        if names[_CLASSES_NAMED + 1 :]:
            names[_CLASSES_NAMED:] = [f"{len(names) - _CLASSES_NAMED:,} smaller classes"]
        coincides = "they coincide" if names[1:] else "it coincides"
        why = Message(_CAUSES[cause.kind], coincides, cause.control)
        text = "Little or nothing can be told of the {} {}: {}"
        sentences.append(Message(text, dimension, listed(names), why))
    return sentences


def viewpoint_sentence(name: str) -> str:
    view = viewpoint_named(name)
    parts = (VIEWPOINTS[part.bare_name] for part in view.parts or [view] if not view.is_mixed)
    each = "phrase" if view.is_per_phrase else "note"
    meanings = " ".join(f"{part.name}, of each {each}: {part.meaning}" for part in parts)
    if view.is_mixed:
        meanings = "Each step of a mixed motif fixes some features of a note, and * fixes none."
    if view.tonic:
        meanings += " The tonic is the tune's last note."
    if view.at in (START, END):
        meanings += f" A motif counts only where it {_PLACES[view.at]} the tune."
    elif view.at:
        meanings += f" A motif counts only where it {_PLACES[view.at].removesuffix(' in')}."
    return meanings


def lacking_sentence(viewpoint: str, tunes: str, needs: Sequence[str] = ()) -> str:
    """`needs` are those of a mixed motif, whose viewpoint has none."""
    needs = needs or viewpoint_named(viewpoint).needs
    advice = Message("; give {--tonic:final}, or add a sheet with a column headed tonic")
    text = "{} needs {}, which no {} has{}"
    return Message(text, viewpoint, " and ".join(needs), tunes, advice if A_TONIC in needs else "")


def finding_sentence(finding: Finding) -> str:
    view = finding.motif.view
    words = replace(finding.motif, at="").words
    count = f"{'only ' if finding.verdict == AVOIDS else ''}{finding.in_class:,}"
    sentence = (
        f"This {view.name_anywhere} motif ({words}) {_PLACES[view.at]} "
        f"{count if finding.in_class else 'none'} of the {finding.class_size:,} tunes of "
        f"{finding.class_label} ({percent(finding.class_rate)}), and "
        f"{'' if view.at in (START, END) else 'in '}{finding.in_background:,} of the other "
        f"{finding.background_size:,} ({percent(finding.background_rate)})."
    )
    return f"{sentence} The comparison is {finding.subset}." if finding.subset else sentence


def quoted_name(name: str) -> str:
    return "'" + name.replace("'", "\\'") + "'"


def subset_condition(subset: Subset) -> str:
    return f" and ('in subset' value \"{subset.key}\")" if subset else ""


def definition(finding: Finding, subset: Subset) -> str:
    """The finding's concept in Manchester syntax, with the labels that Protégé shows."""
    events = (
        [_ANCHOR_NAMES[c] if isinstance(c, str) else f"'{' '.join(c)}'" for c in event] or ["Event"]
        for event in finding.motif.events
    )
    *leading, chain = (f"({' and '.join(own)})" if own[1:] else own[0] for own in events)
    for event in reversed(leading):
        chain = f"({event} and (next some {chain}))"
    motif = f"(contains some ('has event' some {chain}))"
    return f"{quoted_name(finding.class_label)} and {motif}{subset_condition(subset)}"


def result_in_words(name: str) -> str:
    """A result's name, such as `Jig avoids interval [+12]`, with its motif in words."""
    if found := re.fullmatch(r"(.*? )(\S+(?: from final)?(?: at \S+)?) \[(\S.*)\]", name):
        with suppress(TunesiftError, KeyError, ValueError):
            return f"{found[1].rstrip()}: {Pattern.of(found[2], found[3].split(',')).words}"
    return name

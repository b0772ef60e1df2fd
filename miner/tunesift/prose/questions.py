"""Stored questions in words."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tunesift.model.labels.subset import AGAINST, CLASS
from tunesift.model.melody.motif_words import PLACES
from tunesift.model.melody.viewpoint import END, PHRASE_END, PHRASE_START, START, name_and_position
from tunesift.model.questions.question import Question, flag_of
from tunesift.model.questions.tunes import Comparison
from tunesift.model.results.analysis import Analysis
from tunesift.prose.words import class_name, listed
from tunesift.support.arguments import as_names

SUPERSEDED = "superseded"
_OTHER_QUESTIONS = {
    "doubtful labels": "Which tunes may have the wrong {}?",
    "tune families": "Which tunes are variants of each other?",
    "outliers": "Which recordings stand out within their {}?",
}
_MOTIFS_AT = {"openings": {START, PHRASE_START}, "endings": {END, PHRASE_END}}
_DETAILS = {
    "viewpoint": "in {}",
    "at": "at the {}",
    "control": "within each {}",
    "trait": "only {}",
    "ignore": "across each {}",
}
_VIEWPOINTS = {
    "interval": "intervals",
    "duration-ratio": "rhythm",
    "duration": "note values",
    "scale-degree": "scale degrees",
    "metric-position": "places in the bar",
    "mixed": "mixed features",
    "step-leap": "steps and leaps",
    "duration-contour": "longer and shorter",
    "phrase-place": "places in the phrase",
}


def options_in_words(question: Question, *, besides: Collection[str]) -> list[str]:
    """Each option of a question that is not at its default, as in "max length 8"."""
    named = {
        flag_of(name)[2:].replace("-", " "): listed(value) if isinstance(value, tuple) else value
        for name, value in question.changed.items()
        if name not in besides and name in question.stored
    }
    return [f"{name} {'no' if value is False else value}" for name, value in named.items()]


def question_title(question: Question) -> str:
    """A question's title, as in "Motifs by genre (control place; at end)"."""
    by = listed(as_names(question.values.get("by")))
    details = options_in_words(question, besides=["by"])
    if isinstance(question, Comparison) and question.subset:
        details.append(str(question.subset))
    title = question.topic.capitalize() + (by and f" by {by}")
    return f"{title} ({'; '.join(details)})" if details else title


def sought(question: Question) -> str:
    """What a question about motifs looks for: openings, endings or just motifs."""
    places = {*as_names(question.values.get("at"))}
    return next((name for name, ends in _MOTIFS_AT.items() if places and places <= ends), "motifs")


def plain_question(question: Question) -> str:
    """A question as it would be spoken, as in "What sets each genre apart?"."""
    by = listed(as_names(question.values.get("by"))) or "class"
    if not isinstance(question, Comparison):
        return _OTHER_QUESTIONS.get(question.topic, question.topic.capitalize()).format(by)
    own, other = (
        [class_name(c.dimension, c.label) for c in question.subset.chosen(role)]
        for role in (CLASS, AGAINST)
    )
    subject, rest = "".join(own) or f"each {by}", "".join(other) or "the rest"
    if question.topic == "traits":
        return f"In which traits does {subject} differ from {rest}?"
    if question.topic == "portraits":
        return f"How does {subject} differ from {rest}?" if other else f"What sets {subject} apart?"
    beside = f", beside {rest}" if other else ""
    return f"Which {sought(question)} does {subject} favour or avoid{beside}?"


def question_details(question: Question) -> str:
    """What `plain_question` leaves unsaid, as in "within each place; where tribe is Ute"."""
    values, details = question.changed, []
    for name, form in _DETAILS.items():
        if name in question.stored and (own := as_names(values.get(name))):
            plain = [viewpoint_title(word).lower() for word in own] if name == "viewpoint" else own
            details.append(form.format(listed(plain)))
    details += options_in_words(question, besides=["by", *_DETAILS])
    if isinstance(question, Comparison):
        subset = question.subset
        narrowing = tuple(own for own in subset.choices if own.role not in (CLASS, AGAINST))
        details.append(str(replace(subset, choices=narrowing)))
    return "; ".join(filter(None, details))


def viewpoint_title(name: str) -> str:
    """A viewpoint as a musician would call it, as in "Rhythm at the end of a phrase"."""
    anywhere, at = name_and_position(name)
    bare, _, tonic = anywhere.partition(" ")
    parts = (_VIEWPOINTS.get(own, own.replace("-", " ")) for own in bare.split("+"))
    words = [" with ".join(parts), tonic and "from the last note", PLACES.get(at, "")]
    return " ".join(filter(None, words)).capitalize()


def question_state(runs: Sequence[Analysis]) -> str:
    """Whether a question's runs are current, and whether a later question has answered the same."""
    states = [run.state for run in runs if run.state != "current"]
    if not states and all(run.is_superseded for run in runs):
        return SUPERSEDED
    return states[0] if states else "current"

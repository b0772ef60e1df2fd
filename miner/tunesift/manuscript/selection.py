"""Which stored answers a paper has, and which of their classes and findings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from re import split
from typing import NamedTuple

from tunesift.errors import InputError, Message, unknown
from tunesift.manuscript.marks import Mark, of_entry, of_finding, of_trait
from tunesift.model.labels.natural_order import in_natural_order
from tunesift.model.labels.subset import in_subset
from tunesift.model.names import slug
from tunesift.model.results.analysis import FINDINGS, PORTRAITS, TRAITS, Analysis
from tunesift.model.results.finding import ComparedDimension, Run
from tunesift.model.results.portrait import Portrait, PortraitRun
from tunesift.model.results.trait_finding import TraitRun
from tunesift.pages.content import ClassEntry
from tunesift.pages.portraits import leading
from tunesift.pages.site import Site
from tunesift.prose.analyses import named_together
from tunesift.prose.findings import compared_classes
from tunesift.prose.paper import traits_title
from tunesift.prose.portraits import portraits_title
from tunesift.prose.questions import sought

MOST_CLASSES = 12


class Wishes(NamedTuple):
    """`concepts` has what the user typed, by the end of its public IRI."""

    questions: Sequence[str]
    concepts: Mapping[str, str]
    classes: Sequence[str]
    top: int


class ClassAnswer(NamedTuple):
    """The `marks` that are shown of a class, and how many `more` it has."""

    tune_class: ClassEntry
    marks: list[Mark]
    portrait: Portrait | None = None
    more: int = 0


class Comparison(NamedTuple):
    """One question's answer about one dimension. Motifs have a run for each viewpoint. `others`
    are the classes that have an answer too, and are not shown. If the rows were picked one by one,
    they are `picked_from` so many."""

    runs: Sequence[ComparedDimension]
    classes: list[ClassAnswer]
    others: int = 0
    picked_from: int = 0

    @property
    def run(self) -> ComparedDimension:
        return self.runs[0]

    @property
    def title(self) -> str:
        if isinstance(run := self.run, PortraitRun):
            return portraits_title(run)
        if isinstance(run, TraitRun):
            return traits_title(run)
        motifs = (
            f"{sought(run.question).capitalize()} that {compared_classes(run)} favours or avoids"
        )
        return in_subset(motifs, run.question.subset)


class Answers(NamedTuple):
    """`others` compare no classes, as a search for suspects does not."""

    comparisons: list[Comparison]
    others: list[Analysis]


def selected(site: Site, wishes: Wishes, kb: Path) -> Answers:
    collection = site.collection
    asked = [own for name in wishes.questions for own in _stored(site, name, kb)]
    ids = [*dict.fromkeys(own.question.id for own in asked)]
    every = list(_comparisons(site))
    if not (ids or wishes.concepts):
        ids = _usual(collection.analyses, kb)
    _refuse_unknown(every, wishes, kb)
    every.sort(key=lambda own: [*ids, own.run.question.id].index(own.run.question.id))
    # A portrait's entry may have the concept of a finding, which is then shown once.
    listed = (c for own in every if not isinstance(own.run, PortraitRun) for c in own.classes)
    found = {_name(m.concept) for own in listed for m in own.marks if not m.is_superseded}
    rest = wishes._replace(
        concepts={n: own for n, own in wishes.concepts.items() if n not in found}
    )
    narrowed = (
        _narrowed(
            own,
            rest if isinstance(own.run, PortraitRun) else wishes,
            is_asked=own.run.question.id in ids,
        )
        for own in every
    )
    comparisons = [own for own in narrowed if own]
    if not wishes.questions:
        comparisons.sort(key=lambda own: not any(answer.marks for answer in own.classes))
    others = [own for own in asked if own.kind not in (FINDINGS, TRAITS, PORTRAITS)]
    shown = {name for answer in comparisons for own in answer.classes for name in _names(own)}
    for name in (name for name in wishes.classes if slug(name) not in shown):
        known = {c.name for own in every for c, *_ in own.classes if own.run.question.id in ids}
        raise unknown("class with an answer named", name, known, kb)
    return Answers(comparisons, others)


def _names(answer: ClassAnswer) -> set[str]:
    return {slug(answer.tune_class.name), slug(answer.tune_class.full_name)}


def _stored(site: Site, name: str, kb: Path) -> list[Analysis]:
    if not (runs := site.collection.questions.get(name.strip().lower())):
        raise unknown("stored question", name, site.collection.questions, kb)
    return _current(runs, kb)


def _current(runs: list[Analysis], kb: Path) -> list[Analysis]:
    if outdated := [own for own in runs if own.is_outdated or own.needs_new_run]:
        text = "{} are outdated. Run {tunesift rerun:{}} first"
        raise InputError(Message(text, named_together(outdated), kb), kb)
    return runs


def _usual(analyses: Sequence[Analysis], kb: Path) -> list[str]:
    """The latest portraits or, if there are none, the latest findings and traits."""
    for kinds in ((PORTRAITS,), (FINDINGS, TRAITS)):
        if runs := [own for own in analyses if own.kind in kinds and not own.is_superseded]:
            return [*dict.fromkeys(own.question.id for own in _current(runs, kb))]
    text = "has nothing to write about. Run {tunesift portrait:{}} first, or give {--question}"
    raise InputError(Message(text, kb), kb)


def _name(concept: str) -> str:
    return split("[#/]", concept)[-1]


def _refuse_unknown(every: Sequence[Comparison], wishes: Wishes, kb: Path) -> None:
    marks = (mark for own in every for answer in own.classes for mark in answer.marks)
    known = {_name(mark.concept) for mark in marks if not mark.is_superseded}
    for name in (name for name in wishes.concepts if name not in known):
        raise unknown("finding", _name(wishes.concepts[name]), known, kb)


def _comparisons(site: Site) -> Iterator[Comparison]:
    """Every stored comparison, with all its classes and marks."""
    collection, content = site.collection, site.content
    for run, shown in site.portraits.of_run:
        yield Comparison(
            [run],
            [ClassAnswer(p.tune_class, [*map(of_entry, p.entries)], p.portrait) for p in shown],
        )
    found = [(e.run, of_finding(site, e)) for e in (*content.findings, *content.earlier_findings)]
    marks = [*found, *((own.page.run, of_trait(own)) for own in site.traits.every_entry)]
    groups: dict[tuple[str, str], dict[str, ComparedDimension]] = {}
    for own in (*collection.runs, *collection.earlier_runs, *collection.trait_runs):
        view = own.viewpoint if isinstance(own, Run) else ""
        groups.setdefault((own.question.id, own.dimension), {}).setdefault(view, own)
    for key, runs in groups.items():
        answers: dict[ClassEntry, ClassAnswer] = {}
        for mark in (mark for own, mark in marks if (own.question.id, own.dimension) == key):
            answers.setdefault(mark.tune_class, ClassAnswer(mark.tune_class, [])).marks.append(mark)
        largest = sorted(answers.values(), key=lambda own: -own.tune_class.size)
        yield Comparison([*runs.values()], largest)


def _narrowed(whole: Comparison, wishes: Wishes, *, is_asked: bool) -> Comparison | None:
    picked = (
        own._replace(
            marks=[
                m for m in own.marks if _name(m.concept) in wishes.concepts and not m.is_superseded
            ],
            portrait=None,
        )
        for own in whole.classes
    )
    answers = {own.tune_class: own for own in picked if own.marks}
    every = [*map(partial(_strongest, top=wishes.top), whole.classes)] if is_asked else []
    every = [own for own in every if own.marks or own.portrait]
    if names := {*map(slug, wishes.classes)}:
        wanted = [own for own in every if names & _names(own)]
    else:
        wanted = leading(every, lambda own: own.marks, MOST_CLASSES)
    for own in wanted:
        extra = answers[own.tune_class].marks if own.tune_class in answers else []
        answers[own.tune_class] = own._replace(marks=[*dict.fromkeys([*own.marks, *extra])])
    if not answers and (names or not is_asked):
        return None
    classes = sorted(answers.values(), key=lambda own: -own.tune_class.size)
    classes = in_natural_order(classes, lambda own: own.tune_class.name)
    others = sum(bool(own.marks) and own.tune_class not in answers for own in every)
    sound = sum(mark.is_sound for own in whole.classes for mark in own.marks)
    return Comparison(whole.runs, classes, others, 0 if is_asked else sound)


def _strongest(answer: ClassAnswer, top: int) -> ClassAnswer:
    """A portrait stays whole. Of findings, the strongest of each kind stay, without variants."""
    if answer.portrait:
        return answer
    sound, seen, kept = [own for own in answer.marks if own.is_sound], Counter[bool](), []
    for mark in (own for own in sound if not own.is_variant):
        seen[mark.is_commoner] += 1
        kept += [mark] * (seen[mark.is_commoner] <= top)
    kept.sort(key=lambda own: not own.is_commoner)
    return answer._replace(marks=kept, more=len(sound) - len(kept))

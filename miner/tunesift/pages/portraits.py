"""The portraits of a site, each entry with its picture and the findings that it stands for."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

from tunesift.model.labels.natural_order import in_natural_order
from tunesift.model.questions.tunes import PATTERN
from tunesift.model.results.portrait import Entry, Portrait, PortraitRun
from tunesift.pages.content import ClassEntry, Content, FileNames, FindingEntry
from tunesift.pages.motifs import Example, Examples
from tunesift.pages.trait_pages import TraitEntry, TraitPages

_ON_THE_FIRST_PAGE = 8  # Of each run.
_WORTH_A_WORD = 10  # Tunes, in a class of which nothing was found.
_NEARLY_ALL = 0.85  # Of its parent's tunes: such a class's portrait would say the same again.


@dataclass(eq=False)
class ShownEntry:
    """An entry of a portrait. `file` is that of its picture and sound, without their endings."""

    entry: Entry
    portrait: "ShownPortrait"
    file: str

    @cached_property
    def example(self) -> Example | None:
        own, motif = self.portrait, self.entry.motif
        dimension, is_inside = own.tune_class.dimension, self.entry.kind == PATTERN
        side = (
            tune
            for tune, classes in dimension.members.items()
            if (own.tune_class.number in classes) == is_inside
        )
        tunes = own.pages.content.collection.among(side, own.run.question.subset)
        return own.pages.examples.commonest(motif, tunes, is_inside=is_inside) if motif else None

    @property
    def has_notes(self) -> bool:
        return bool(self.entry.motif and not self.entry.motif.is_per_phrase)

    @property
    def findings(self) -> list[FindingEntry]:
        """The stored findings that it stands for, in its class or in a wider one."""
        motif = self.entry.motif
        names = {*self.entry.stands_for, *([motif.name] if motif else [])}
        return [
            own
            for own in self.portrait.tune_class.with_inherited
            if own.motif.name in names and own.finding.kind == self.entry.kind
            if own.subset == self.portrait.run.question.subset and not own.finding.caveats
        ]

    @property
    def traits(self) -> list[TraitEntry]:
        own, subset = self.portrait, self.portrait.run.question.subset
        found = (t for c in own.tune_class.lineage for t in own.pages.traits.of_class.get(c, ()))
        return [
            t
            for t in found
            if not {t.finding.trait, t.finding.mark.name}.isdisjoint(self.entry.stands_for)
            if (t.finding.way > 0) == (self.entry.kind == PATTERN)
            if t.page.run.question.subset == subset and not t.finding.caveats
        ][:1]


@dataclass(eq=False)
class ShownPortrait:
    portrait: Portrait
    run: PortraitRun
    tune_class: ClassEntry
    pages: "PortraitPages"
    entries: list[ShownEntry]


class _OfClass(Protocol):
    @property
    def tune_class(self) -> ClassEntry: ...


OfClass = TypeVar("OfClass", bound=_OfClass)


def broadest(answers: list[OfClass]) -> list[OfClass]:
    """Answers about classes, the broadest first, without those that would say the same again."""
    classes = {own.tune_class for own in answers}

    def is_repeated(c: ClassEntry) -> bool:
        return any(above in classes and c.size >= _NEARLY_ALL * above.size for above in c.parents)

    kept = [own for own in answers if not is_repeated(own.tune_class)]
    kept = in_natural_order(kept, lambda own: own.tune_class.name)
    return sorted(kept, key=lambda own: own.tune_class.depth)


def leading(
    answers: list[OfClass], has_any: Callable[[OfClass], object], most: int
) -> list[OfClass]:
    """The broadest answers that say something and then, lest one seem forgotten, those of the
    classes that lie neither within those nor around them."""
    found = broadest([own for own in answers if has_any(own)])
    if not found:
        return broadest(answers)[:most]
    told = {wider for own in found for wider in own.tune_class.lineage}
    shown = {own.tune_class for own in found}
    blank = [
        own
        for own in answers
        if own.tune_class not in told and shown.isdisjoint(own.tune_class.lineage)
    ]
    tops = {own.tune_class for own in blank}
    blank = [
        own
        for own in blank
        if tops.isdisjoint(own.tune_class.lineage[1:]) and own.tune_class.size >= _WORTH_A_WORD
    ]
    return [*found, *broadest(blank)][:most]


class PortraitPages:
    """`of_class` has each class's latest portraits, and `of_run` those of every run. Runs that
    found nothing come last."""

    def __init__(self, content: Content, traits: TraitPages, examples: Examples) -> None:
        self.content, self.traits, self.examples = content, traits, examples
        self.of_class: dict[ClassEntry, list[ShownPortrait]] = defaultdict(list)
        name = FileNames()
        runs = content.collection.portrait_runs
        self.of_run = [(run, list(self._shown(run, name))) for run in runs]
        self.of_run.sort(key=lambda own: not any(shown.entries for shown in own[1]))

    def _shown(self, run: PortraitRun, name: FileNames) -> Iterator[ShownPortrait]:
        for portrait in run.portraits:
            if tune_class := self.content.by_iri.get((run.dimension, portrait.class_iri)):
                shown = ShownPortrait(portrait, run, tune_class, self, [])
                for rank, entry in enumerate(portrait.entries, 1):
                    file = name("portraits", f"{run.dimension} {tune_class.name} {rank}")
                    shown.entries.append(ShownEntry(entry, shown, file))
                if not run.is_superseded:
                    self.of_class[tune_class].append(shown)
                yield shown

    def entries(self) -> Iterator[ShownEntry]:
        return (entry for _, shown in self.of_run for own in shown for entry in own.entries)

    def leading(self, shown: list[ShownPortrait]) -> list[ShownPortrait]:
        """The few of a run's portraits that open the site."""
        return leading(shown, lambda own: own.entries, _ON_THE_FIRST_PAGE)

    def nearest(self, tune_class: ClassEntry) -> ShownPortrait | None:
        """The portrait of the narrowest wider class that has one."""
        found = (own for c in tune_class.lineage[1:] for own in self.of_class.get(c, ()))
        return next((own for own in found if own.entries and not own.run.question.subset), None)

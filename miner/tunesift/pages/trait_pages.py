"""The traits of a report: a page for each in each run, with its findings."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from tunesift.model.melody.traits import Value
from tunesift.model.results.trait_finding import TraitFinding, TraitRun
from tunesift.pages.content import ClassEntry, Content, FileNames
from tunesift.pages.distributions import Box, Histogram, box, histogram, sides
from tunesift.prose.trait_words import spread_text

_LARGE_CLASSES = 24
COMBINATIONS = "Combinations of traits"  # The name of no trait, since those have no capitals.


@dataclass(eq=False)
class TraitEntry:
    """A finding about a trait, with its page. `file` is its plot's, without the ending."""

    finding: TraitFinding
    tune_class: ClassEntry
    page: "TraitPage"
    file: str

    @property
    def anchor(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def link(self) -> str:
        return f"{self.page.page}.html#{self.anchor}"

    @property
    def histogram(self) -> Histogram:
        members = self.tune_class.dimension.members
        page, traits = self.page, self.page.content.music.traits
        values = page.values or page.compared(self.finding.values_in(traits))
        return histogram(self.finding, *sides(values, members, self.tune_class.number))


@dataclass(eq=False)
class TraitPage:
    """The page of one trait or, with no `values`, that of all the run's `COMBINATIONS`."""

    content: Content
    run: TraitRun
    trait: str
    page: str
    entries: list[TraitEntry] = field(default_factory=list)

    @cached_property
    def values(self) -> dict[str, Value]:
        """The trait's value in each tune that was compared."""
        return self.compared(self.content.music.traits.get(self.trait, {}))

    def compared(self, values: Mapping[str, Value]) -> dict[str, Value]:
        collection = self.content.collection
        members = next(d for d in collection.dimensions if d.name == self.run.dimension).members
        tunes = collection.among(members, self.run.question.subset)
        return {tune: values[tune] for tune in tunes if tune in values}

    @property
    def is_of_names(self) -> bool:
        return isinstance(next(iter(self.values.values()), ""), str)

    @property
    def spread(self) -> str:
        return spread_text(self.values.values())

    @cached_property
    def classes(self) -> list[tuple[ClassEntry, list[Value]]]:
        """The larger classes and those that the findings name, each with its tunes' values."""
        content, dimension, subset = self.content, self.run.dimension, self.run.question.subset
        others = [
            content.classes[dimension][n] for n in content.largest(dimension)[:_LARGE_CLASSES]
        ]
        others += content.named(dimension, subset)
        wanted = {c.number for c in others if not content.is_hollow(c, subset)}
        wanted |= {entry.tune_class.number for entry in self.entries}
        shown = (c for number, c in content.classes[dimension].items() if number in wanted)
        found = ((c, [self.values[t] for t in c.tunes if t in self.values]) for c in shown)
        return [(tune_class, values) for tune_class, values in found if values]

    def name_of(self, tune_class: ClassEntry) -> str:
        return self.content.name_in(tune_class, self.run.question.subset)

    @property
    def boxes(self) -> list[Box]:
        ways = {entry.tune_class: entry.finding.direction for entry in self.entries}
        everything = box("All tunes compared", 0, list(self.values.values()))
        depth = partial(self.content.depth_in, subset=self.run.question.subset)
        return [
            everything,
            *(box(self.name_of(c), depth(c), own, ways.get(c, "")) for c, own in self.classes),
        ]


class TraitPages:
    """A page for each trait of each run. `entries` are the latest findings for each trait, and
    `every_entry` has the superseded ones too."""

    def __init__(self, content: Content) -> None:
        name, collection = FileNames(), content.collection
        self.pages: list[TraitPage] = []
        self.entries: list[TraitEntry] = []
        self.every_entry: list[TraitEntry] = []
        self.of_class: dict[ClassEntry, list[TraitEntry]] = defaultdict(list)
        for run in collection.trait_runs:
            stem = f"{run.dimension} {run.question.subset.key[-6:]}"
            pages = {
                trait: TraitPage(content, run, trait, name("traits", f"{stem} {trait}"))
                for trait in content.music.traits
                if trait in run.traits
            }
            pages = {trait: page for trait, page in pages.items() if page.values}
            if any(finding.combined for finding in run.findings):
                page = name("traits", f"{stem} combinations")
                pages[COMBINATIONS] = TraitPage(content, run, COMBINATIONS, page)
            self.pages += pages.values()
            for finding in run.findings:
                if (trait := COMBINATIONS if finding.combined else finding.trait) not in pages:
                    continue
                tune_class = content.by_iri[finding.dimension, finding.class_iri]
                file = name("traits", f"{stem} {finding.class_label} {finding.trait} plot")
                entry = TraitEntry(finding, tune_class, pages[trait], file)
                entry.page.entries.append(entry)
                self.every_entry.append(entry)
                if not finding.is_superseded:
                    self.entries.append(entry)
                    self.of_class[tune_class].append(entry)

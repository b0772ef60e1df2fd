"""What a site is about, indexed for its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import chain, filterfalse
from urllib.parse import quote

from tunesift.model.labels.dimension import Dimension, class_sizes, specific_classes, tree_order
from tunesift.model.labels.fields import OF_CHANT, OF_MAKAM
from tunesift.model.labels.selection import cut_classes
from tunesift.model.labels.subset import AGAINST, WHERE, Subset
from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.names import file_stem, first_free, slug
from tunesift.model.results.finding import Finding, Run
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.pages.collection import Collection, Music
from tunesift.prose.words import class_name

_A_FAIR_CLASS = 10
_USUAL = (*OF_CHANT, *OF_MAKAM, "genre")


@dataclass(eq=False)
class ClassEntry:
    dimension: Dimension
    number: int
    page: str
    size: int
    depth: int = 0
    parents: list["ClassEntry"] = field(default_factory=list)
    children: list["ClassEntry"] = field(default_factory=list)
    findings: list["FindingEntry"] = field(default_factory=list)
    tunes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.dimension.classes[self.number].label

    @property
    def full_name(self) -> str:
        return class_name(self.dimension.name, self.name)

    @property
    def iri(self) -> str:
        return self.dimension.classes[self.number].iri

    @cached_property
    def lineage(self) -> list["ClassEntry"]:
        """Itself, and then the wider classes."""
        return list(dict.fromkeys([self, *(c for parent in self.parents for c in parent.lineage)]))

    @cached_property
    def sound_findings(self) -> list["FindingEntry"]:
        """Those in the whole collection that have no caveat."""
        return [own for own in self.findings if not (own.finding.caveats or own.finding.subset)]

    @property
    def with_inherited(self) -> list["FindingEntry"]:
        return [entry for c in self.lineage for entry in c.findings]


@dataclass(eq=False)
class FindingEntry:
    finding: Finding
    run: Run
    tune_class: ClassEntry
    page: str
    number: int
    variants: list["FindingEntry"] = field(default_factory=list)
    leader: "FindingEntry | None" = None

    @property
    def motif(self) -> Pattern:
        return self.finding.motif

    @property
    def subset(self) -> Subset:
        return self.run.question.subset

    @property
    def elsewhere(self) -> str:
        """Where the tunes are that its class is compared with."""
        dimension = self.tune_class.dimension
        for other in self.subset.chosen(AGAINST):
            classes = {n for tune in self.tune_class.tunes for n in dimension.members[tune]}
            overlaps = any(dimension.classes[number].iri == other.iri for number in classes)
            name = class_name(dimension.name, other.label)
            return f"in the rest of {name}" if overlaps else f"in {name}"
        return "elsewhere"

    @property
    def marking(self) -> str:
        """The end of an address that has a tune's page mark this finding's motif."""
        return "#" + quote(f"{self.finding.viewpoint}={self.finding.notation[1:-1]}", safe="=,+:/")

    def form(self, is_sharper: bool) -> Finding:
        return (is_sharper and self.finding.sharper) or self.finding

    def picture(self, is_sharper: bool = False) -> str:
        """The name of its example's notation and sound, without their endings."""
        return f"{self.page}.{'sharper' if is_sharper else 'motif'}"


@lru_cache(maxsize=2**18)
def _stem(wish: str) -> str:
    return file_stem(wish if re.fullmatch(r"[a-z0-9_-]{1,120}", wish) else slug(wish))


class FileNames:
    """Names that are safe in a link, and in a path on any system, whatever users have typed."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __call__(self, folder: str, wish: str) -> str:
        if (name := f"{folder}/{_stem(wish)}") in self._taken:
            name = first_free([name], self._taken.__contains__)
        self._taken.add(name)
        return name


class Content:
    """A collection's tunes, classes and findings, with their pages. Those have no ending here."""

    def __init__(self, collection: Collection, music: Music) -> None:
        self.collection, self.music = collection, music
        name = FileNames()
        self.tune_pages = {tune: name("tunes", tune) for tune in collection.tunes}
        self.classes: dict[str, dict[int, ClassEntry]] = {}
        self.roots: dict[str, list[ClassEntry]] = defaultdict(list)
        for dimension in collection.dimensions:
            self._add_classes(dimension, name)
        self.by_iri = {
            (d, c.iri): c for d, classes in self.classes.items() for c in classes.values()
        }
        self.findings = list(self._entries(collection.runs, name))
        self.earlier_findings = list(self._entries(collection.earlier_runs, name))
        for entry in self.findings:
            entry.tune_class.findings.append(entry)
        self._largest: dict[str, list[int]] = {}
        self._counts: dict[tuple[str, object, Subset], Counter[int]] = {}
        dimensions = {dimension.name: dimension for dimension in collection.dimensions}
        self._sides = cache(self._in_and_outside)
        self._cut = cache(lambda name, subset: cut_classes(dimensions[name], subset))

    def _entries(self, runs: Iterable[Run], name: FileNames) -> Iterator[FindingEntry]:
        """The findings of these runs, strongest first. An excerpt may lack one's class."""
        pairs = [
            (finding, run)
            for run in runs
            for finding in run.findings
            if (finding.dimension, finding.class_iri) in self.by_iri
        ]
        pairs.sort(key=lambda pair: (-pair[0].strength, pair[0].p))
        leaders: dict[object, FindingEntry] = {}
        for number, (finding, run) in enumerate(pairs):
            stem = re.split("[#/]", finding.concept)[-1].lower()[:100]
            page = name("findings", f"{stem}_{finding.question}" if finding.is_superseded else stem)
            tune_class = self.by_iri[finding.dimension, finding.class_iri]
            yield (entry := FindingEntry(finding, run, tune_class, page, number))
            leader = leaders.setdefault((id(run), finding.kind, finding.figure), entry)
            entry.leader = None if leader is entry else leader
            leader.variants += [entry] * (leader is not entry)

    def _add_classes(self, dimension: Dimension, name: FileNames) -> None:
        sizes = class_sizes(dimension)
        classes = self.classes[dimension.name] = {}
        trail: list[ClassEntry] = []
        for number, depth in tree_order(dimension):
            if not sizes[number]:
                continue
            if number not in classes:
                page = name("classes", f"{dimension.name} {dimension.classes[number].label}")
                classes[number] = ClassEntry(dimension, number, page, sizes[number], depth)
            trail[depth:] = [classes[number]]
            classes[number].parents += trail[-2:-1]
            (trail[-2].children if depth else self.roots[dimension.name]).append(classes[number])
        for tune in self.by_title:
            for number in dimension.members.get(tune, ()):
                classes[number].tunes.append(tune)

    @cached_property
    def family_pages(self) -> dict[str, str]:
        """Each family's page by its first tune, from the largest family to the smallest."""
        families, name = self.music.families.members, FileNames()
        largest = sorted(families, key=lambda first: -len(families[first]))
        return {first: name("families", first) for first in largest}

    def sides(
        self, entry: FindingEntry, form: Finding | None = None
    ) -> tuple[list[str], list[str]]:
        """The compared tunes with a finding's motif, or with that of another `form`: those in its
        class, and the others."""
        return self._sides(entry, form.motif if form else entry.motif)

    def _in_and_outside(self, entry: FindingEntry, motif: Pattern) -> tuple[list[str], list[str]]:
        members, is_inside = (
            entry.tune_class.dimension.members,
            {*entry.tune_class.tunes}.__contains__,
        )
        having = self.collection.among(
            filter(members.__contains__, self.music.having[motif]), entry.subset
        )
        return [*filter(is_inside, having)], [*filterfalse(is_inside, having)]

    @cached_property
    def findings_of(self) -> dict[tuple[str, str], list[FindingEntry]]:
        """For each tune and verdict, the findings without a caveat that it is an instance of."""
        found = defaultdict(list)
        for entry in (entry for entry in self.findings if not entry.finding.caveats):
            own = set(entry.tune_class.tunes).intersection(self.music.having[entry.motif])
            verdict = entry.finding.verdict
            for tune in self.collection.among(own, entry.subset):
                found[tune, verdict].append(entry)
        return dict(found)

    @cached_property
    def all_classes(self) -> list[ClassEntry]:
        return [c for classes in self.classes.values() for c in classes.values()]

    @cached_property
    def by_title(self) -> list[str]:
        tunes = self.collection.tunes
        return sorted(tunes, key=lambda tune: (tunes[tune].title.casefold().lstrip("\"'("), tune))

    @cached_property
    def comparable(self) -> list[str]:
        """The dimensions that have two classes large enough to be tested, the likeliest first."""

        def tested(dimension: Dimension, fewest: int) -> int:
            """How many tunes lie in a class that has so many, and as many outside it."""
            classes, size = self.classes[dimension.name], len(dimension.members)
            large = {n for n, own in classes.items() if fewest <= own.size <= size - fewest}
            sets = Counter(dimension.members.values())
            return sum(count for own, count in sets.items() if not large.isdisjoint(own))

        def promise(dimension: Dimension) -> tuple[bool, int]:
            share = tested(dimension, _A_FAIR_CLASS) / len(self.collection.tunes)
            usual = _USUAL.index(dimension.name) if dimension.name in _USUAL else len(_USUAL)
            return share < 0.5, usual if share >= 0.5 else -round(100 * share)

        usable = (own for own in self.collection.dimensions if tested(own, FEWEST_UNITS))
        return [own.name for own in sorted(usable, key=promise)]

    def largest(self, dimension: str) -> list[int]:
        """A dimension's classes, from large to small."""
        if dimension not in self._largest:
            classes = self.classes[dimension]
            self._largest[dimension] = sorted(classes, key=lambda number: -classes[number].size)
        return self._largest[dimension]

    def named(self, dimension: str, subset: Subset) -> list[ClassEntry]:
        """The classes that a subset keeps to, or sets its own against, unless an excerpt lacks
        their tunes."""
        keys = ((dimension, c.iri) for c in subset.choices if c.role in (AGAINST, WHERE))
        return [self.by_iri[key] for key in keys if key in self.by_iri]

    def is_hollow(self, tune_class: ClassEntry, subset: Subset) -> bool:
        """Whether a class's figures in a subset would only be those of narrower classes."""
        return tune_class.number in self._cut(tune_class.dimension.name, subset).hollow

    def depth_in(self, tune_class: ClassEntry, subset: Subset) -> int:
        """A class's depth without the hollow classes above it, which a subset's charts leave
        out."""
        dimension = tune_class.dimension
        hollow = self._cut(dimension.name, subset).hollow
        return max(
            tune_class.depth - len(dimension.classes[tune_class.number].ancestors & hollow), 0
        )

    def name_in(self, tune_class: ClassEntry, subset: Subset) -> str:
        """A class's name in a subset's figures, which says if they are of only a part of it."""
        is_part = tune_class.number in self._cut(tune_class.dimension.name, subset).part
        return f"Part of {tune_class.name}" if is_part else tune_class.name

    def labels_of(self, tune: str) -> list[ClassEntry]:
        """A tune's most specific classes, in all dimensions."""
        return [
            self.classes[dimension.name][number]
            for dimension in self.collection.dimensions
            for number in sorted(specific_classes(dimension, tune))
        ]

    def rate(self, tune_class: ClassEntry, motif: Pattern, subset: Subset) -> tuple[int, int]:
        """How many of a class's tunes in a subset have a motif, and of how many."""
        having = self._count(tune_class.dimension, motif, self.music.having[motif], subset)
        return having[tune_class.number], self.seen(tune_class, motif.views, subset)

    def seen(self, tune_class: ClassEntry, views: tuple[Viewpoint, ...], subset: Subset) -> int:
        """How many of a class's tunes in a subset have what some viewpoints need."""
        needs = tuple(sorted({need for view in views for need in view.needs}))
        size, unseen = (
            self._count(tune_class.dimension, key, tunes, subset)[tune_class.number]
            for key, tunes in (
                (None, self.collection.tunes),
                (needs, self.music.lacking(views)),
            )
        )
        return size - unseen

    def _count(
        self, dimension: Dimension, key: object, tunes: Iterable[str], subset: Subset
    ) -> Counter[int]:
        if (whole := (dimension.name, key, subset)) not in self._counts:
            memberships = map(dimension.members.get, self.collection.among(tunes, subset))
            self._counts[whole] = Counter(chain.from_iterable(filter(None, memberships)))
        return self._counts[whole]

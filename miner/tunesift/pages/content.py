"""What a report is about, indexed for its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from tunesift.model.labels.dimension import Dimension, class_sizes, tree_order
from tunesift.model.labels.subset import AGAINST, Subset
from tunesift.model.melody.traits import TraitValues
from tunesift.model.melody.viewpoint import Pattern
from tunesift.model.names import first_free, slug
from tunesift.model.results.alignment import Alignment
from tunesift.model.results.analysis import Analysis
from tunesift.model.results.evaluation import Evaluation
from tunesift.model.results.families import Families, Relative
from tunesift.model.results.finding import Finding, Run
from tunesift.model.results.suspects import Accuracy, StoredSuspect
from tunesift.model.results.traits import TraitRun
from tunesift.model.tune import Tune
from tunesift.pages.catalogues import Catalogue
from tunesift.prose.analyses import machine_notices

Motif = tuple[str, Pattern]


@dataclass(frozen=True)
class Collection:
    """Tunes are given by id. `having` lists each motif's tunes, and `lacking` those that each
    viewpoint cannot see. `links` has the outside pages of a tune, or of a class by its IRI.
    `kept` has the tunes of each run's subset, and `decided` those whose family a user decided."""

    title: str
    terms: str
    tunes: Mapping[str, Tune]
    dimensions: Sequence[Dimension]
    runs: Sequence[Run]
    having: Mapping[Motif, Sequence[str]]
    lacking: Mapping[str, frozenset[str]]
    neighbours: Mapping[str, Sequence[Relative]]
    families: Families
    decided: Set[str]
    align: Callable[[Sequence[str]], Alignment]
    suspects: Sequence[StoredSuspect]
    accuracies: Mapping[str, Accuracy]
    outdated: Sequence[Analysis]
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    recordings: int = 0
    catalogues: Sequence[Catalogue] = ()
    evaluations: Sequence[Evaluation] = ()
    kept: Mapping[Subset, Set[str]] = field(default_factory=dict)
    trait_runs: Sequence[TraitRun] = ()
    traits: TraitValues = field(default_factory=dict)

    @cached_property
    def is_excerpt(self) -> bool:
        traits = (finding for run in self.trait_runs for finding in run.findings)
        return any(run.is_excerpted for run in self.runs) or any(f.is_excerpted for f in traits)

    @cached_property
    def machine_notice(self) -> str:
        return "".join(machine_notices(tune.source for tune in self.tunes.values()))

    def among(self, tunes: Iterable[str], subset: Subset) -> list[str]:
        return list(filter(self.kept[subset].__contains__, tunes) if subset else tunes)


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
    def iri(self) -> str:
        return self.dimension.classes[self.number].iri


@dataclass(eq=False)
class FindingEntry:
    finding: Finding
    run: Run
    tune_class: ClassEntry
    page: str
    inside: list[str]

    @property
    def motif(self) -> Motif:
        return self.finding.viewpoint, self.finding.pattern

    @property
    def subset(self) -> Subset:
        return self.run.settings.subset


class FileNames:
    """Names that are safe in a path and a link, whatever a user has put in the file."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __call__(self, folder: str, wish: str) -> str:
        plain = wish if re.fullmatch(r"[a-z0-9_-]{1,120}", wish) else slug(wish)
        name = first_free([f"{folder}/{plain}"], self._taken.__contains__)
        self._taken.add(name)
        return name


class Content:
    """Pages are named without their ending."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        name = FileNames()
        self.tune_pages = {tune: name("tunes", tune) for tune in collection.tunes}
        families = collection.families.members
        largest = sorted(families, key=lambda first: -len(families[first]))
        self.family_pages = {first: name("families", first) for first in largest}
        self.classes: dict[str, dict[int, ClassEntry]] = {}
        self.roots: dict[str, list[ClassEntry]] = defaultdict(list)
        for dimension in collection.dimensions:
            self._add_classes(dimension, name)
        self.by_iri = {
            (d, c.iri): c for d, classes in self.classes.items() for c in classes.values()
        }
        self.findings: list[FindingEntry] = []
        self.findings_of: dict[str, list[FindingEntry]] = defaultdict(list)
        self.motif_files: dict[Motif, str] = {}
        pairs = ((finding, run) for run in collection.runs for finding in run.findings)
        for finding, run in sorted(pairs, key=lambda pair: (-pair[0].strength, pair[0].p)):
            # An excerpt may have none of the class's tunes.
            if not (tune_class := self.by_iri.get((finding.dimension, finding.class_iri))):
                continue
            motif = finding.viewpoint, finding.pattern
            members = tune_class.dimension.members
            having = collection.among(collection.having[motif], run.settings.subset)
            inside = [t for t in having if tune_class.number in members.get(t, ())]
            page = name("findings", re.split("[#/]", finding.concept)[-1].lower()[:120])
            entry = FindingEntry(finding, run, tune_class, page, inside)
            self.findings.append(entry)
            tune_class.findings.append(entry)
            for form in filter(None, (finding, finding.sharper)):
                if (shown := (form.viewpoint, form.pattern)) not in self.motif_files:
                    number = len(self.motif_files) + 1
                    self.motif_files[shown] = name("motifs", f"{slug(form.viewpoint)}-{number}")
            for tune in () if finding.caveats else inside:
                self.findings_of[tune].append(entry)
        self._largest: dict[str, list[int]] = {}
        self._counts: dict[tuple[str, object, Subset], Counter[int]] = {}

    def _add_classes(self, dimension: Dimension, name: FileNames) -> None:
        sizes = class_sizes(dimension)
        classes = self.classes[dimension.name] = {}
        trail: list[ClassEntry] = []
        for number, depth in tree_order(dimension):
            if not sizes[number]:
                continue
            if number not in classes:
                page = name("classes", slug(f"{dimension.name} {dimension.classes[number].label}"))
                classes[number] = ClassEntry(dimension, number, page, sizes[number], depth)
            trail[depth:] = [classes[number]]
            classes[number].parents += trail[-2:-1]
            (trail[-2].children if depth else self.roots[dimension.name]).append(classes[number])
        for tune in self.by_title:
            for number in dimension.members.get(tune, ()):
                classes[number].tunes.append(tune)

    @cached_property
    def by_title(self) -> list[str]:
        tunes = self.collection.tunes
        return sorted(tunes, key=lambda tune: (tunes[tune].title.casefold().lstrip("\"'("), tune))

    def largest(self, dimension: str) -> list[int]:
        """A dimension's classes, from large to small."""
        if dimension not in self._largest:
            classes = self.classes[dimension]
            self._largest[dimension] = sorted(classes, key=lambda number: -classes[number].size)
        return self._largest[dimension]

    def against(self, subset: Subset) -> list[ClassEntry]:
        """The class that a subset's was set against, unless an excerpt lacks its tunes."""
        keys = ((other.dimension, other.iri) for other in subset.chosen(AGAINST))
        return [self.by_iri[key] for key in keys if key in self.by_iri]

    def labels_of(self, tune: str) -> list[ClassEntry]:
        """A tune's most specific classes, in all dimensions."""
        found = []
        for dimension in self.collection.dimensions:
            own = dimension.members.get(tune, frozenset())
            specific = own.difference(*(dimension.classes[number].ancestors for number in own))
            found += [self.classes[dimension.name][number] for number in sorted(specific)]
        return found

    def rate(self, tune_class: ClassEntry, motif: Motif, subset: Subset) -> tuple[int, int]:
        """How many of a class's tunes in a subset have a motif, and of how many."""
        collection = self.collection
        having, unseen, size = (
            self._count(tune_class.dimension, key, tunes, subset)[tune_class.number]
            for key, tunes in (
                (motif, collection.having[motif]),
                (motif[0], collection.lacking[motif[0]]),
                (None, collection.tunes),
            )
        )
        return having, size - unseen

    def _count(
        self, dimension: Dimension, key: object, tunes: Iterable[str], subset: Subset
    ) -> Counter[int]:
        if (whole := (dimension.name, key, subset)) not in self._counts:
            memberships = map(dimension.members.get, self.collection.among(tunes, subset))
            self._counts[whole] = Counter(chain.from_iterable(filter(None, memberships)))
        return self._counts[whole]

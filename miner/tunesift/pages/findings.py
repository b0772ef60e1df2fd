"""What a finding's pages show: its motif's picture, its tunes and its places."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, islice, zip_longest

from tunesift.model.melody.pattern import Pattern
from tunesift.model.melody.viewpoints import viewpoint_named
from tunesift.model.results.finding import Finding
from tunesift.model.results.rates import FEWEST_UNITS
from tunesift.pages import figures
from tunesift.pages.content import ClassEntry, Content, FindingEntry
from tunesift.pages.motifs import Example, Examples
from tunesift.pages.places import Place
from tunesift.pages.scores import Score, excerpt
from tunesift.prose.findings import confounded_sentences
from tunesift.prose.words import counted, listed, percent


class FindingPages:
    def __init__(self, content: Content) -> None:
        self._content, self._collection = content, content.collection
        self.examples = Examples(
            lambda tune: content.music.melodies[tune], content.music.features, content.music.memo
        )
        self.example: Callable[[FindingEntry, bool], Example | None] = cache(self._example)

    def _example(self, entry: FindingEntry, is_sharper: bool) -> Example | None:
        form = entry.form(is_sharper)
        inside, outside = self._content.sides(entry, form)
        return self.examples.commonest(form.motif, inside or outside, is_inside=bool(inside))

    @staticmethod
    def has_notes(finding: Finding) -> bool:
        return not finding.motif.is_per_phrase

    def occurrences(self, tune: str, pattern: Pattern) -> list[range]:
        return self.examples.occurrences(pattern, tune)

    def excerpt(self, tune: str, motif: Pattern | None) -> Score:
        """A few bars of a tune: the motif's first occurrence, or else the opening."""
        found = self.occurrences(tune, motif) if motif else []
        return excerpt(
            self.examples.melody(tune),
            found[0] if found else range(1),
            chain(*found),
            self._content.music.memo,
        )

    def rates(self, entry: FindingEntry) -> list[figures.Rate]:
        return figures.chart_rates(self._content, entry)

    def from_each_class(self, entry: FindingEntry, tunes: Sequence[str], count: int) -> list[str]:
        """Some of these tunes, one from each class in turn, beginning with the class that has
        most."""
        by_class, members = defaultdict(list), entry.tune_class.dimension.members
        for tune in tunes:
            by_class[members[tune]].append(tune)
        groups = sorted(by_class.values(), key=len, reverse=True)
        return list(islice((t for row in zip_longest(*groups) for t in row if t), count))

    def places(self, dimension: str = "", entry: FindingEntry | None = None) -> list[Place]:
        """The classes that have coordinates; with a finding, coloured by its motif's rate."""
        places, content, positions = [], self._content, self._collection.positions
        for c in (c for c in content.classes.get(dimension, {}).values() if c.iri in positions):
            if not entry:
                places.append(Place(c, *positions[c.iri], c.size, figures.shade_colour(2), c.name))
            elif c is entry.tune_class or not content.is_hollow(c, entry.subset):
                rate = figures.rate_of(content, c, entry.motif, entry.subset)
                colour = figures.shade_colour(figures.shade_of(rate, entry.finding))
                if rate.size:
                    words = f"{rate.name} {percent(rate.share)}"
                    places.append(Place(c, *positions[c.iri], rate.size, colour, words))
        return places

    def untold(self, tune_class: ClassEntry | None = None) -> list[str]:
        """Sentences on why little can be told of this class, or else of any class."""
        sentences = (
            sentence
            for run in self._collection.runs
            if not tune_class or run.dimension == tune_class.dimension.name
            if not run.question.subset
            for sentence in confounded_sentences(
                run.dimension,
                [c for c in run.confounded if not tune_class or c.class_label == tune_class.name],
            )
        )
        return list(dict.fromkeys(sentences))

    def why_none(self, c: ClassEntry) -> tuple[str, bool]:
        """Why a class has no finding, unless `untold` or a withdrawal says so; and whether another
        search might give one."""
        name = c.dimension.name
        runs = [r for r in self._collection.runs if r.dimension == name and not r.question.subset]
        if not runs:
            return (
                f"This class has not been mined: no search by {name} covers the whole collection.",
                True,
            )
        rates = [
            self._content.seen(c, (viewpoint_named(run.viewpoint),), run.question.subset)
            for run in runs
        ]
        if all(seen == run.population for seen, run in zip(rates, runs, strict=True)):
            return (
                f"This class was not mined: it holds every tune that has a {name}, and so there is "
                "nothing to compare it with. The classes within it can be compared."
            ), False
        sizes = (min(n, run.population - n) for n, run in zip(rates, runs, strict=True))
        if max(sizes) < FEWEST_UNITS and all(run.question.is_corrected for run in runs):
            return (
                f"This class could not be tested: that takes {FEWEST_UNITS} tunes in it, and "
                f"{FEWEST_UNITS} outside it. Add tunes, or put it under a broader class."
            ), False
        kinds = {kind for run in runs for kind in run.question.kinds}
        sought = f", though only {min(kinds)}s were sought" if len(kinds) == 1 else ""
        return (
            f"It was mined in {listed([run.viewpoint for run in runs])}, and no motif sets it "
            f"apart{sought}. The fewer its tunes (here {counted(c.size, 'tune')}), the larger a "
            "difference must be to show. Another viewpoint, or its traits, may show one."
        ), True

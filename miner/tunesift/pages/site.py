"""The site: every file's name, and how to make it."""

import json
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from importlib.resources import files
from itertools import chain, islice, zip_longest
from urllib.parse import quote

from tunesift.model.melody.viewpoints import pattern_text, viewpoint_named
from tunesift.model.results.suspects import StoredSuspect
from tunesift.model.results.traits import TRAIT_COLUMNS
from tunesift.pages import figures
from tunesift.pages.content import ClassEntry, Collection, Content, FindingEntry, Motif
from tunesift.pages.engraving import engraved, glyph_script
from tunesift.pages.environment import templates
from tunesift.pages.motifs import Figure, figure_of
from tunesift.pages.scores import score_data
from tunesift.pages.traits import TraitEntry, TraitPage, TraitPages
from tunesift.prose import findings
from tunesift.tables import csv_text

_ASSETS = ("style.css", "score.js", "player.js", "page.js", "query.js")
_EXCERPTS = 4


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Site:
    """`files` maps each path to a function that gives its text, so a server makes only what is
    asked for. With `queries`, the named queries' texts, there is a query page too."""

    def __init__(self, collection: Collection, queries: Mapping[str, str] | None = None) -> None:
        self.collection = collection
        self.content = content = Content(collection)
        self.queries = queries
        self.viewpoints = sorted({run.viewpoint for run in collection.runs})
        self.figure = cache(self._figure)
        self.engraving = cache(self._engraving)
        assets = files("tunesift.pages") / "assets"
        self.files: dict[str, Callable[[], str]] = {
            **{f"assets/{name}": partial((assets / name).read_text, "utf-8") for name in _ASSETS},
            "assets/glyphs.js": glyph_script,
            "assets/tunes.js": self._tune_index,
            "tables/findings.csv": lambda: csv_text([e.finding.as_row() for e in content.findings]),
            "tables/groups.csv": self._groups_table,
            "tables/tunes.csv": self._tunes_table,
            "tables/classes.csv": self._classes_table,
            "tables/suspects.csv": self._suspects_table,
        }
        for name in ("index", "findings", "tunes", "suspects", *["query"] * bool(queries)):
            self.files[f"{name}.html"] = partial(self._render, f"{name}.html", root="")
        for motif_map in self.maps:
            self.files[motif_map.file] = partial(self._render, "map.svg", map=motif_map)
        for motif, name in content.motif_files.items():
            self.files[f"{name}.svg"] = partial(self._motif_svg, motif)
        for tune_class in (c for classes in content.classes.values() for c in classes.values()):
            self.files[f"{tune_class.page}.html"] = partial(
                self._render, "class.html", c=tune_class
            )
        for entry in content.findings:
            self.files[f"{entry.page}.html"] = partial(self._finding_page, entry)
            self.files[f"{entry.page}.svg"] = partial(self._chart, entry)
            self.files[f"{entry.page}.csv"] = partial(self._rates_table, entry)
        for tune, page in content.tune_pages.items():
            self.files[f"{page}.html"] = partial(
                self._render, "tune.html", tune=collection.tunes[tune]
            )
        for first, page in content.family_pages.items():
            self.files[f"{page}.html"] = partial(self._render, "family.html", first=first)
        if content.family_pages:
            self.files["families.html"] = partial(self._render, "families.html", root="")
        for catalogue in collection.catalogues:
            for ending in ("html", "svg"):
                self.files[f"{catalogue.page}.{ending}"] = partial(
                    self._render, f"catalogue.{ending}", catalogue=catalogue
                )
        self.doubts = {suspect.tune: suspect for suspect in collection.suspects}
        self.traits = TraitPages(content)
        if collection.trait_runs:
            self._add_traits()

    def _add_traits(self) -> None:
        def boxes(page: TraitPage) -> str:
            return self._render("boxes.svg", trait=page.trait, boxes=page.boxes)

        def plot(entry: TraitEntry) -> str:
            return self._render("histogram.svg", plot=entry.histogram)

        values, entries = self.collection.traits, self.traits.entries
        self.files["traits.html"] = partial(self._render, "traits.html", root="")
        self.files["tables/traits.csv"] = lambda: csv_text(
            [entry.finding.as_row() for entry in entries], TRAIT_COLUMNS
        )
        self.files["tables/tune-traits.csv"] = lambda: csv_text(
            [
                {"id": t} | {n: own.get(t) for n, own in values.items()}
                for t in self.collection.tunes
            ]
        )
        for page in self.traits.pages:
            self.files[f"{page.page}.html"] = partial(self._render, "trait.html", page=page)
            if not page.is_of_names:
                self.files[f"{page.page}.svg"] = partial(boxes, page)
        # An excerpt lacks the tunes that its findings' classes were compared with.
        for entry in (entry for entry in entries if not entry.finding.is_excerpted):
            self.files[f"{entry.file}.svg"] = partial(plot, entry)

    def _render(self, template: str, root: str = "../", **values: object) -> str:
        return (
            templates()
            .get_template(template)
            .render(
                site=self, content=self.content, collection=self.collection, root=root, **values
            )
        )

    @cached_property
    def maps(self) -> list[figures.MotifMap]:
        return list(figures.motif_maps(self.content))

    def _figure(self, motif: Motif) -> Figure | None:
        tunes = self.collection.having[motif]
        return figure_of(*motif, self.collection.tunes[tunes[0]].melody if tunes else None)

    def _engraving(self, motif: Motif) -> str | None:
        figure = self.figure(motif)
        return engraved(figure) if figure else None

    def _motif_svg(self, motif: Motif) -> str:
        if viewpoint_named(motif[0]).is_per_phrase:
            return self._render("phrases.svg", features=motif[1])
        return self.engraving(motif) or self._render("unengraved.svg")

    def score(self, tune: str, viewpoint: str | None = None) -> dict[str, object]:
        viewpoints = self.viewpoints if viewpoint is None else [viewpoint] * bool(viewpoint)
        return score_data(self.collection.tunes[tune].melody, viewpoints)

    def marking(self, motif: Motif) -> str:
        """The fragment that has a tune's page mark a motif."""
        return "#" + quote(f"{motif[0]}={pattern_text(motif[1])[1:-1]}", safe="=,+:/")

    def _finding_page(self, entry: FindingEntry) -> str:
        members, own = entry.tune_class.dimension.members, entry.tune_class.number
        by_class: dict[frozenset[int], list[str]] = {}
        for tune in self.collection.among(self.collection.having[entry.motif], entry.subset):
            if tune in members and own not in members[tune]:
                by_class.setdefault(members[tune], []).append(tune)
        # One from each class in turn, beginning with the class that has most.
        groups = sorted(by_class.values(), key=len, reverse=True)
        outside = list(islice((t for row in zip_longest(*groups) for t in row if t), 20))
        rates = figures.chart_rates(self.content, entry)
        return self._render(
            "finding.html", entry=entry, outside=outside, rates=rates, excerpts=_EXCERPTS
        )

    def _chart(self, entry: FindingEntry) -> str:
        return self._render(
            "chart.svg", entry=entry, rates=figures.chart_rates(self.content, entry)
        )

    def _rates_table(self, entry: FindingEntry) -> str:
        rates = figures.chart_rates(self.content, entry)
        return csv_text(
            [{"class": r.tune_class.name, "with_motif": r.count, "tunes": r.size} for r in rates]
        )

    def untold(self, tune_class: ClassEntry | None = None) -> list[str]:
        """Why little can be told of this class, or of any."""
        sentences = (
            findings.confounded_sentences(
                run.dimension,
                [c for c in run.confounded if not tune_class or c.class_label == tune_class.name],
            )
            for run in self.collection.runs
            if not tune_class or run.dimension == tune_class.dimension.name
            if not run.settings.subset
        )
        return list(dict.fromkeys(chain.from_iterable(sentences)))

    def _suspects_table(self) -> str:
        """To fill in, and give to `add`."""
        return csv_text(
            [
                {
                    "decision": "",
                    "id": s.tune,
                    "title": self.collection.tunes[s.tune].title,
                    **s._asdict(),
                }
                for s in self.collection.suspects
            ],
            ("decision", "id", "title", *StoredSuspect._fields),
        )

    def _groups_table(self) -> str:
        return csv_text(
            [
                {"concept": f.concept, "class": f.class_label, "pattern": f.notation}
                | {"control": table.control, "group": group.name, **group.counts()}
                for f in (entry.finding for entry in self.content.findings)
                for table in f.controls
                for group in table.groups
            ],
            ("concept", "class", "pattern", "control", "group"),
        )

    def _all_classes(self) -> list[ClassEntry]:
        return [c for classes in self.content.classes.values() for c in classes.values()]

    def _classes_table(self) -> str:
        return csv_text(
            [
                {
                    "dimension": c.dimension.name,
                    "class": c.name,
                    "parents": [p.name for p in c.parents],
                    "tunes": c.size,
                }
                for c in self._all_classes()
            ]
        )

    def _tunes_table(self) -> str:
        records = []
        for tune in self.collection.tunes.values():
            labels = self.content.labels_of(tune.id)
            names = {
                d: "; ".join(c.name for c in labels if c.dimension.name == d)
                for d in self.content.classes
            }
            own = {"id": tune.id, "title": tune.title, "notes": len(tune.melody)}
            own["tune_family"] = self.collection.families.family[tune.id]
            records.append(own | {f"{d} label" if d in own else d: n for d, n in names.items()})
        return csv_text(records)

    def _tune_index(self) -> str:
        """For the search page: each tune's page, title, metre, key, labels and all its classes."""
        classes = self._all_classes()
        place = {(c.dimension.name, c.number): n for n, c in enumerate(classes)}
        tunes = []
        for tune in map(self.collection.tunes.__getitem__, self.content.by_title):
            melody = tune.melody
            labels = [place[c.dimension.name, c.number] for c in self.content.labels_of(tune.id)]
            within = [
                place[d.name, n]
                for d in self.collection.dimensions
                for n in d.members.get(tune.id, ())
            ]
            key = (melody.key and melody.key.name) or ""
            tunes.append(
                [
                    self.content.tune_pages[tune.id],
                    tune.title,
                    str(melody.metre or ""),
                    key,
                    labels,
                    within,
                ]
            )
        named = [[c.page, c.name] for c in classes]
        return f"const CLASSES = {_compact(named)};\nconst TUNES = {_compact(tunes)};\n"

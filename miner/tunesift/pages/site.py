"""The site: every file's name, and how to make it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from importlib.resources import files
from operator import sub

from tunesift.model.names import slug
from tunesift.model.results.finding import Finding, Run
from tunesift.model.results.trait_finding import TraitRun
from tunesift.model.results.tune_motifs import TuneMotif
from tunesift.pages import downloads, figures, indexes
from tunesift.pages.collection import Collection, Music
from tunesift.pages.content import Content, FileNames, FindingEntry
from tunesift.pages.environment import templates
from tunesift.pages.findings import FindingPages
from tunesift.pages.motifs import Example, latex_picture
from tunesift.pages.notation import drawing
from tunesift.pages.places import place_map
from tunesift.pages.portraits import PortraitPages
from tunesift.pages.recordings import RecordingPages, stripes
from tunesift.pages.scores import Score, marking, whole_score
from tunesift.pages.suspects import SuspectPages
from tunesift.pages.trait_pages import TraitEntry, TraitPages
from tunesift.pages.tune_motifs import marks_under
from tunesift.prose.latex import latex_of
from tunesift.prose.paper import Table, finding_tables, trait_table

Files = dict[str, Callable[[], str]]
_PAGES = ("index", "findings", "traits", "tunes", "families", "suspects", "tables", "questions")


def asset_files(package: str) -> Files:
    assets = (files(package) / "assets").iterdir()
    return {f"assets/{asset.name}": partial(asset.read_text, "utf-8") for asset in assets}


def shared_assets() -> Files:
    """The scripts and styles that are the same for every collection."""
    return asset_files("tunesift.pages") | {"assets/glyphs.js": drawing.glyph_script}


def _example_sound(example: Example | None) -> str:
    return f"Player.deliver({indexes.compact(example and example.sound)});\n"


class Site:
    """The files of a collection's site. A file's text is made when it is asked for, and a folder is
    listed when one of its files is. With `queries`, the named queries' texts, there is a query page
    too. The package `extension` may replace or extend any template, and `stamp` tells it which
    state of the file this is."""

    marking = staticmethod(marking)

    def __init__(
        self,
        collection: Collection,
        music: Music,
        queries: Mapping[str, str] | None = None,
        extension: str = "",
        stamp: str = "",
    ) -> None:
        self.collection, self.music, self.queries = collection, music, queries
        self.content = Content(collection, music)
        self.findings, self.recordings = FindingPages(self.content), RecordingPages(collection)
        self.suspects = SuspectPages(self.content, self.findings)
        self.viewpoints = sorted(
            {v.name for run in collection.runs for f in run.findings for v in f.motif.views}
        )
        self.doubts = {suspect.tune: suspect for suspect in collection.suspects}
        self.stamp = stamp
        self._templates = templates(extension)
        self.mark_of = cache(self._mark_of)
        listings: dict[str, Callable[[], Files]] = {
            "": self._top_files,
            "assets": self._assets_files,
            "answers": self._answers_files,
            "tables": self._tables_files,
            "figures": self._figures_files,
            "classes": self._classes_files,
            "findings": self._findings_files,
            "portraits": self._portraits_files,
            "tunes": self._tunes_files,
            "families": self._families_files,
            "traits": self._traits_files,
            "recordings": self._recordings_files,
        }
        self._folders = {name: cache(listing) for name, listing in listings.items()}

    def file(self, name: str) -> Callable[[], str] | None:
        folder = self._folders.get(name.rpartition("/")[0])
        return folder().get(name) if folder else None

    def all_files(self) -> Files:
        return {name: make for folder in self._folders.values() for name, make in folder().items()}

    def prepare(self) -> None:
        """Work out all that pages share."""
        content = self.content
        _ = self.music.melodies, content.findings_of, content.family_pages, self.music.neighbours
        _ = self.maps, self.portraits, self.traits, content.comparable

    def compile(self) -> None:
        """Compile the templates, which takes longer than to fill one."""
        for name in self._templates.list_templates(filter_func=lambda own: "notebook" not in own):
            self._templates.get_template(name)

    def render(self, template: str, root: str = "../", **values: object) -> str:
        shared = {"site": self, "content": self.content, "collection": self.collection}
        return self._templates.get_template(template).render(
            shared, root=root, here=template.removesuffix(".html"), **values
        )

    @cached_property
    def menu(self) -> object:
        """The places and their pages, as the template `menu.html` lists them."""
        shared = {"site": self, "collection": self.collection}
        return vars(self._templates.get_template("menu.html").make_module(shared))["places"]

    def _mark_of(self, entry: FindingEntry) -> object:
        """A finding's line on a tune's page, which thousands of those may share."""
        return vars(self._templates.get_template("parts.html").module)["mark"](self, entry)

    def _top_files(self) -> Files:
        names = list(_PAGES)
        if self.collection.recordings:
            names += ["recordings", "predictions"]
        if self.mapped:
            names.append("places")
        if self.queries:
            names.append("query")
        return {f"{name}.html": partial(self.render, f"{name}.html", root="") for name in names}

    def _assets_files(self) -> Files:
        content = self.content
        found: Files = {
            **shared_assets(),
            "assets/tune-index.js": cache(partial(indexes.tune_index, content)),
            "assets/finding-index.js": cache(partial(indexes.finding_index, content)),
            "assets/recording-index.js": partial(indexes.recording_index, content, self.recordings),
        }
        if self.queries:
            return found | {
                "assets/link-index.js": lambda: indexes.link_index(content, self.traits)
            }
        return {name: make for name, make in found.items() if name != "assets/query.js"}

    def _answers_files(self) -> Files:
        return {
            f"answers/{own}.html": partial(self.render, "answer.html", id=own)
            for own in self.collection.questions
        }

    def _tables_files(self) -> Files:
        found: Files = {
            f"tables/{name}.csv": partial(make, self.content)
            for name, (_, make) in self.csv_tables.items()
        }
        for page, run, tables in self.paper_tables:
            found[f"{page}.html"] = partial(
                self.render, "paper.html", page=page, run=run, tables=tables
            )
            found[f"{page}.tex"] = partial(latex_of, tables)
            if isinstance(run, Run):
                found[f"{page}-notation.tex"] = partial(latex_of, tables, self._latex_picture)
        return found

    def _figures_files(self) -> Files:
        found: Files = {own.file: partial(self.render, "map.svg", map=own) for own in self.maps}
        for name, page in self.mapped.items():
            found[f"{page}.svg"] = partial(self.places_svg, name)
        return found

    def _classes_files(self) -> Files:
        classes = self.content.all_classes
        return {f"{c.page}.html": partial(self.render, "class.html", c=c) for c in classes}

    def _findings_files(self) -> Files:
        found: Files = {}
        for entry in (*self.content.findings, *self.content.earlier_findings):
            page = entry.page
            found[f"{page}.html"] = partial(self.render, "finding.html", entry=entry)
            found[f"{page}.tunes.html"] = partial(self.render, "finding-tunes.html", entry=entry)
            found[f"{page}.svg"] = partial(self.render, "chart.svg", entry=entry)
            found[f"{page}.csv"] = partial(downloads.rates_table, self.content, entry)
            if entry.finding.dimension in self.mapped:
                found[f"{page}.places.svg"] = partial(
                    self.places_svg, entry.finding.dimension, entry
                )
            for is_sharper in (False, True) if entry.finding.sharper else (False,):
                stem = entry.picture(is_sharper)
                found[f"{stem}.svg"] = partial(self.motif_svg, entry, is_sharper)
                if self.findings.has_notes(entry.finding):
                    found[f"{stem}.js"] = partial(self._motif_sound, entry, is_sharper)
        return found

    def _portraits_files(self) -> Files:
        return {
            f"{own.file}.{ending}": partial(lambda make, own: make(own.example), make, own)
            for own in self.portraits.entries()
            for ending, make in (("svg", self._example_svg), ("js", _example_sound))
            if own.has_notes
        }

    def _tunes_files(self) -> Files:
        tunes = self.collection.tunes
        return {
            f"{page}.html": partial(self.render, "tune.html", tune=tunes[tune])
            for tune, page in self.content.tune_pages.items()
        }

    def _families_files(self) -> Files:
        return {
            f"{page}.html": partial(self.render, "family.html", first=first)
            for first, page in self.content.family_pages.items()
        }

    def _traits_files(self) -> Files:
        found: Files = {}
        for page in self.traits.pages:
            found[f"{page.page}.html"] = partial(self.render, "trait.html", page=page)
            if not page.is_of_names:
                found[f"{page.page}.svg"] = partial(self.render, "boxes.svg", page=page)
        # An excerpt lacks the tunes that its findings' classes were compared with.
        for entry in (entry for entry in self.traits.every_entry if not entry.finding.is_excerpted):
            found[f"{entry.file}.svg"] = partial(self._histogram, entry)
        return found

    def _histogram(self, entry: TraitEntry) -> str:
        return self.render("histogram.svg", plot=entry.histogram)

    def _recordings_files(self) -> Files:
        return {
            f"{own.page}.{ending}": partial(
                self.render, f"catalogue.{ending}", catalogue=own, stripes=stripes
            )
            for own in self.recordings.catalogues
            for ending in (("html", "svg") if own.compared else ("html",))
        }

    @cached_property
    def maps(self) -> list[figures.MotifMap]:
        return list(figures.motif_maps(self.content))

    @cached_property
    def traits(self) -> TraitPages:
        return TraitPages(self.content)

    @cached_property
    def portraits(self) -> PortraitPages:
        return PortraitPages(self.content, self.traits, self.findings.examples)

    @cached_property
    def mapped(self) -> dict[str, str]:
        """The dimensions whose classes have coordinates, each with its map's name."""
        name, positions = FileNames(), self.collection.positions
        own = (c.dimension.name for c in self.content.all_classes if c.iri in positions)
        return {one: name("figures", f"places-{slug(one)}") for one in dict.fromkeys(own)}

    @cached_property
    def csv_tables(self) -> dict[str, tuple[str, Callable[[Content], str]]]:
        return downloads.csv_tables(self.content)

    @cached_property
    def paper_tables(self) -> list[tuple[str, Run | TraitRun, list[Table]]]:
        """The tables for a paper. For each run that has any: their page, the run, and the
        tables."""
        collection, name = self.collection, FileNames()
        found: list[tuple[str, Run | TraitRun, list[Table]]] = [
            (f"{run.dimension} {run.viewpoint}", run, finding_tables(run))
            for run in (*collection.runs, *collection.earlier_runs)
        ]
        for run in collection.trait_runs:
            tables = [trait_table(run)] if run.shown() else []
            found.append((f"{run.dimension} traits", run, tables))
        return [
            (name("tables", f"paper {stem} {run.question.subset.key[-6:]}"), run, tables)
            for stem, run, tables in found
            if tables
        ]

    @cached_property
    def entries(self) -> dict[int, tuple[FindingEntry, bool]]:
        """Each finding's entry, and whether it is the sharper form, by the finding's `id()`."""
        return {
            id(form): (entry, form is not entry.finding)
            for entry in (*self.content.findings, *self.content.earlier_findings)
            for form in filter(None, (entry.finding, entry.finding.sharper))
        }

    def entry_of(self, finding: Finding) -> tuple[FindingEntry, bool] | None:
        return self.entries.get(id(finding))

    def _latex_picture(self, finding: Finding) -> tuple[str, str] | None:
        found = self.entry_of(finding)
        return latex_picture(found and self.findings.example(*found), finding.class_label)

    def motif_svg(self, entry: FindingEntry, is_sharper: bool = False) -> str:
        if not self.findings.has_notes(entry.finding):
            return self.render("phrases.svg", features=entry.form(is_sharper).pattern)
        return self._example_svg(self.findings.example(entry, is_sharper))

    def _example_svg(self, example: Example | None) -> str:
        if example and example.drawing:
            return drawing.svg_file(example.drawing)
        return self.render("unengraved.svg")

    def _motif_sound(self, entry: FindingEntry, is_sharper: bool) -> str:
        return _example_sound(self.findings.example(entry, is_sharper))

    def places_svg(self, dimension: str, entry: FindingEntry | None = None) -> str:
        places = self.findings.places(dimension, entry) or self.findings.places(dimension)
        return self.render("places.svg", map=place_map(places), entry=entry, dimension=dimension)

    def score(self, tune: str, marked: Iterable[int] = ()) -> Score:
        return whole_score(self.music.melodies[tune], self.viewpoints, marked, memo=self.music.memo)

    def score_with(self, tune: str, motifs: Iterable[TuneMotif]) -> Score:
        return whole_score(self.music.melodies[tune], (), words=marks_under(tune, motifs))

    def steps_to(self, tunes: Sequence[str]) -> list[int]:
        """These tunes' places in the index of tunes, as the steps between them, which are
        shorter."""
        places = sorted(map(self._positions.__getitem__, tunes))
        return [*map(sub, places, [0, *places])]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {tune: place for place, tune in enumerate(self.content.by_title)}

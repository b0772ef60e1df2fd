"""Scripts that hold what a page searches or looks up. A page that is read from disk can load a
script, but cannot fetch data."""

import json
from collections import defaultdict

from tunesift.pages.content import Content, FindingEntry
from tunesift.pages.recordings import RecordingPages
from tunesift.pages.trait_pages import TraitPages
from tunesift.prose.findings import verb
from tunesift.prose.outliers import category_words


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _script(**constants: object) -> str:
    return "".join(f"const {name} = {compact(value)};\n" for name, value in constants.items())


def tune_index(content: Content) -> str:
    """Each tune's page, id, titles, metre, key, labels and all its classes, by title; and the
    classes to offer in a menu."""
    place = {(c.dimension.name, c.number): n for n, c in enumerate(content.all_classes)}
    dimensions, tunes = content.collection.dimensions, []
    for tune in map(content.collection.tunes.__getitem__, content.by_title):
        labels = [place[c.dimension.name, c.number] for c in content.labels_of(tune.id)]
        within = [place[d.name, n] for d in dimensions for n in sorted(d.members.get(tune.id, ()))]
        titles = [tune.title, *tune.other_titles]
        page = content.tune_pages[tune.id]
        tunes.append([page, tune.id, titles, tune.metre, tune.key, labels, within])
    menus = [
        [name, [[c.page, c.name, c.depth] for c in own.values() if c.size > 9 or len(own) < 100]]
        for name, own in content.classes.items()
    ]
    return _script(
        CLASSES=[[c.page, c.name] for c in content.all_classes], MENUS=menus, TUNES=tunes
    )


def finding_title(entry: FindingEntry) -> str:
    f = entry.finding
    return f"{entry.tune_class.full_name} {verb(f.verdict)}: {f.words}"


def finding_index(content: Content) -> str:
    """A script with each finding's page, title, subset and the fragment that marks its motif."""
    rows = [
        [e.page, finding_title(e), str(e.finding.subset or ""), e.marking] for e in content.findings
    ]
    return _script(FINDINGS=rows)


def link_index(content: Content, traits: TraitPages) -> str:
    """A script with the page for each thing that a query's answer may hold: an IRI, an id, a
    class's name, or a finding's class, viewpoint and pattern. A name that fits several has none."""
    collection, pages = content.collection, defaultdict(set)
    for tune in collection.tunes.values():
        for name in (tune.iri, f"id {tune.id}", f"title {tune.title}"):
            pages[name].add(f"{content.tune_pages[tune.id]}.html")
    for own in collection.recordings.values():
        for name in (own.iri, f"id {own.id}", f"title {own.title}"):
            pages[name].add(f"recordings.html?id={own.id}")
    for c in content.all_classes:
        for name in (c.iri, f"class {c.name}"):
            pages[name].add(f"{c.page}.html")
    for entry in content.findings:
        f = entry.finding
        motifs = (own.notation for own in (f, f.sharper) if own)
        for name in (f.concept, *(f"motif {f.class_label} {f.viewpoint} {own}" for own in motifs)):
            pages[name].add(f"{entry.page}.html")
    for own_id in collection.questions:
        pages[f"question {own_id}"].add(f"answers/{own_id}.html")
    for trait in traits.entries:
        t = trait.finding
        for name in (t.concept, f"trait {t.class_label} {t.words}"):
            pages[name].add(trait.link)
    pages |= {iri: pages[concept] for iri, concept in collection.concepts.items()}
    return _script(PAGES={name: min(own) for name, own in pages.items() if len(own) == 1})


def recording_index(content: Content, pages: RecordingPages) -> str:
    collection = content.collection
    catalogues = {v.id: (c, v) for c in pages.catalogues for v in c.verdicts if v.outlier}
    tested: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for evaluation, members in collection.evaluations:
        for label, row in (members or {}).items():
            for guess, ids in row.items():
                for recording in ids:
                    tested[recording][evaluation.dimension] = [label, guess]
    rows = []
    for own in sorted(collection.recordings.values(), key=lambda r: (r.title.casefold(), r.id)):
        links = [
            [f"{content.tune_pages[tune]}.html", collection.tunes[tune].title]
            for tune in pages.tunes_of(own.id)
        ]
        if own.id in catalogues:
            catalogue, verdict = catalogues[own.id]
            links.append(
                [f"{catalogue.page}.html#{own.id}", category_words(verdict.category or "")]
            )
        labels = pages.labels_of(own.id)
        rows.append([own.id, own.title, labels, own.seconds, tested.get(own.id, {}), links])
    return _script(RECORDINGS=rows)

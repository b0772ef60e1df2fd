"""A site's CSV tables."""

from collections.abc import Callable

from tunesift.model.results.suspects import StoredSuspect
from tunesift.model.results.trait_finding import TRAIT_COLUMNS
from tunesift.model.results.verdict import oddest_first
from tunesift.pages import figures
from tunesift.pages.content import Content, FindingEntry
from tunesift.pages.recordings import RecordingPages
from tunesift.pages.trait_pages import TraitPages
from tunesift.prose.evidence import evidence_sentence
from tunesift.support.tables import csv_text


def csv_tables(content: Content) -> dict[str, tuple[str, Callable[[Content], str]]]:
    """The tables that a site offers, by name: what each holds, and the function that writes it."""
    collection = content.collection
    tables: dict[str, tuple[str, Callable[[Content], str]]] = {
        "findings": ("a row for each finding", _findings),
        "groups": ("each finding's counts in the groups of its controls", _groups),
        "tunes": ("each tune's labels and family", _tunes),
        "classes": ("each class's size and parents", _classes),
        "suspects": ("the doubtful labels, with a column for your decisions", _suspects),
    }
    if collection.portrait_runs:
        tables["portraits"] = "a row for each entry of a portrait", _portraits
    if collection.trait_runs:
        tables["traits"] = "a row for each difference in a trait", _traits
        tables["tune-traits"] = "each tune's values of the traits", _tune_traits
    if collection.recordings:
        tables["recordings"] = "each recording's id and labels", _recordings
    if collection.verdicts:
        tables["outliers"] = "how far each recording stands out, and why", _outliers
    if collection.predictions:
        tables["predictions"] = "the predicted styles", _predictions
    return tables


def rates_table(content: Content, entry: FindingEntry) -> str:
    rates = figures.chart_rates(content, entry)
    subset = {"subset": entry.finding.subset} if entry.subset else {}
    return csv_text(
        [{"class": r.name, "with_motif": r.count, "tunes": r.size} | subset for r in rates]
    )


def _findings(content: Content) -> str:
    return csv_text([entry.finding.as_row() for entry in content.findings])


def _portraits(content: Content) -> str:
    runs = (run for run in content.collection.portrait_runs if not run.is_superseded)
    return csv_text([r for run in runs for own in run.portraits for r in run.records_of(own)])


def _traits(content: Content) -> str:
    return csv_text(
        [entry.finding.as_row() for entry in TraitPages(content).entries], TRAIT_COLUMNS
    )


def _tune_traits(content: Content) -> str:
    values = content.music.traits
    return csv_text(
        [{"id": t} | {n: own.get(t) for n, own in values.items()} for t in content.collection.tunes]
    )


def _suspects(content: Content) -> str:
    """The doubtful labels, as a sheet to fill in and give to `add`."""
    tunes = content.collection.tunes
    return csv_text(
        [
            {"decision": "", "id": s.tune, "title": tunes[s.tune].title, **s._asdict()}
            | {"evidence": list(map(evidence_sentence, s.evidence))}
            for s in content.collection.suspects
        ],
        ("decision", "id", "title", *StoredSuspect._fields),
    )


def _groups(content: Content) -> str:
    return csv_text(
        [
            {"concept": f.concept, "class": f.class_label, "pattern": f.notation}
            | {"control": table.control, "group": group.name, **group.counts()}
            for f in (entry.finding for entry in content.findings)
            for table in f.controls
            for group in table.groups
        ],
        ("concept", "class", "pattern", "control", "group"),
    )


def _classes(content: Content) -> str:
    return csv_text(
        [
            {"dimension": c.dimension.name, "class": c.name}
            | {"parents": [p.name for p in c.parents], "tunes": c.size}
            for c in content.all_classes
        ]
    )


def _tunes(content: Content) -> str:
    records = []
    for tune in content.collection.tunes.values():
        labels = content.labels_of(tune.id)
        names = {
            d: "; ".join(c.name for c in labels if c.dimension.name == d) for d in content.classes
        }
        own = {"id": tune.id, "title": tune.title, "notes": tune.notes}
        own["tune_family"] = content.music.families.family[tune.id]
        records.append(own | {f"{d} label" if d in own else d: n for d, n in names.items()})
    return csv_text(records)


def _recordings(content: Content) -> str:
    pages = RecordingPages(content.collection)
    return csv_text(
        [
            {"id": own.id, "title": own.title, "seconds": own.seconds}
            | {"labels": "; ".join(pages.labels_of(own.id)), "tunes": pages.tunes_of(own.id)}
            for own in content.collection.recordings.values()
        ]
    )


def _outliers(content: Content) -> str:
    columns = ("id", "title", "group", "score", "category", "reasons", "resembles")
    verdicts = oddest_first(content.collection.verdicts)
    return csv_text([{name: getattr(own, name) for name in columns} for own in verdicts])


def _predictions(content: Content) -> str:
    return csv_text([prediction._asdict() for prediction in content.collection.predictions])

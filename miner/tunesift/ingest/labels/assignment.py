"""Giving stored tunes their labels, under the taxonomies that the user hands in."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from tunesift.errors import InputError, blaming, unknown
from tunesift.ingest.input_files import require_fields
from tunesift.ingest.recordings.transcriptions import following, pass_labels_on
from tunesift.kb import RDF_ENDINGS, DimensionStore, RdfTaxonomy, Workspace, read_rdf_taxonomy
from tunesift.model.labels.fields import (
    PLACE,
    STANDARD_DIMENSIONS,
    LabelPath,
    dimension_named,
    field_name,
    filled_cells,
    fold,
    unasked_dimensions,
)
from tunesift.model.labels.numbers import numbers_or_years
from tunesift.model.labels.ranges import field_and_ranges, range_names
from tunesift.model.labels.taxonomy import Taxonomy
from tunesift.model.recording import Item
from tunesift.readers.labels import paths_of_each
from tunesift.readers.outline import read_outline
from tunesift.readers.text import Decoder, read_bytes
from tunesift.support.progress import warn

_MOST_SUGGESTIONS = 50
_HEADING = re.compile(
    r"\s|:$|^(genres?|places?|labels?|taxonomy|outline|hierarchy)$", re.IGNORECASE
)


@dataclass(frozen=True)
class UnlistedLabel:
    """A label that tunes have and the dimension's taxonomy lacks."""

    name: str
    tunes: int
    near: tuple[str, ...] = ()


@dataclass
class LabelSummary:
    """One dimension after `add`. `overruled` tunes keep a decided label against a new one."""

    labelled: int = 0
    labels: int = 0
    unlisted: list[UnlistedLabel] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    overruled: list[str] = field(default_factory=list)


def read_taxonomy(dimension: str, path: Path, decode: Decoder) -> RdfTaxonomy:
    if path.suffix.lower() in RDF_ENDINGS:
        given = read_rdf_taxonomy(read_bytes(path), path)
    else:
        outline = read_outline(path, has_homonyms=field_name(dimension) == PLACE, decode=decode)
        given = RdfTaxonomy(outline, [])
    with blaming(path):
        given.taxonomy.top_down()
    return given


def label_tunes(
    workspace: Workspace, named: Mapping[str, str], taxonomies: Mapping[str, RdfTaxonomy]
) -> dict[str, LabelSummary]:
    """Label all items afresh in every dimension. `named` gives dimensions their fields."""
    tunes = workspace.items.described()
    stored = workspace.items.field_names()
    fields = {
        n: (text, "") if text in stored else field_and_ranges(text) for n, text in named.items()
    }
    require_fields({name: field for name, (field, _) in fields.items()}, tunes)
    stores = workspace.stores
    given = {}
    for name in dict.fromkeys([*unasked_dimensions(tunes), *named, *taxonomies]):
        known = dimension_named(stores, name)
        if known is None:
            has_labels = any(paths_of_each(tunes, name, name))
            if not (has_labels or name in named or name in taxonomies):
                continue
            if not (has_labels or name in named or name in STANDARD_DIMENSIONS or not tunes):
                raise unknown("dimension", name, {*stores, *STANDARD_DIMENSIONS})
            known = name
            workspace.add_dimension(name)
        if name in named:
            stores[known].set_field(*fields[name])
        if name in taxonomies:
            given[known] = taxonomies[name]
    return {
        name: _relabel(workspace, store, tunes, given.get(name)) for name, store in stores.items()
    }


def _relabel(
    workspace: Workspace, store: DimensionStore, tunes: list[Item], given: RdfTaxonomy | None
) -> LabelSummary:
    source, labels = store.field(), workspace.labels(store)
    if given:
        written = paths_of_each(tunes, store.name, source)
        in_use = {fold(name) for paths in written for path in paths for name in path}
        if tunes and not given.axioms:
            _drop_heading(given.taxonomy, in_use)
        labels.regrouping.begin(given.taxonomy, in_use)
    taxonomy, keys = store.taxonomy(), {}
    if given:
        store.with_own_names(given.taxonomy)
        keys = taxonomy.adopt(given.taxonomy)
        store.with_own_edits(taxonomy)
    followers = following(workspace, store)
    tunes = [tune for tune in tunes if tune.id not in followers]
    if store.ranges():
        paths = _paths_of_ranges(tunes, source, store.ranges())
    else:
        paths = paths_of_each(tunes, store.name, source, taxonomy.lists)
    paths = taxonomy.without_ignored(paths)
    resolved = taxonomy.resolve(Counter(path for own in paths for path in own))
    taxonomy.top_down()
    store.save(taxonomy)
    if given:
        workspace.adopt_axioms(store, given, keys)
    iris = [workspace.items.iris[tune.id] for tune in tunes]
    labels.regrouping.move_remarks()
    overruled = [
        tune.id
        for tune, iri, own in zip(tunes, iris, paths, strict=True)
        if labels.relabel(iri, [resolved[path] for path in own])
    ]
    return LabelSummary(
        ambiguous=sorted(taxonomy.ambiguous),
        conflicts=sorted(map(str, taxonomy.conflicts)),
        overruled=overruled + pass_labels_on(workspace, store),
    )


def _paths_of_ranges(tunes: Sequence[Item], source: str, ranges: str) -> list[list[LabelPath]]:
    measure = numbers_or_years(filled_cells(tunes, source))
    if problem := measure.doubt or (
        measure.unread and not measure.values and "it holds no numbers or dates"
    ):
        raise InputError(f"{source} cannot be parted into ranges: {problem}")
    warn(measure.unread_notices(source))
    names = range_names(ranges, measure.values)
    return [[(names[tune.id],)] if tune.id in names else [] for tune in tunes]


def count_labels(workspace: Workspace, summaries: Mapping[str, LabelSummary]) -> None:
    iris = list(workspace.items.iris.values())
    for name, summary in summaries.items():
        store = workspace.stores[name]
        usage = store.usage(iris)
        summary.labelled = sum(bool(store.labels_of(iri)) for iri in iris)
        summary.labels, summary.unlisted = len(usage), _unlisted(store.taxonomy(), usage)


def _drop_heading(outline: Taxonomy, in_use: set[str]) -> None:
    """Lines above an outline that have nothing under them and label no tune are its title."""
    parents = {parent for label in outline.labels.values() for parent in label.parents}
    for key, label in list(outline.labels.items())[:-1]:
        is_label = key in parents or label.parents or label.synonyms or fold(label.name) in in_use
        if is_label or not key.isdigit() or not _HEADING.search(label.name):
            return
        del outline.labels[key]


def _unlisted(taxonomy: Taxonomy, usage: Counter[str]) -> list[UnlistedLabel]:
    labels = taxonomy.labels
    names = {
        fold(name): label.name
        for label in labels.values()
        if label.listed
        for name in (*sorted(label.synonyms), label.name)
    }
    outside = [
        (key, count)
        for key, count in sorted(usage.items(), key=lambda item: (-item[1], item[0]))
        if names and not any(labels[k].listed for k in (key, *taxonomy.ancestors(key)))
    ]
    unlisted = []
    for rank, (key, count) in enumerate(outside):
        name = labels[key].name
        near = get_close_matches(fold(name), names, 2, 0.72) if rank < _MOST_SUGGESTIONS else []
        unlisted.append(UnlistedLabel(name, count, tuple(dict.fromkeys(names[n] for n in near))))
    return unlisted

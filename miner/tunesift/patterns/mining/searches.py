"""From a collection to searches: what is compared, and what the test allows for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tunesift.errors import InputError, UsageError
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension, specific_classes
from tunesift.model.melody.viewpoints import Viewpoint
from tunesift.model.results.finding import NO_FAMILIES, Settings
from tunesift.patterns.alignment.families import joined
from tunesift.patterns.melodies import families_among, profiles
from tunesift.patterns.mining.sample import Circumstances, numbered
from tunesift.patterns.mining.search import Search


def searches_of(
    collection: TuneCollection,
    dimensions: Sequence[Dimension],
    viewpoints: Sequence[Viewpoint],
    settings: Settings,
) -> list[Search]:
    """Each dimension in each viewpoint. A dimension is no control or family for itself."""
    controls = sorted({collection.dimension_name(name) for name in settings.controls})
    compared = [dimension.name for dimension in dimensions]
    if len(controls) == 1 and compared == controls:
        raise UsageError(
            f"--control must name another dimension than {controls[0]}, which is compared"
        )
    if settings.family not in ("", NO_FAMILIES):
        settings = replace(settings, family=collection.dimension_name(settings.family))
        if compared == [settings.family]:
            raise UsageError(
                f"--family must name another dimension than {settings.family}, which is compared"
            )
    searches = []
    for dimension in dimensions:
        own = replace(
            settings,
            controls=tuple(name for name in controls if name != dimension.name),
            family="" if settings.family == dimension.name else settings.family,
        )
        known = _circumstances(collection, dimension, own)
        searches += [
            Search(dimension, view.name, collection.features(view), known, own)
            for view in viewpoints
        ]
    return searches


def _circumstances(
    collection: TuneCollection, dimension: Dimension, settings: Settings
) -> Circumstances:
    controls = [collection.label_dimension(name) for name in settings.controls]
    for control in controls:
        if dimension.members and control.members.keys().isdisjoint(dimension.members):
            raise InputError(
                f"no tune with a {dimension.name} has a {control.name}, so --control has no groups",
                collection.path,
            )
    if not settings.is_corrected:
        return Circumstances({}, {}, {}, {}, controls)
    tunes, known, listing = dimension.members, profiles(collection), collection.listing
    if settings.family == NO_FAMILIES:
        family = {tune: number for number, tune in enumerate(tunes)}
    else:
        family = families_among(collection, dimension.members)
        if settings.family:
            family = _with_own_families(family, collection.label_dimension(settings.family))
    return Circumstances(
        family,
        lot={tune: known[tune].lot for tune in tunes},
        length={tune: (known[tune].notes, len(known[tune].unrepeated) + 1) for tune in tunes},
        source={tune: listing[tune].source for tune in tunes},
        controls=controls,
    )


def _with_own_families(family: dict[str, int], own: Dimension) -> dict[str, int]:
    """Tunes that share a most specific label are joined, and bring their near-copies along."""
    found = numbered(family.values())
    links = [
        (found[place], len(found) + label)
        for place, tune in enumerate(family)
        for label in specific_classes(own, tune)
    ]
    first, second = np.array(links, np.int64).reshape(-1, 2).T
    numbers = joined(len(found) + len(own.classes), first, second)
    return dict(zip(family, numbers[found].tolist(), strict=True))

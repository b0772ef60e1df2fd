"""From a collection to searches: what is compared, and what the test allows for."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from tunesift.errors import InputError, UsageError
from tunesift.kb.workspace import Workspace
from tunesift.model.labels.dimension import Dimension, specific_classes
from tunesift.model.melody.viewpoints import Viewpoint
from tunesift.model.results.finding import NO_FAMILIES, Settings
from tunesift.model.tune import Tune
from tunesift.patterns.alignment.similarity import joined
from tunesift.patterns.melodies import Melodies
from tunesift.patterns.mining.sample import Circumstances, numbered
from tunesift.patterns.mining.search import Search


def searches_of(
    workspace: Workspace,
    melodies: Melodies,
    dimensions: Sequence[Dimension],
    viewpoints: Sequence[Viewpoint],
    settings: Settings,
) -> list[Search]:
    """Each dimension in each viewpoint. A dimension is no control or family for itself."""
    controls = sorted({workspace.store(name).name for name in settings.controls})
    compared = [dimension.name for dimension in dimensions]
    if len(controls) == 1 and compared == controls:
        raise UsageError(
            f"--control must name another dimension than {controls[0]}, which is compared"
        )
    if settings.family not in ("", NO_FAMILIES):
        settings = replace(settings, family=workspace.store(settings.family).name)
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
        known = _circumstances(workspace, melodies, dimension, own)
        searches += [
            Search(dimension, view.name, melodies.features(view, dimension.members), known, own)
            for view in viewpoints
        ]
    return searches


def _circumstances(
    workspace: Workspace, melodies: Melodies, dimension: Dimension, settings: Settings
) -> Circumstances:
    controls = [workspace.label_dimension(name) for name in settings.controls]
    for control in controls:
        if dimension.members and control.members.keys().isdisjoint(dimension.members):
            raise InputError(
                f"no tune with a {dimension.name} has a {control.name}, so --control has no groups",
                workspace.kb.path,
            )
    if not settings.is_corrected:
        return Circumstances({}, {}, {}, {}, controls)
    tunes = [workspace.tunes[tune] for tune in dimension.members]
    if settings.family == NO_FAMILIES:
        family = {tune.id: number for number, tune in enumerate(tunes)}
    else:
        family = melodies.families(dimension.members)
        if settings.family:
            family = _with_own_families(family, workspace.label_dimension(settings.family))
    return Circumstances(
        family,
        lot={tune.id: _lot(tune) for tune in tunes},
        length={tune.id: (len(tune.melody), melodies.unrepeated_length(tune.id)) for tune in tunes},
        source={tune.id: tune.source for tune in tunes},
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


def _lot(tune: Tune) -> bytes:
    """Drawn from the notes, since names follow labels and change when files are moved."""
    notes = f"{tune.melody.pitches}{tune.melody.lengths}"
    return b"".join(blake2b(text.encode(), digest_size=8).digest() for text in (notes, tune.id))

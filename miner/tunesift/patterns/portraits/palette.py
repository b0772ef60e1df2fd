"""What a portrait draws on, unless its question says. None of it reads the beat or the metre,
which would tell a jig from a reel and say nothing new."""

from tunesift.model.collection import TuneCollection
from tunesift.model.melody.traits import TRAITS, TraitValues
from tunesift.model.melody.viewpoint import ANYWHERE, END, FINAL, MIXED, START, Viewpoint
from tunesift.model.melody.viewpoints import DEFAULT_VIEWPOINTS, placed_viewpoints, viewpoint_named
from tunesift.model.questions.tunes import PortraitQuestion
from tunesift.patterns.melodies import profiles

_DEGREES, _SHAPES = "scale-degree", "duration-ratio+contour"


def portrait_viewpoints(collection: TuneCollection, question: PortraitQuestion) -> list[Viewpoint]:
    """Motifs anywhere, openings, cadences and mixed motifs. Where most tunes have no key, degrees
    are counted from the last note."""
    names, tonic = question.viewpoint or (*DEFAULT_VIEWPOINTS, _DEGREES, _SHAPES), question.tonic
    if not question.viewpoint:
        keyed = collection.features(viewpoint_named(_DEGREES))
        tonic = tonic or (FINAL if 2 * len(keyed) < len(collection.listing) else None)
    is_placed = any(viewpoint_named(name).at for name in names)
    at = question.at or (() if is_placed else (ANYWHERE, START, END))
    mixed = [] if question.viewpoint or question.at else placed_viewpoints([MIXED], (), tonic)
    return [*placed_viewpoints(names, at, tonic), *mixed]


def portrait_traits(collection: TuneCollection, question: PortraitQuestion) -> TraitValues:
    """Inferred phrases follow the bar lines, so traits of phrases count only where those are
    marked."""
    if question.viewpoint or question.at:
        return {}
    are_marked = all(own.has_marked_phrases for own in profiles(collection).values())
    return {
        name: values
        for name, values in collection.traits().items()
        if not TRAITS[name].reads_metre and (are_marked or not TRAITS[name].reads_phrases)
    }

"""From a collection to searches: what is compared, and what the test allows for."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace

from tunesift.errors import InputError, Message, UsageError
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.dimension import Dimension, specific_classes
from tunesift.model.labels.rivals import rivals_of
from tunesift.model.labels.selection import Asked, compared_by, looked_up, narrowed
from tunesift.model.labels.subset import Subset, in_subset
from tunesift.model.melody.mixed_space import searched_viewpoints
from tunesift.model.melody.viewpoint import Viewpoint
from tunesift.model.questions.tunes import MotifQuestion, TestedComparison
from tunesift.patterns.kinship import counted_once, joined
from tunesift.patterns.melodies import lots, profiles
from tunesift.patterns.mining.sample import Circumstances
from tunesift.patterns.mining.search import Search
from tunesift.support.progress import log


def compared_dimensions(
    collection: TuneCollection, names: Sequence[str], subset: Subset
) -> list[Dimension]:
    """Within the subset. One with nothing to compare is passed over, unless the user named it."""
    path, names = collection.path, compared_by(subset) or names
    wanted = names or collection.usual_dimensions()
    if not wanted:
        known = collection.dimension_names
        others = Message("name one of {} with {--by}, or ", ", ".join(known)) if known else ""
        raise InputError(
            Message("no tune has a genre or place; {}add a sheet with {--labels}", others), path
        )
    whole = {d.name: d for d in map(collection.dimension, wanted)}
    dimensions = [narrowed(collection, dimension, subset) for dimension in whole.values()]
    usable = [d for d in dimensions if len(set(d.members.values())) > 1]
    for dimension in (d for d in dimensions if d not in usable):
        has = "only one class" if dimension.members else "no labelled tunes"
        problem = f"{in_subset(dimension.name, subset)} has {has}, so there is nothing to compare"
        if names or not usable:
            advice = "choose other classes" if subset else "add tunes of another class"
            raise InputError(Message("{}; {}, or choose another {--by}", problem, advice), path)
        log.warning("Not compared: %s.", problem)
    return usable


def asked_of(collection: TuneCollection, question: Asked) -> tuple[Asked, list[Dimension]]:
    """The question with all that it names looked up, and the dimensions that it compares."""
    question = looked_up(collection, question)
    dimensions = compared_dimensions(collection, question.by, question.subset)
    return replace(question, by=tuple(sorted(own.name for own in dimensions))), dimensions


def searches_of(
    collection: TuneCollection,
    dimensions: Sequence[Dimension],
    viewpoints: Sequence[Viewpoint],
    question: MotifQuestion,
    needed: tuple[Viewpoint, ...] = (),
) -> list[Search]:
    """Each dimension in each viewpoint."""
    return [
        search_in(collection, dimension, view, known, question, needed)
        for dimension, known in comparisons(collection, dimensions, question)
        for view in viewpoints
    ]


def search_in(
    collection: TuneCollection,
    dimension: Dimension,
    view: Viewpoint,
    known: Circumstances,
    question: MotifQuestion,
    needed: tuple[Viewpoint, ...] = (),
) -> Search:
    """The search of a viewpoint, or for one mixed motif in the viewpoints that are `needed`."""
    reads_phrases = any(own.reads_phrases for own in needed or [view]) or view.at.startswith(
        "phrase"
    )
    allowed = with_phrasing(collection, known) if reads_phrases else known
    if view.is_mixed and not needed:
        tables = (collection.features(own).rows for own in searched_viewpoints(view) if own.needs)
        allowed = with_what_is_lacking(allowed, dimension, [*tables])
    return Search(dimension, view, collection.features, allowed, question, needed)


def with_what_is_lacking(
    known: Circumstances, dimension: Dimension, seen: Sequence[Container[str]]
) -> Circumstances:
    """`seen` has the tunes that each viewpoint or trait can see."""
    lack = {tune: tuple([tune in own for own in seen]) for tune in dimension.members}
    return replace(known, lack=lack) if len({*lack.values()}) > 1 else known


def with_phrasing(collection: TuneCollection, known: Circumstances) -> Circumstances:
    marked = {tune: profile.has_marked_phrases for tune, profile in profiles(collection).items()}
    return replace(known, are_marked=marked)


def comparisons(
    collection: TuneCollection, dimensions: Sequence[Dimension], question: TestedComparison
) -> Iterator[tuple[Dimension, Circumstances]]:
    """Each dimension, with what the test is to allow for in comparing its classes."""
    for option, names in (("{--control}", question.control), ("{--family}", (question.family,))):
        if len(names) == 1 and tuple(dimension.name for dimension in dimensions) == names:
            text = option + " must name another dimension than {}, which is compared"
            raise UsageError(Message(text, names[0]))
    for dimension in dimensions:
        yield dimension, _circumstances(collection, dimension, question)


def _circumstances(
    collection: TuneCollection, dimension: Dimension, question: TestedComparison
) -> Circumstances:
    controls = [*map(collection.label_dimension, question.controls_for(dimension.name))]
    for control in controls:
        if dimension.members and control.members.keys().isdisjoint(dimension.members):
            text = "no tune with a {} has a {}, so {--control} has no groups"
            raise InputError(Message(text, dimension.name, control.name), collection.path)
    if not question.is_corrected:
        return Circumstances({}, {}, {}, {}, controls)
    tunes, known, listing = dimension.members, profiles(collection), collection.listing
    family: Mapping[str, str] = {tune: tune for tune in tunes}
    if question.uses_families:
        family = counted_once(collection)
        if name := question.family_for(dimension.name):
            own = collection.label_dimension(name)
            family = joined(family, ((t, c) for t in own.members for c in specific_classes(own, t)))
    return Circumstances(
        family,
        lot=lots(collection, tunes),
        length={tune: known[tune].lengths for tune in tunes},
        source={tune: listing[tune].source for tune in tunes},
        controls=controls,
        rivals=rivals_of(collection, dimension, question),
    )

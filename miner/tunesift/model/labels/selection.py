"""From the names that a user types to a subset, and from a subset to its tunes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from tunesift.errors import InputError, Message, UsageError, unknown
from tunesift.model.collection import TuneCollection
from tunesift.model.labels.bounds import COLUMN, DIMENSION, TEXT, TRAIT, Bound, typed_bounds
from tunesift.model.labels.dimension import Dimension, TuneClass, restricted
from tunesift.model.labels.fields import dimension_named, fold
from tunesift.model.labels.subset import AGAINST, CLASS, WHERE, WITHOUT, Choice, Subset
from tunesift.model.melody.traits import TRAITS, trait_of_column
from tunesift.model.questions.tunes import LENGTH, NO_FAMILIES, SOURCE, SOURCE_FILE, Comparison
from tunesift.support.progress import warn

Asked = TypeVar("Asked", bound=Comparison)


def looked_up(collection: TuneCollection, question: Asked) -> Asked:
    """The question with its subset, and with the dimensions that it names as they are stored."""
    family, ignorable = question.family, [*{SOURCE, LENGTH, *collection.dimension_names}]
    ignorable += [SOURCE_FILE] * (SOURCE in collection.dimension_names)
    ignored = {name: dimension_named(ignorable, name) for name in question.ignore}
    # A stored question may ignore a dimension that has since been removed.
    for name in (name for name, known in ignored.items() if not (known or question.id)):
        raise unknown("thing to ignore named", name, ignorable, collection.path)
    return replace(
        question.within(question.subset or _named_subset(collection, question)),
        control=tuple(sorted({*map(collection.dimension_name, question.control)})),
        ignore=tuple(sorted({known or name for name, known in ignored.items()})),
        family=family if family in (None, NO_FAMILIES) else collection.dimension_name(family),
    )


def _named_subset(collection: TuneCollection, question: Comparison) -> Subset:
    every, class_, against = collection.dimension_names, question.class_, question.against
    choices, bounds = set[Choice](), list[Bound]()
    for role, texts in ((WHERE, question.where), (WITHOUT, question.without)):
        for text in texts:
            try:
                choices.add(_choice(collection, role, text, every))
            except InputError:
                if not (typed := [*typed_bounds(role, text)]):
                    _refuse_as_bound(collection, text)
                    raise
                if role == WITHOUT and typed[1:]:
                    raise UsageError(
                        Message("{--without} takes one bound at a time, as in year<1920")
                    ) from None
                bounds += (_looked_up_bound(collection, bound) for bound in typed)
    if against is not None and class_ is None:
        raise UsageError(Message("{--against} needs {--class}, as in --class Jig --against Reel"))
    if class_ is not None:
        named = list(dict.fromkeys(map(collection.dimension_name, question.by)))
        if named[1:]:
            raise UsageError(Message("{--class} is of one dimension, so give {--by} once at most"))
        choices.add(own := _choice(collection, CLASS, class_, named or every))
        if against is not None:
            choices.add(other := _choice(collection, AGAINST, against, [own.dimension]))
            if other.iri == own.iri:
                raise UsageError(Message("{--class} and {--against} both name {}", own.label))
    return Subset.of(choices, bounds)


def _refuse_as_bound(collection: TuneCollection, text: str) -> None:
    """Say what is wrong with NAME=VALUE, if the name is a trait's or a column's."""
    name, sign, value = (part.strip() for part in text.partition("="))
    if sign and fold(name) == TEXT and not dimension_named(collection.dimension_names, name):
        raise UsageError(f"for the tunes that have some words, write text~{value}") from None
    is_known = dimension_named([*TRAITS, *collection.field_names], name)
    if sign and is_known and not dimension_named(collection.dimension_names, name):
        raise UsageError(
            f"{value!r} is no number and no rising range; write as in {name}=1900..1919 or "
            f"{name}<1920. Only a dimension's classes can be named"
        ) from None


def _looked_up_bound(collection: TuneCollection, typed: Bound) -> Bound:
    """A trait comes before a dimension of that name, and that before a column."""
    if typed.on == TEXT:
        if not collection.tunes_meeting(typed) and typed.role == WHERE:
            lack = f"has the words {typed.name!r}" if collection.texts() else "has any words"
            raise InputError(f"no tune {lack}", collection.path)
        return typed
    dimensions = [d for d in collection.dimension_names if d not in collection.ranged_dimensions]
    known = {fold(trait_of_column(name)): (name, COLUMN) for name in collection.field_names}
    known |= {fold(name): (name, DIMENSION) for name in dimensions}
    known |= {fold(name): (name, TRAIT) for name in TRAITS}
    for name, field in collection.ranged_dimensions.items():
        if fold(name) == fold(typed.name) and fold(name) not in known:
            text = "the classes of {0} are ranges; name one, or write as in {1}"
            raise UsageError(Message(text, name, typed._replace(name=field).typed))
    if fold(typed.name) not in known:
        names = {*TRAITS, *dimensions, *collection.field_names}
        raise unknown("trait or column", typed.name, names, collection.path)
    name, on = known[fold(typed.name)]
    is_share = on == TRAIT and typed.on == "%"
    bound = typed._replace(
        name=name, on=on, limit=round(typed.limit / (100 if is_share else 1), 12)
    )
    measure = collection.numbers(bound)
    if problem := measure.doubt or (not measure.values and "it has no numbers or dates"):
        raise InputError(f"{name} cannot be compared with a number: {problem}", collection.path)
    low, high = min(measure.values.values()), max(measure.values.values())
    if on == TRAIT and "{}%" in "".join(TRAITS[name].words) and bound.limit > 1:
        raise UsageError(f"{name} is a share from 0 to 1; write {typed.typed}% for a percentage")
    if all(map(bound.holds, measure.values.values())) and bound.role == WHERE:
        warn([f"Every {name} meets {bound}; its numbers run from {low:g} to {high:g}."])
    if bound.role == WHERE and not any(map(bound.holds, measure.values.values())):
        raise InputError(
            f"no tune has {bound}; its numbers run from {low:g} to {high:g}", collection.path
        )
    warn(measure.unread_notices(name))
    if bound.role == WHERE and (lacking := len(collection.listing) - len(measure.values)):
        warn([f"Tunes that have no {name}, and are left out: {lacking:,}."])
    return bound


def _choice(collection: TuneCollection, role: str, text: str, among: Sequence[str]) -> Choice:
    """NAME=CLASS, or a class that only one of these dimensions has."""
    name, sign, label = text.partition("=")
    if sign and (known := dimension_named(among, name.strip())):
        text, among = label.strip(), [known]
    classes = [(d, c) for d in among for c in collection.dimension(d).classes]
    found = [(d, c) for d, c in classes if fold(c.label) == fold(text)]
    if not found and "=" in text:
        raise unknown(f"dimension for --{role} named", name.strip(), among, collection.path)
    if not found:
        what = among[0] if len(among) == 1 else "class"
        raise unknown(what, text, {c.label for _, c in classes}, collection.path)
    if len(names := dict.fromkeys(d for d, _ in found)) > 1:
        options = " or ".join(f"{d}={text}" for d in names)
        raise InputError(f"{text!r} is a class of several dimensions; write {options}")
    return Choice(role, found[0][0], found[0][1].label, found[0][1].iri)


def class_named(collection: TuneCollection, text: str) -> tuple[str, set[str]]:
    """The label and the tunes of the class NAME=CLASS, or of a CLASS in any dimension."""
    choice = _choice(collection, AGAINST, text, collection.dimension_names)
    return choice.label, _tunes_of(collection, choice)


def compared_by(subset: Subset) -> list[str]:
    """The one dimension that it leaves to compare, if it names a class."""
    return [choice.dimension for choice in subset.chosen(CLASS)]


def _tunes_of(collection: TuneCollection, choice: Choice) -> set[str]:
    dimension = collection.dimension(choice.dimension)
    iris = [tune_class.iri for tune_class in dimension.classes]
    number = iris.index(choice.iri) if choice.iri in iris else None
    if not (tunes := {tune for tune, classes in dimension.members.items() if number in classes}):
        raise InputError(f"no tune has the {choice.dimension} {choice.label}", collection.path)
    return tunes


def kept_tunes(collection: TuneCollection, subset: Subset) -> set[str]:
    """A tune that is in both the class and the one against it is left out. But if one of the two
    holds the other, the smaller is set against the rest of the larger."""
    kept, wanted = set(collection.listing), subset.chosen(WHERE)
    for name in {choice.dimension for choice in wanted}:
        kept &= set[str]().union(*(_tunes_of(collection, c) for c in wanted if c.dimension == name))
    for choice in subset.chosen(WITHOUT):
        kept -= _tunes_of(collection, choice)
    for bound in subset.bounds:
        meeting = collection.tunes_meeting(bound)
        kept = kept & meeting if bound.role == WHERE else kept - meeting
    for own, other in zip(subset.chosen(CLASS), subset.chosen(AGAINST), strict=False):
        inside, outside = _tunes_of(collection, own), _tunes_of(collection, other)
        if outside < inside:
            text = (
                "{} lies within {}; to set it against the rest of that, swap "
                "{--class} and {--against}"
            )
            raise UsageError(Message(text, other.label, own.label))
        kept &= outside if inside < outside else inside ^ outside
    return kept


class CutClasses(NamedTuple):
    """The positions of the classes of which a subset keeps only `part`, by its choices in their own
    dimension. Of those, the `hollow` ones are left with nothing but narrower classes that were
    asked for, or with just one, so that their rates would be those classes' under another name."""

    part: set[int]
    hollow: set[int]


def cut_classes(dimension: Dimension, subset: Subset) -> CutClasses:
    numbers = {(dimension.name, c.iri): number for number, c in enumerate(dimension.classes)}
    own, other, where, without = (
        {numbers[key] for c in subset.chosen(role) if (key := (c.dimension, c.iri)) in numbers}
        for role in (CLASS, AGAINST, WHERE, WITHOUT)
    )
    label_sets = set(dimension.members.values())
    is_within = all(other <= labels for labels in label_sets if own <= labels)
    lost, kept = set[int](), defaultdict(list)
    for labels in label_sets:
        sides = len(labels & (own | other))
        is_compared = not other or sides == 1 or (sides == 2 and is_within)
        if is_compared and (labels & where or not where) and not labels & without:
            for number in labels:
                kept[number].append(labels)
        else:
            lost |= labels

    def is_hollow(number: int) -> bool:
        narrower = [
            {n for n in labels if number in dimension.classes[n].ancestors}
            for labels in kept[number]
        ]
        named = own | other | where
        return all(classes & named for classes in narrower) or bool(set.intersection(*narrower))

    part = lost & kept.keys()
    return CutClasses(part, set(filter(is_hollow, part - own - other)))


def narrowed(collection: TuneCollection, dimension: Dimension, subset: Subset) -> Dimension:
    """A dimension with only the subset's tunes, and only its class if it names one. A class that
    the subset leaves hollow is left out."""
    if not subset:
        return dimension
    hollow = cut_classes(dimension, subset).hollow
    iris = {c.iri for number, c in enumerate(dimension.classes) if number not in hollow}
    dimension = restricted(dimension, iris)
    kept = kept_tunes(collection, subset)
    members = {tune: own for tune, own in dimension.members.items() if tune in kept}
    for choice in subset.chosen(CLASS):
        inside = _tunes_of(collection, choice)
        members = {tune: frozenset([0] * (tune in inside)) for tune in members}
        tune_class = next(c for c in dimension.classes if c.iri == choice.iri)
        alone = TuneClass(tune_class.iri, tune_class.label, is_label=tune_class.is_label)
        dimension = replace(dimension, classes=(alone,))
    return replace(dimension, members=members)

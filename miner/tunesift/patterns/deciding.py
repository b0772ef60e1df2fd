"""A user's decisions on families. Each gives the tunes' new keys, so that the families which it
touches stay as the user then sees them."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from tunesift.errors import UsageError
from tunesift.model.collection import TuneCollection
from tunesift.model.results.families import groups_of
from tunesift.patterns.kinship import families_of, found_families, nearest_of

Keys = dict[str, str | None]


def _keyed(collection: TuneCollection, groups: Iterable[Sequence[str]]) -> Keys:
    """A group keeps a key that it has, for the sake of members that have left their files."""
    decided, keys = collection.decided_families, Keys()
    for own in sorted(groups, key=len, reverse=True):
        earlier = {decided[tune] for tune in own if tune in decided}.difference(keys.values())
        text = " ".join([*own, *sorted({*decided.values()})])
        keys |= dict.fromkeys(own, min(earlier, default=sha256(text.encode()).hexdigest()[:12]))
    return keys


def joining(collection: TuneCollection, tunes: Sequence[str]) -> Keys:
    if not tunes[1:]:
        raise UsageError("--join needs two tunes or more, one of each family")
    families = families_of(collection)
    return _keyed(collection, [sorted({t for tune in tunes for t in families.relatives_of(tune)})])


def parting(collection: TuneCollection, tunes: Sequence[str]) -> Keys:
    """One tune leaves its family. Among several, each relative goes with the nearest."""
    families, groups = families_of(collection), []
    for named in groups_of({tune: families.family[tune] for tune in tunes}).values():
        others = [tune for tune in families.relatives_of(named[0]) if tune not in named]
        if not tunes[1:]:
            groups += [named, others]
        else:
            leaders = {tune: nearest_of(collection, tune, named) for tune in others}
            groups += groups_of(leaders | {tune: tune for tune in named}).values()
    return _keyed(collection, groups)


def undoing(collection: TuneCollection, tunes: Sequence[str]) -> Keys:
    """All that were joined with these or parted from them go by their melodies again."""
    levels = found_families(collection).family, families_of(collection).family
    reached: set[str] = set()
    new = set(tunes)
    while new:
        reached |= new
        firsts = [(level, {level[tune] for tune in new}) for level in levels]
        new = {t for level, own in firsts for t in level if level[t] in own} - reached
    if reached.isdisjoint(collection.decided_families):
        raise UsageError(f"nothing has been decided about the family of {tunes[0]}")
    return dict.fromkeys(reached)

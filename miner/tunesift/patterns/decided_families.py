"""A user's decisions on families. Each gives the tunes' new texts, so that the families which it
touches stay as the user then sees them. To undo one, the others are made again without it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from tunesift.errors import Message, UsageError
from tunesift.model.collection import TuneCollection
from tunesift.model.results.families import groups_of
from tunesift.model.results.family_decisions import (
    JOIN,
    PART,
    Decision,
    Mark,
    decided_text,
    key_in,
    marks_in,
)
from tunesift.patterns.kinship import JUDGED_BY, families_of, found_families, nearest_of
from tunesift.prose.words import listed
from tunesift.support.commands import command_line

Marks = dict[str, list[Mark]]  # By tune.
Sides = dict[str, Mark]  # Of one decision, by tune.


class Outcome(NamedTuple):
    """A text of None sends a tune by its melody again."""

    texts: dict[str, str | None]
    notices: list[str]


def joining(collection: TuneCollection, tunes: Sequence[str]) -> Outcome:
    if not tunes[1:]:
        raise UsageError(Message("{--join} needs two tunes or more, one of each family"))
    families, found = families_of(collection), found_families(collection)
    if len({families.family[tune] for tune in tunes}) == 1:
        return Outcome({}, [f"{listed(tunes)} are already in one family, so nothing has changed."])
    sides = {
        relative: side
        for side, tune in enumerate(tunes)
        for relative in found.relatives_of(tune)
        if families.family[relative] == families.family[tune]
    }
    group = sorted({relative for tune in tunes for relative in families.relatives_of(tune)})
    return Outcome(_recorded(collection, JOIN, tunes, sides, [group]), [])


def parting(collection: TuneCollection, tunes: Sequence[str]) -> Outcome:
    """One tune leaves its family. Among several, each relative goes with the nearest."""
    families, found = families_of(collection), found_families(collection)
    together = groups_of({tune: families.family[tune] for tune in tunes}).values()
    if not tunes[1:]:
        named = [*tunes] if families.relatives_of(tunes[0])[1:] else []
        state = f"{tunes[0]} is already on its own"
    else:
        named = [tune for own in together if own[1:] for tune in own]
        state = f"{listed(tunes)} are already in different families"
    if not named:
        return Outcome({}, [f"{state}, so nothing has changed."])
    sides, groups = dict[str, int](), list[list[str]]()
    for own in (own for own in together if own[0] in named):
        members = families.relatives_of(own[0])
        places = _places(collection, members, {tune: named.index(tune) for tune in own})
        groups += groups_of(places).values()
        sources = {found.family[tune] for tune in own}
        sides |= {tune: side for tune, side in places.items() if found.family[tune] in sources}
    notices = [f"{t} is already apart from the others." for t in tunes if t not in named]
    return Outcome(_recorded(collection, PART, named, sides, groups), notices)


def undoing(collection: TuneCollection, tunes: Sequence[str]) -> Outcome:
    """The last decision that named them all, or else the last that named each."""
    marks, decisions = _marks(collection), defaultdict[Decision, Sides](dict)
    for tune, own in marks.items():
        for mark in own:
            decisions[mark.decision][tune] = mark
    undone = _meant(collection, tunes, decisions)
    reached = _reached(collection, tunes, decisions)
    others = sorted(d for d in decisions if d not in undone and reached & decisions[d].keys())
    groups = _replayed(collection, reached, [(d.verb, decisions[d]) for d in others])
    kept = {t: [m for m in marks.get(t, ()) if m.decision not in undone] for t in reached}
    notices = [f"Undone: {_commands(undone, decisions) or 'all that was decided for them'}."]
    notices += [f"Still in force: {_commands(others, decisions)}."] * bool(others)
    return Outcome(dict.fromkeys(reached) | _texts(collection, groups, kept), notices)


def _marks(collection: TuneCollection) -> Marks:
    """A tune that came later has the sides of its nearest decided relative."""
    marks = {tune: marks_in(text) for tune, text in collection.decided_families.items()}
    families, found = families_of(collection), found_families(collection)
    for first in {families.family[tune] for tune in marks}:
        members = families.relatives_of(first)
        earlier = [tune for tune in members if tune in marks]
        for tune in (tune for tune in members if tune not in earlier):
            kin = [own for own in earlier if found.family[own] == found.family[tune]][:JUDGED_BY]
            theirs = marks[nearest_of(collection, tune, kin)]
            marks[tune] = [mark._replace(is_named=False) for mark in theirs]
    return marks


def _recorded(
    collection: TuneCollection,
    verb: str,
    named: Sequence[str],
    sides: Mapping[str, int],
    groups: Sequence[Sequence[str]],
) -> dict[str, str | None]:
    marks = _marks(collection)
    last = max((mark.decision.number for own in marks.values() for mark in own), default=0)
    decision = Decision(last + 1, verb, _digest(named)[:4])
    for tune, side in sides.items():
        is_named = tune in named
        mark = Mark(decision, named.index(tune) if is_named else side, is_named)
        marks.setdefault(tune, []).append(mark)
    return _texts(collection, groups, marks)


def _texts(
    collection: TuneCollection, groups: Iterable[Sequence[str]], marks: Marks
) -> dict[str, str | None]:
    """A group keeps a key that it has, for the sake of members that have left their files."""
    decided = {tune: key_in(text) for tune, text in collection.decided_families.items()}
    keys: dict[str, str] = {}
    for own in sorted(groups, key=len, reverse=True):
        earlier = {decided[tune] for tune in own if tune in decided}.difference(keys.values())
        new = _digest([*own, *sorted({*decided.values()})])
        keys |= dict.fromkeys(own, min(earlier, default=new))
    return {tune: decided_text(key, marks.get(tune, ())) for tune, key in keys.items()}


def _digest(words: Sequence[str]) -> str:
    return sha256(" ".join(words).encode()).hexdigest()[:12]


def _places(
    collection: TuneCollection, members: Sequence[str], sides: Mapping[str, int]
) -> dict[str, int]:
    """Each member's side. If only one tune leaves, the rest have side 1."""
    if len(sides) == 1:
        return {tune: sides.get(tune, 1) for tune in members}
    leaders = list(sides)[:JUDGED_BY]
    return {t: sides[t if t in sides else nearest_of(collection, t, leaders)] for t in members}


def _replayed(
    collection: TuneCollection, tunes: Iterable[str], decisions: Sequence[tuple[str, Sides]]
) -> list[list[str]]:
    """The families that these decisions touch, if they start from those of the melodies."""
    found = found_families(collection).family
    keys: dict[str, Hashable] = {tune: found[tune] for tune in tunes}
    touched: set[str] = set()
    for turn, (verb, sides) in enumerate(decisions):
        named = {mark.side for mark in sides.values() if mark.is_named}
        leaders = [t for t, mark in sides.items() if mark.is_named or mark.side not in named]
        for members in groups_of(keys).values():
            if {*leaders}.isdisjoint(members):
                continue
            touched.update(members)
            own = {tune: sides[tune].side for tune in members if tune in sides}
            if verb == JOIN:
                keys |= dict.fromkeys(members, turn)
            elif named <= {0} and max(mark.side for mark in sides.values()) <= 1:
                keys |= {tune: (keys[tune], own.get(tune, 1)) for tune in members}
            elif len({*own.values()}) > 1:
                places = _places(collection, members, {t: own[t] for t in leaders if t in own})
                keys |= {tune: (keys[tune], own.get(tune, places[tune])) for tune in members}
    return list(groups_of({tune: keys[tune] for tune in touched}).values())


def _reached(
    collection: TuneCollection, tunes: Iterable[str], decisions: Mapping[Decision, Sides]
) -> set[str]:
    """The tunes that are tied to these by melodies or by decisions."""
    levels = found_families(collection), families_of(collection)
    reached, new = set[str](), set(tunes)
    while new:
        reached |= new
        tied = [own.relatives_of(t) for own in levels for t in {own.family[n] for n in new}]
        tied += [list(sides) for sides in decisions.values() if new & sides.keys()]
        new = set[str]().union(*tied) - reached
    return reached


def _meant(
    collection: TuneCollection, tunes: Sequence[str], decisions: Mapping[Decision, Sides]
) -> list[Decision]:
    if all_of := [d for d, sides in decisions.items() if {*tunes} <= {*_named(sides)}]:
        return [max(all_of)]
    meant = set()
    for tune in tunes:
        reached = _reached(collection, [tune], decisions)
        if reached.isdisjoint(collection.decided_families):
            raise UsageError(f"nothing has been decided about the family of {tune}")
        near = sorted(d for d, sides in decisions.items() if reached & sides.keys())
        own = [d for d in near if tune in _named(decisions[d])]
        if not own and near[1:]:
            raise UsageError(
                f"several decisions bear on the family of {tune}, and none named it; give --undo "
                f"the tunes of one: {_commands(near, decisions)}"
            )
        meant.update((own or near)[-1:])
    return sorted(meant)


def _named(sides: Sides) -> list[str]:
    """If all of them have left the collection, a relative stands for them."""
    named = sorted((mark.side, tune) for tune, mark in sides.items() if mark.is_named)
    return [tune for _, tune in named] or [min(sides)]


def _commands(chosen: Sequence[Decision], decisions: Mapping[Decision, Sides]) -> str:
    return listed([f"`--{d.verb} {command_line(_named(decisions[d]))}`" for d in chosen])

"""Which patterns follow from which. A reasoner derives just the same from their OWL expressions."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tunesift.model.melody.pattern import Event, Pattern
from tunesift.model.melody.steps import implied_by


def lineages(patterns: Iterable[Pattern]) -> dict[Pattern, list[Pattern]]:
    """For each of these patterns, those among them that can be laid along it so that no step asks
    more than its own. It is one of them."""
    ordered = list(dict.fromkeys(patterns))
    labels: dict[Event, int] = {}
    spelt = [[labels.setdefault(event, len(labels)) for event in own.events] for own in ordered]
    # A tree of all the patterns, in which node 0 is the root.
    children: list[dict[int, int]] = [{}]
    ending = defaultdict(list)
    for number, events in enumerate(spelt):
        node = 0
        for label in events:
            if (node := children[node].setdefault(label, len(children))) == len(children):
                children.append({})
        ending[node].append(number)
    events_by_first = defaultdict(list)
    for event in labels:
        events_by_first[event[:1]].append(event)

    @cache
    def fitting(event: Event) -> list[int]:
        given = {*event, *(c for own in event if isinstance(own, tuple) for c in implied_by(own))}
        firsts = [(), *((own,) for own in given)]
        return [labels[e] for own in firsts for e in events_by_first[own] if given.issuperset(e)]

    def implied(pattern: Pattern) -> list[Pattern]:
        nodes, found = list[int](), set[int]()
        for own in map(fitting, pattern.events):
            steps = map(children.__getitem__, [0, *nodes])
            nodes = [below[label] for below in steps for label in own if label in below]
            found.update(*(ending[node] for node in nodes if node in ending))
        return [ordered[number] for number in sorted(found)]

    return {pattern: implied(pattern) for pattern in ordered}

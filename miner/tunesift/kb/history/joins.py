"""Making in one version of a knowledge base the changes that were made in another.

Both began from a `base`. What only one side has changed stands. Where both have changed one thing
differently, ours stands and theirs becomes a claim. Results are never joined, since they follow.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

from tunesift.kb.collection.items import field_properties
from tunesift.kb.history import topics
from tunesift.kb.history.claims import Claim, claims_on, replace_statements, state_claim
from tunesift.kb.history.topics import Statement, Topic, Topics
from tunesift.kb.rdf.graph import Graph
from tunesift.kb.rdf.ownership import is_computed, is_item, mentioned
from tunesift.kb.rdf.patch import Patch
from tunesift.kb.rdf.terms import (
    DCTERMS,
    OWL,
    SKOS,
    TS,
    Anonymous,
    Literal,
    Subject,
    Term,
    mentions,
)
from tunesift.kb.results.adoption import bring_along
from tunesift.kb.results.leftovers import user_statements
from tunesift.model.results.family_decisions import key_in

_Said = Mapping[Statement, Term]
_WITH_ONE_VALUE = {
    *(DCTERMS.title, DCTERMS.license, DCTERMS.rights, DCTERMS.creator, OWL.equivalentClass),
    *(TS.fromField, TS.ranges, TS.musicBrainzId, TS.geoNamesId),
}
# Where both sides have changed these, nothing of a user's is at stake.
_BOOKKEEPING = {
    *(TS.encodings, TS.beforeRegrouping, TS.earlierName, TS.setAside, TS.soundDigest),
    *(TS.transcribedFrom, DCTERMS.description, TS.collectionId, TS.unread),
}


class Join:
    """Changes the graph `ours`. `claims` are what could not be joined, and are credited to
    `source`. `items` are the tunes and recordings that have changed. If it `is_strict`, one side's
    decision does not outrank the other's sheet, but clashes with it."""

    def __init__(
        self, ours: Graph, base: Graph, theirs: Graph, source: str, *, is_strict: bool = False
    ) -> None:
        self._ours, self._base, self._theirs = ours, base, theirs
        self._before, self._source, self._is_strict = ours.copy(), source, is_strict
        self._topics = Topics(ours, base, theirs)
        fields = (p for own in field_properties(theirs).values() for p in own.values())
        self._single = _WITH_ONE_VALUE.union(fields)
        self.claims: list[Claim] = []
        self.items: list[str] = []

    def apply(self, patch: Patch) -> None:
        """Join what their patch does to the base."""
        ours, known = self._ours, self._topics
        start = len(ours.written)
        changed = [s for s in patch.subjects if patch.predicates(s) - known.following]
        subjects = known.widened([*changed, *self._group_families(changed)])
        subjects = self._settle_removals(subjects)
        base, mine, theirs = (known.sorted(g, subjects) for g in (self._base, ours, self._theirs))
        self._bring_computed(topic.subject for topic in theirs if theirs[topic] != base.get(topic))
        for topic in sorted({**base, **theirs}, key=repr):
            if theirs[topic].keys() == mine[topic].keys() != base[topic].keys():
                self._drop_claims(topic, base[topic].keys())  # They have come round.
            if theirs[topic].keys() not in (base[topic].keys(), mine[topic].keys()):
                if self._is_still_disputed(topic, mine[topic]):
                    self._claim(topic, mine[topic], theirs[topic])
                else:
                    self._join(topic, base[topic], mine[topic], theirs[topic])
        self._keep_what_is_needed(subjects)
        written = [*dict.fromkeys(ours.written[start:])]
        needed = (iri for subject in written for iri in _named_by(ours, subject))
        written += bring_along(ours, self._theirs, [*needed, *self._claimed()], known.following)
        self.items = [str(s) for s in dict.fromkeys(written) if is_item(ours.about(s))]

    def _is_still_disputed(self, topic: Topic, mine: _Said) -> bool:
        """Whether their change only answers what we say: they hold that as an open claim, or have
        settled a claim that we have settled too."""
        if self._is_strict:
            return False
        if any({*own.theirs} == mine.keys() for own in claims_on(self._theirs, topic).values()):
            return True
        return bool(claims_on(self._base, topic)) and not claims_on(self._before, topic)

    def _drop_claims(self, topic: Topic, claimed: Set[Statement]) -> None:
        nodes = (n for n, own in claims_on(self._ours, topic).items() if {*own.theirs} == claimed)
        self._ours.discard(topic.subject, TS.claim, *nodes)

    def keep_claims(self) -> None:
        for claim in self.claims:
            # Their claim of what we say ourselves is no claim here.
            if claim.mine:
                self._drop_claims(claim.topic, {*claim.mine})
            state_claim(self._ours, claim)

    def _claimed(self) -> list[str]:
        return [iri for claim in self.claims for iri in claim.needs]

    def _claim(self, topic: Topic, mine: _Said, theirs: _Said, source: str = "") -> None:
        self.claims.append(Claim(topic, source or self._source, [*mine], [*theirs]))

    def _group_families(self, changed: list[Subject]) -> list[Subject]:
        """A decision on a family binds all its tunes, on either side. Returns those tunes."""
        groups: dict[Subject, set[Subject]] = {}
        for graph in (self._ours, self._theirs):
            by_key = defaultdict(list)
            for tune in graph.having(TS.decidedFamily):
                text = graph.text(tune, TS.decidedFamily)
                tags = (word.split(".")[2] for word in text.split()[1:] if word.count(".") > 2)
                for key in (key_in(text), *tags):
                    by_key[key].append(tune)
            for tunes in by_key.values():
                group = set[Subject](tunes).union(*(groups.get(tune, ()) for tune in tunes))
                groups |= dict.fromkeys(group, group)
        self._topics.families = {tune: min(group, key=str) for tune, group in groups.items()}
        return [tune for subject in changed for tune in groups.get(subject, ())]

    def _has_changed(self, graph: Graph, subject: Subject) -> bool:
        sides = (self._topics.sorted(own, [subject]) for own in (self._base, graph))
        before, after = (
            {t: {*s} for t, s in own.items() if t.kind != topics.FILE} for own in sides
        )
        return before != after

    def _settle_removals(self, subjects: list[Subject]) -> list[Subject]:
        """Deal with what one side has removed and the other has changed: that stays, whole. Returns
        the subjects that are left to join."""
        ours, base, theirs, left = self._ours, self._base, self._theirs, []

        def has_left(graph: Graph, subject: Subject) -> bool:
            was, now = base.about(subject), graph.about(subject)
            return bool(was) and (not now or (is_item(was) and TS.formerId in now))

        for subject in subjects:
            is_gone, is_gone_there = has_left(ours, subject), has_left(theirs, subject)
            if is_computed(base.about(subject)) or not isinstance(subject, str):
                left.append(subject)
            elif is_gone_there and not is_gone and self._has_changed(ours, subject):
                self._claim_removal(subject, self._source)
            elif is_gone and not is_gone_there:
                if self._has_changed(theirs, subject):
                    self._restore(subject, theirs)
                    self._claim_removal(subject, "you")
            elif is_gone_there and not is_gone:
                ours.put(subject, theirs.about(subject))
            else:
                left.append(subject)
        return left

    def _restore(self, subject: str, source: Graph) -> None:
        """Put a subject back, beside any remarks that have been made on it since."""
        remarks = {
            p: own for p, own in self._ours.about(subject).items() if not p.startswith(TS.iri)
        }
        facts = source.about(subject)
        self._ours.put(subject, {p: facts[p] for p in facts.keys() - self._topics.following})
        for predicate, values in remarks.items():
            self._ours.add(subject, predicate, *(v for v in values if v != TS.AbsentItem))

    def _claim_removal(self, subject: Subject, source: str) -> None:
        is_label = subject in self._topics.labels
        if is_item(self._ours.about(subject)) or (self._is_strict and not is_label):
            self._claim(Topic(subject, topics.REMOVAL), {}, {}, source)

    def _bring_computed(self, subjects: Iterable[Subject]) -> None:
        """Fetch the results and terms on which they have made remarks."""
        wanted = [str(s) for s in subjects if is_computed(self._theirs.about(s))]
        bring_along(self._ours, self._theirs, wanted, self._topics.following)

    def _keep_what_is_needed(self, subjects: list[Subject]) -> None:
        """Put back what they removed, if something of ours refers to it."""
        ours, before = self._ours, self._before
        gone = {s for s in (*subjects, *ours.changed()) if s in before and s not in ours}
        if not gone:
            return
        results = {subject for subject, facts in ours.facts.items() if is_computed(facts)}
        needed = mentioned(ours, skip=results).union(*ours.facts.values(), self._claimed())
        remarks = (value for own in results for _, value in user_statements(ours, str(own)))
        needed.update(iri for value in remarks for iri in mentions(value))
        for subject in bring_along(ours, before, sorted(map(str, gone & needed)), ()):
            if is_item(ours.about(subject)):
                self._claim_removal(subject, self._source)

    def _join(self, topic: Topic, base: _Said, mine: _Said, theirs: _Said) -> None:
        taken: _Said | None = theirs
        if mine.keys() != base.keys():
            taken = self._of_both(topic, base, mine, theirs)
        if taken is not None:
            replace_statements(self._ours, mine, taken)
            graph, label = self._ours, str(topic.subject)
            above = graph.iris(label, TS.followedParent) if topic.kind == topics.PARENTS else []
            if label not in graph.closure(above, TS.followedParent):
                return
            replace_statements(self._ours, taken, mine)
        self._claim(topic, mine, theirs)

    def _of_both(self, topic: Topic, base: _Said, mine: _Said, theirs: _Said) -> _Said | None:
        """What holds of a topic that both sides have changed, or None if they disagree."""
        if topic.kind == topics.PROPERTY:
            return self._of_both_values(topic.detail, base, mine, theirs)
        if self._is_strict:
            return None
        if topic.kind == topics.LABEL:
            is_mine, is_theirs = (_is_decided(base, own) for own in (mine, theirs))
            if is_mine == is_theirs:
                return mine if _labels(mine) == _labels(theirs) else None
            return mine if is_mine else theirs
        if topic.kind == topics.LINK:
            is_same = bool(_values(mine, SKOS.exactMatch)) == bool(_values(theirs, SKOS.exactMatch))
            return (mine or theirs) if is_same else None
        if topic.kind == topics.FAMILY:
            return mine if _partition(mine) == _partition(theirs) else None
        return mine if topic.kind == topics.FILE else None

    def _of_both_values(
        self, predicate: str, base: _Said, mine: _Said, theirs: _Said
    ) -> _Said | None:
        if predicate == TS.sheetRows:
            return _joined_rows(base, mine, theirs) or mine
        if predicate in _BOOKKEEPING or self._theirs.objects(predicate, TS.traitName):
            return mine
        came, went = theirs.keys() - base.keys(), base.keys() - theirs.keys()
        is_replaced_twice = (
            came and mine.keys() - theirs.keys() - base.keys() and went - mine.keys()
        )
        if predicate in self._single or (is_replaced_twice and not predicate.startswith(TS.iri)):
            return None
        both = {**mine, **{own: value for own, value in theirs.items() if own in came}}
        return {own: value for own, value in both.items() if own not in went}


def _named_by(graph: Graph, subject: Subject) -> Iterable[str]:
    facts = graph.about(subject)
    values = (value for p, own in facts.items() if p not in topics.FOLLOWING for value in own)
    return [*facts, *(iri for value in values for iri in mentions(value))]


def _values(said: _Said, predicate: str) -> set[Term]:
    return {value for _, own, value in said if own == predicate}


def _labels(said: _Said) -> set[Term]:
    return {value for _, _, value in said if isinstance(value, str)}


def _is_decided(base: _Said, said: _Said) -> bool:
    """Whether a user has changed a tune's labels, and not merely its file or sheet."""

    def chosen(own: _Said) -> list[set[Term]]:
        nodes = (node for node in _values(own, TS.labelDecision) if isinstance(node, Anonymous))
        return [{value for p, value in node.facts if p == TS.decidedLabel} for node in nodes]

    is_by_hand = _values(said, TS.givenLabel) == _values(base, TS.givenLabel)
    return chosen(said) != chosen(base) or (is_by_hand and _labels(said) != _labels(base))


def _partition(said: _Said) -> set[frozenset[Subject]]:
    families = defaultdict(set)
    for tune, _, value in said:
        families[key_in(value.text) if isinstance(value, Literal) else value].add(tune)
    return {*map(frozenset, families.values())}


def _joined_rows(base: _Said, mine: _Said, theirs: _Said) -> _Said | None:
    """An item's record of its rows, with those of the sheets that only they have changed."""

    def by_sheet(said: _Said) -> dict[str, list[object]]:
        rows = defaultdict(list)
        for text in (value.text for _, _, value in said if isinstance(value, Literal)):
            for row in json.loads(text):
                rows[row[0]].append(row)
        return rows

    with suppress(LookupError, TypeError, ValueError):
        old, ours, new = map(by_sheet, (base, mine, theirs))
        ours |= {sheet: new[sheet] for sheet in [*{**old, **new}] if ours[sheet] == old[sheet]}
        rows = [row for own in ours.values() for row in own]
        subject, text = next(iter({**mine, **theirs}))[0], json.dumps(rows, ensure_ascii=False)
        return {(subject, TS.sheetRows, Literal(text)): Literal(text)}
    return None

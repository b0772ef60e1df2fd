"""Why a query may answer with less than was meant: terms that do not exist, and their like."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from tunesift.errors import InputError, Message, Notice
from tunesift.kb.notes.resources import NOTE, PHRASE
from tunesift.kb.rdf.terms import TS, XSD, local_name
from tunesift.kb.results.motif_names import KINDS
from tunesift.kb.sparql.advice import advice_on, features_like
from tunesift.kb.sparql.hints import hints_on
from tunesift.kb.sparql.mentions import Mentions
from tunesift.kb.sparql.needs import Needs
from tunesift.kb.sparql.vocabulary import Vocabulary
from tunesift.model.collection import TuneCollection
from tunesift.model.melody.pattern import iri_word
from tunesift.model.melody.viewpoints import VIEWPOINTS
from tunesift.prose.words import counted

_MOST_NAMED = 10
_OF_NOTES = {TS.degree: "scale-degree", TS.beat: "metric-position", TS.duration: "duration"}


class Doubts(NamedTuple):
    """What may be wrong with a valid query. `impossible` terms are in no knowledge base. `missing`
    ones are not in this one, which a query with OPTIONAL may allow for. `hints` may explain an
    empty answer, and `gaps` hold of any answer."""

    impossible: list[Notice]
    missing: list[Notice]
    hints: list[str]
    gaps: list[str]

    def warnings(self, *, is_empty: bool = False, is_nil: bool = False) -> list[str]:
        """The warnings for an answer, or InputError if it would mislead. A count of 0 `is_nil`."""
        if errors := [*self.impossible, *self.missing] if self.impossible or is_empty else []:
            message = reduce(partial(Message, "{}; and {}"), (error.message for error in errors))
            raise InputError(message, line=errors[0].line)
        missing = [f"In line {term.line} of the query, {term.message}." for term in self.missing]
        hints = self.hints if is_nil else []
        return [*(text.replace("?.", "?") for text in missing), *self.gaps, *hints]


def doubts_about(
    mentioned: Mentions, needs: Needs, vocabulary: Vocabulary, collection: TuneCollection
) -> Doubts:
    doubts = Doubts([], [], [], list(_gaps(mentioned, needs, collection)))
    built = {iri for iri in needs.iris if _exists(iri, needs, collection)}
    terms = {term.iri: term for term in reversed(mentioned.terms)}
    unknown = [t for iri, t in terms.items() if iri not in vocabulary.iris and iri not in built]
    for term in sorted(unknown, key=lambda term: term.line)[:_MOST_NAMED]:
        message = Message(
            "there is no {}{}", term.text, advice_on(term.iri, vocabulary, collection)
        )
        name = term.iri.removeprefix(vocabulary.base)
        if term.iri.startswith(TS.iri) or name.startswith(tuple(f"{kind}_" for kind in KINDS)):
            doubts.impossible.append(Notice(message, line=term.line))
        elif name != term.iri:
            doubts.missing.append(Notice(message, line=term.line))
        elif not term.iri.startswith(XSD.iri):
            doubts.hints.append(f"In this knowledge base {message}.".replace("?.", "?"))
    doubts.hints.extend(dict.fromkeys(hints_on(mentioned, needs, vocabulary)))
    doubts.gaps.extend(
        f"Nothing in the query gives ?{v} a value; is it misspelt?" for v in mentioned.unbound
    )
    return doubts


def _exists(iri: str, needs: Needs, collection: TuneCollection) -> bool:
    if iri not in needs.parts:
        return True
    if (tune := needs.parts[iri]) not in collection.listing:
        return False
    kind, _, number, *_ = local_name(iri).split("_")
    melody = collection.melodies[tune]
    is_possible = 0 < int(number) <= len(melody.phrase_notes() if kind == PHRASE else melody)
    return is_possible and (kind in (NOTE, PHRASE) or iri in needs.motifs)


def _gaps(mentioned: Mentions, needs: Needs, collection: TuneCollection) -> Iterator[str]:
    """Warnings of features that no tune has, which may be misspelt as 2over4 is, and of tunes that
    a viewpoint cannot see, which are in none of its classes."""
    views = {view.name: view for _, pattern in needs.motifs.values() for view in pattern.views}
    views |= {name: VIEWPOINTS[name] for iri, name in _OF_NOTES.items() if iri in mentioned.iris}
    for pattern in (named.pattern for iri, named in needs.named.items() if iri in needs.iris):
        for view in pattern.views:
            own = {feature for step in pattern.steps for name, feature in step if name == view.name}
            if new := own - {*collection.features(view).corpus.features}:
                words = features_like(view, collection)
                example = f"; it has {words}" if words else ""
                yield f"No tune has the {view.bare_name} {iri_word(min(new))}{example}."
    for name, view in views.items():
        if view.needs and (lacking := len(collection.listing) - len(collection.features(view))):
            needed = " and ".join(view.needs)
            yield f"No {name} is known for {counted(lacking, 'tune')}, since that needs {needed}."
